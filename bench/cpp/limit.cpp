// How near counting, and the whole extension pass, are to the rate at which the core can read the
// bit table at all.
#include <benchmark/benchmark.h>

#include <cstring>

#include "bnfastcore/stats/counts/counter.hpp"
#include "workload.hpp"

using namespace workload;

namespace {

/// Fills whole blocks. With three states, no byte of a row has all its bits set.
constexpr int kVariables = 512;

struct Indexed {
  Indexed() { index.build(1, Budget(monitor)); }

  ProgressMonitor monitor;
  CountIndex index{table(kVariables, 3)};
};

/// The C library's vectorised search for a byte that is not there: loads, and nearly nothing else.
void scan_the_table(benchmark::State& state) {
  const Indexed indexed;
  std::size_t bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (const Block& block : indexed.index.one_hot().blocks()) {
      benchmark::DoNotOptimize(std::memchr(block.bits.data(), 0xff, block.bits.size()));
      bytes += block.bits.size();
    }
  }
  state.SetBytesProcessed(static_cast<std::int64_t>(bytes));
}

/// Counts every state of every variable in buckets that are listed already, and is credited with
/// the rows in them.
void count_the_buckets(benchmark::State& state) {
  constexpr int kChildren = 32;
  const Indexed indexed;
  Counter counter(indexed.index);
  std::vector<Buckets> listed(kChildren);
  for (const int child : indices(kChildren)) counter.bucket(child, {}, true, listed[child]);
  AlignedVector<std::int32_t> counts(kCellsPerBlock);
  std::size_t rows = 0;
  int child = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Buckets& buckets = listed[child = (child + 1) % kChildren];
    for (const Block& block : indexed.index.one_hot().blocks()) {
      buckets.for_each_counted([&](const Bucket& bucket) {
        indexed.index.kernel().count_bucket(block, buckets, bucket, false, counts.data());
        rows += bucket.plain_rows;
      });
    }
  }
  state.SetBytesProcessed(static_cast<std::int64_t>(rows * kCacheLine));
}

/// The whole pass, credited only with the rows that it reads: not those of the commonest state.
void pass_over_the_table(benchmark::State& state) {
  const Indexed indexed;
  const OneHot& one_hot = indexed.index.one_hot();
  Counter counter(indexed.index);
  PassRunner runner(indexed.index);
  std::vector<std::size_t> rows_read;
  for (const int child : indices(kVariables)) {
    const std::vector<std::uint32_t>& counts = counter.count(child, {}).cells;
    rows_read.push_back(kRows - *std::max_element(counts.begin(), counts.end()));
  }
  std::size_t rows = 0;
  int child = 0;
  for ([[maybe_unused]] auto iteration : state) {
    child = (child + 1) % kVariables;
    benchmark::DoNotOptimize(pass(runner, one_hot, child, {}));
    rows += rows_read[child];
  }
  state.SetBytesProcessed(static_cast<std::int64_t>(rows * one_hot.blocks().size() * kCacheLine));
}

}  // namespace

BENCHMARK(scan_the_table);
BENCHMARK(count_the_buckets);
BENCHMARK(pass_over_the_table);
