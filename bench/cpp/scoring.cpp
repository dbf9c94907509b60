// Scoring every extension of one set for each variable, on one thread and on two.
#include <benchmark/benchmark.h>

#include "workload.hpp"

using namespace workload;

namespace {

void score_extensions(benchmark::State& state, const char* score) {
  constexpr int kVariables = 1000;
  const int threads = static_cast<int>(state.range(0));
  Monitor monitor;
  Scorers scorers(table(kVariables, 3), Metric(score, 1, kRows), threads, Budget(monitor));
  for ([[maybe_unused]] auto iteration : state) {
    parallel_for(kVariables, threads, [&](int child, int worker) {
      const ParentSet parents = parents_after(child, 1, kVariables);
      Scorer& scorer = scorers[worker];
      benchmark::DoNotOptimize(scorer.extensions(child, parents, scorer.score(child, parents), 0));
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
