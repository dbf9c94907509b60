// Each kernel on one core: single families, and the extension pass.
#include <benchmark/benchmark.h>

#include "bnfastcore/stats/counts/counter.hpp"
#include "workload.hpp"

using namespace workload;

namespace {

/// Arguments: the kernel's place among those available, variables, states, parents.
template <bool Extend>
void count(benchmark::State& state) {
  const Kernel kernel = available_kernels()[state.range(0)];
  const int variables = static_cast<int>(state.range(1));
  ProgressMonitor monitor;
  CountIndex index(table(variables, static_cast<int>(state.range(2))), kernel);
  index.build(1, Budget(monitor));
  Counter counter(index);
  PassRunner runner(index);
  int child = 0;
  for ([[maybe_unused]] auto iteration : state) {
    child = (child + 1) % variables;
    const ParentSet parents = parents_after(child, static_cast<int>(state.range(3)), variables);
    if constexpr (Extend) {
      benchmark::DoNotOptimize(pass(runner, index.one_hot(), child, parents));
    } else {
      benchmark::DoNotOptimize(counter.count(child, parents).cells.data());
    }
  }
  state.SetLabel(kernel.name);
  state.SetItemsProcessed(state.iterations() * (Extend ? variables : 1));
}

std::vector<std::int64_t> kernels() {
  return benchmark::CreateDenseRange(0, static_cast<int>(available_kernels().size()) - 1, 1);
}

}  // namespace

BENCHMARK(count<false>)
    ->Name("family")
    ->ArgNames({"kernel", "variables", "states", "parents"})
    ->ArgsProduct({kernels(), {64}, {2, 12}, {1, 3}});
BENCHMARK(count<true>)
    ->Name("extension_pass")
    ->ArgNames({"kernel", "variables", "states", "parents"})
    ->ArgsProduct({kernels(), {512, 2048}, {2, 3}, {0, 2}})
    ->Unit(benchmark::kMicrosecond);
