// What the benchmarks of ASOBS and of RPGw share.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

#include "bnfastcore/search/ordering/queue_search.hpp"
#include "workload.hpp"

namespace workload {

/// Arguments: variables, threads. An item is an ordering.
inline void evaluate_orderings(benchmark::State& state, double coin) {
  const Caches sets = caches(static_cast<int>(state.range(0)));
  const Problem problem =
      ordering_problem(static_cast<int>(sets.size()), static_cast<int>(state.range(1)));
  ProgressMonitor monitor;
  Incumbent best(monitor, 1e-7);
  QueueSearch search(problem, sets, coin);
  Team::lead(problem.threads, [&] {
    for ([[maybe_unused]] auto iteration : state)
      search.step(Budget(monitor), best, [](std::uint64_t /*orderings*/) {});
  });
  state.SetItemsProcessed(static_cast<std::int64_t>(search.orderings()));
}

}  // namespace workload
