// The table of methods. A new method is one header and one row here.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/learn/run_anneal.hpp"
#include "bnfastcore/learn/run_exact.hpp"
#include "bnfastcore/learn/upper_bound.hpp"
#include "bnfastcore/search/bounded/a_kg.hpp"
#include "bnfastcore/search/bounded/k_astar.hpp"
#include "bnfastcore/search/bounded/k_greedy.hpp"
#include "bnfastcore/search/bounded/k_max.hpp"
#include "bnfastcore/search/ordering/queue_search.hpp"

namespace bnfastcore::detail {

inline Ending run_asobs(Run& run, double coin) {
  if (!(coin >= 0 && coin <= 1)) fail("coin must be from 0 to 1, not ", coin);
  QueueSearch::check_memory(run.problem, coin);
  const Budget budget = run.limit.for_work(default_work(run.problem));
  const FoundSets found = find_sets(run.problem, false, budget.share(kParentSetsShare));
  return with_upper_bound(found, run, budget.share(1), [&](const Budget& left) {
    QueueSearch(run.problem, found.caches, coin).run(left, run.best);
    return Ending::kBudgetSpent;
  });
}

inline Ending run_asobs_rpgw(Run& run) {
  const auto coin = run.options.method_options.find("coin");
  return run_asobs(run, coin == run.options.method_options.end() ? 0.5 : coin->second);
}

inline Ending run_asobs_random(Run& run) { return run_asobs(run, 1); }

using KTreeLearner = Ending (*)(const Problem&, const Caches&, int, const Budget&, Incumbent&);

/// `EndsByItself` is for a learner that the default effort does not limit.
template <KTreeLearner Learner, bool EndsByItself = false>
Ending run_k_trees(Run& run) {
  const Problem& problem = run.problem;
  if (run.width() == 0) return Ending::kProven;
  const double work = default_work(problem);
  const Budget budget = EndsByItself ? run.limit.if_limited(work) : run.limit.for_work(work);
  const Budget scoring = run.limit.for_work(work).share(kParentSetsShare);
  if (problem.variables() > run.width() + 1) {
    const FoundSets found = sets_of_each_size(problem, scoring);
    return with_upper_bound(found, run, budget.share(1), [&](const Budget& left) {
      return Learner(problem, found.caches, run.width(), left, run.best);
    });
  }
  // With at most k + 1 variables the bound is void, and any order shows it.
  const Ending ending = run_exact(run);
  run.best.set_elimination_order(indices(problem.variables()));
  return ending;
}

enum class Treewidth : std::uint8_t { kRefused, kOptional, kNeeded };

struct Method {
  std::string_view name;
  Ending (*run)(Run&);
  Treewidth treewidth;
  bool honours_required;
  std::string_view own_option;
  bool as_published = true;  ///< If so, it is given no shortcut that its paper lacks.
};

inline constexpr std::array<Method, 9> kMethods{{
    {"auto", run_auto, Treewidth::kOptional, true, "", false},
    {"anneal", run_anneal, Treewidth::kOptional, true, "", false},
    {"exact", run_exact, Treewidth::kRefused, true, "", false},
    {"asobs-rpgw", run_asobs_rpgw, Treewidth::kRefused, true, "coin"},
    {"asobs-random", run_asobs_random, Treewidth::kRefused, true, ""},
    {"k-greedy", run_k_trees<k_greedy>, Treewidth::kNeeded, false, ""},
    {"k-astar", run_k_trees<k_astar>, Treewidth::kNeeded, false, ""},
    {"k-max", run_k_trees<k_max>, Treewidth::kNeeded, false, ""},
    {"a-kg", run_k_trees<a_kg, true>, Treewidth::kNeeded, false, ""},
}};

/// The method that the options name, if it can honour the rest of them.
inline const Method& checked_method(const Options& options) {
  std::string names;
  for (const Method& method : kMethods) {
    names += (names.empty() ? "" : ", ") + std::string(method.name);
    if (method.name != options.method) continue;
    if (method.treewidth == (options.treewidth ? Treewidth::kRefused : Treewidth::kNeeded)) {
      fail("the method ", method.name,
           options.treewidth ? " cannot bound the treewidth; use auto or anneal"
                             : " needs a treewidth");
    }
    if (!options.required.empty() && !method.honours_required) {
      fail("the method ", method.name, " cannot honour required arcs; use auto or anneal");
    }
    for (const auto& [name, value] : options.method_options) {
      if (name.empty() || name != method.own_option)
        fail("the method ", method.name, " has no option '", name, "'");
    }
    return method;
  }
  fail("there is no method '", options.method, "'; choose from ", names);
}

}  // namespace bnfastcore::detail
