// Runs ASOBS on a .jkl file from standard input, for rpgw.py.
//
// Arguments: seconds, threads, seeds. For each seed and each of the coins 0.5 (RPGw) and 1
// (random), prints `coin seed orderings seconds score` at each improvement, and once more at the
// end.
#include <cstdint>
#include <iostream>
#include <sstream>
#include <string>

#include "bnfastcore/candidates/jkl.hpp"
#include "bnfastcore/search/ordering/queue_search.hpp"
#include "workload.hpp"

using namespace bnfastcore::detail;

namespace {

void run(const Problem& problem, const Caches& caches, double coin, double seconds) {
  QueueSearch search(problem, caches, coin);
  ProgressMonitor monitor;
  const Budget budget(monitor, seconds);
  Incumbent best(monitor, 1e-7);
  const auto print = [&](std::uint64_t orderings) {
    std::cout << coin << ' ' << problem.seed << ' ' << orderings << ' ' << monitor.seconds() << ' '
              << best.score() << '\n';
  };
  Team::lead(problem.threads, [&] {
    while (!budget.exhausted()) search.step(budget, best, print);
  });
  print(search.orderings());
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 4) fail("usage: orderings SECONDS THREADS SEEDS < FILE.jkl");
    std::ostringstream text;
    text << std::cin.rdbuf();
    const bnfastcore::ParentSets sets = JklReader(text.str()).read(false).second;
    Problem problem = workload::ordering_problem(sets.variables(), std::stoi(arguments[2]));
    std::cout.precision(12);
    for (; problem.seed < std::stoul(arguments[3]); ++problem.seed) {
      for (const double coin : {0.5, 1.0})
        run(problem, ParentSetsAccess::caches(sets), coin, std::stod(arguments[1]));
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
