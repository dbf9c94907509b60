// Everything that counting reads: built once for a table, and shared by all threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/counts/bit_planes.hpp"
#include "bnfastcore/stats/counts/dispatch.hpp"
#include "bnfastcore/stats/counts/merged_rows.hpp"
#include "bnfastcore/stats/counts/one_hot.hpp"
#include "bnfastcore/stats/counts/whole_counts.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

class CountIndex {
 public:
  /// A heavy row costs the kernels about as much as this many plain ones.
  static constexpr std::uint32_t kHeavyFrom = 8;

  /// Ready for histograms alone. The table must have no missing value.
  explicit CountIndex(const Dataset& data, const Kernel& kernel = active_kernel())
      : CountIndex(whole_counts(data), kernel) {}

  /// Builds the bit tables. If the budget interrupts that, counting falls back on histograms.
  void build(int threads, const Budget& budget) {
    std::atomic<bool> stopped{false};
    const auto going = [&] {
      if (budget.interrupted()) stopped = true;
      return !stopped;
    };
    parallel_for(states_.size(), threads, [&](int variable, int /*worker*/) {
      if (going()) build_variable(variable);
    });
    parallel_for(one_hot_.blocks().size(), threads, [&](int block, int /*worker*/) {
      if (going()) one_hot_.build(block, data(), marginals_);
    });
    built_ = !stopped;
  }

  /// A one-hot table of a few variables, for passes that need no others. Needs `built`.
  OneHot one_hot_of(const std::vector<int>& variables) const {
    OneHot table(data(), variables);
    for (const int block : indices(table.blocks().size())) table.build(block, data(), marginals_);
    return table;
  }

  const Kernel& kernel() const { return kernel_; }
  /// With whole counts, each of which stands for `unit()` observations.
  const Dataset& data() const { return merged_.data(); }
  double unit() const { return unit_; }
  Rows rows() const { return merged_.rows(); }
  int variables() const { return static_cast<int>(states_.size()); }
  int states(int variable) const { return states_[variable]; }
  const BitPlanes& planes() const { return planes_; }
  const OneHot& one_hot() const { return one_hot_; }
  bool built() const { return built_; }
  /// The count of each state. Empty for a variable without bit planes.
  const std::vector<std::uint32_t>& marginal(int variable) const { return marginals_[variable]; }

  /// Whether the table is counted a tile at a time, where a family has at most so many cells.
  bool tiled(double cells) const {
    return rows().size > 4 * kTileRows && cells <= RowKeys::kSmallRange;
  }
  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    for (std::size_t first = 0; first < rows().size; first += kTileRows) {
      visit(rows().tile(first, kTileRows));
    }
  }

 private:
  /// Shorter tiles stay in a nearer cache, and pay more often for setting up each bucket.
  static constexpr std::size_t kTileRows = 8192;

  CountIndex(const WholeCounts& whole, const Kernel& kernel)
      : kernel_(kernel),
        unit_(whole.unit),
        merged_(whole.data, kHeavyFrom, kernel),
        states_(states_of(whole.data)),
        planes_(whole.data.variables(), merged_.rows().plain),
        one_hot_(merged_.data(), indices(whole.data.variables())),
        marginals_(whole.data.variables()) {}

  void build_variable(int variable) {
    const Column& column = column_of(data(), variable);
    planes_.build(variable, column);
    if (column.states() > kMaxIndexedStates) return;
    std::vector<std::uint32_t>& counts = marginals_[variable];
    for (int state = 0; state < column.states(); ++state) {
      const Word* const plane = planes_.plane(variable, state);
      counts.push_back(kernel_.intersect(plane, plane, nullptr, planes_.words()));
    }
    const Rows table = rows();
    for (std::size_t row = table.plain; row < table.size; ++row) {
      counts[column[row]] += table.counts[row];
    }
  }

  Kernel kernel_;
  double unit_;
  MergedRows merged_;
  std::vector<int> states_;
  BitPlanes planes_;
  OneHot one_hot_;
  std::vector<std::vector<std::uint32_t>> marginals_;
  bool built_ = false;
};

}  // namespace bnfastcore::detail
