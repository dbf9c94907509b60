// Scoring every extension of one set for each variable, on one thread and on two.
#include <benchmark/benchmark.h>

#include "bnfastcore/learn/scores.hpp"
#include "workload.hpp"

using namespace workload;

namespace {

void score_extensions(benchmark::State& state, const char* score) {
  constexpr int kVariables = 1000;
  const int threads = static_cast<int>(state.range(0));
  Options options;
  options.score = score;
  options.threads = threads;
  ProgressMonitor monitor;
  Problem problem = constrained_problem(options, kVariables, {});
  const auto counts = score_for(table(kVariables, 3), options, threads, Budget(monitor));
  problem.use(*counts);
  for ([[maybe_unused]] auto iteration : state) {
    parallel_for(kVariables, threads, [&](int child, int worker) {
      const Family family{child, parents_after(child, 1, kVariables)};
      const Pass pass{family, counts->score_one(family, problem.worker(worker)).score};
      Extensions extensions;
      counts->extend({&pass, 1}, &extensions, problem.worker(worker));
      benchmark::DoNotOptimize(extensions);
    });
  }
  state.SetItemsProcessed(state.iterations() * kVariables * kVariables);
}

}  // namespace

BENCHMARK_CAPTURE(score_extensions, bic, "bic")
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(score_extensions, bdeu, "bdeu")
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
