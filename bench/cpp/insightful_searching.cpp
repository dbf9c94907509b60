// Insightful Searching, to the end, for sets of at most two parents.
#include <benchmark/benchmark.h>

#include "workload.hpp"

using namespace workload;

namespace {

void search_exhaustively(benchmark::State& state) {
  const Dataset data = table(static_cast<int>(state.range(0)), 2);
  Options options;
  options.max_parents = 2;
  options.threads = static_cast<int>(state.range(1));
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(parent_sets(data, options, true));
}

}  // namespace

BENCHMARK(search_exhaustively)
    ->ArgNames({"variables", "threads"})
    ->ArgsProduct({{50, 200}, {1, 2}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
