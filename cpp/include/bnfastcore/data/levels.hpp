// A column's distinct numbers, ascending, with their weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class Levels {
 public:
  struct Level {
    double value;
    double count;
  };

  /// `counts` is empty where every row counts once. Values that are not finite are left out.
  template <class Count>
  Levels(Span<double> values, Span<Count> counts) {
    if (!counts.empty() && counts.size() != values.size())
      fail("there are ", counts.size(), " row counts for ", values.size(), " rows");
    levels_.reserve(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double count = counts.empty() ? 1 : counts[row];
      if (!std::isfinite(values[row]) || !(count > 0)) continue;
      levels_.push_back({values[row], count});
      total_ += count;
    }
    if (levels_.empty()) return;
    sort();
    std::size_t last = 0;
    for (std::size_t index = 1; index < levels_.size(); ++index) {
      if (levels_[index].value == levels_[last].value) {
        levels_[last].count += levels_[index].count;
      } else {
        levels_[++last] = levels_[index];
      }
    }
    levels_.resize(last + 1);
  }

  const std::vector<Level>& all() const { return levels_; }
  double lowest() const { return levels_.front().value; }
  double highest() const { return levels_.back().value; }
  double total() const { return total_; }

  /// How many levels are at most this.
  std::size_t up_to(double value) const {
    return std::partition_point(levels_.begin(), levels_.end(),
                                [=](const Level& level) { return level.value <= value; }) -
           levels_.begin();
  }

  /// The smallest distance between two values.
  double resolution() const {
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t index = 1; index < levels_.size(); ++index) {
      const double gap = levels_[index].value - levels_[index - 1].value;
      least = gap > 0 ? std::min(least, gap) : least;
    }
    return least;
  }

  double variance() const {
    const double centre = levels_[levels_.size() / 2].value;
    double sum = 0;
    double squares = 0;
    for (const auto& [value, count] : levels_) {
      sum += count * (value - centre);
      squares += count * (value - centre) * (value - centre);
    }
    return (squares - sum * (sum / total_)) / total_;
  }

  template <class Ascending>
  void map(const Ascending& function) {
    for (Level& level : levels_) level.value = function(level.value);
  }

 private:
  /// Deals the values into equal intervals first, which leaves little to compare.
  void sort() {
    double low = levels_.front().value;
    double high = low;
    for (const Level& level : levels_) {
      low = std::min(low, level.value);
      high = std::max(high, level.value);
    }
    const double per_unit = static_cast<double>(levels_.size() - 1) / (high - low);
    const auto interval = [&](const Level& level) {
      return std::isnormal(per_unit) ? static_cast<std::uint32_t>((level.value - low) * per_unit)
                                     : 0;
    };
    std::vector<std::uint32_t> ends(levels_.size() + 1);
    for (const Level& level : levels_) ++ends[interval(level) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Level> dealt(levels_.size());
    for (const Level& level : levels_) dealt[ends[interval(level)]++] = level;
    std::uint32_t start = 0;
    for (const std::uint32_t end : ends) {
      if (end > start + 1) {
        std::sort(dealt.begin() + start, dealt.begin() + end,
                  [](const Level& a, const Level& b) { return a.value < b.value; });
      }
      start = end;
    }
    levels_.swap(dealt);
  }

  std::vector<Level> levels_;
  double total_ = 0;
};

}  // namespace bnfastcore::detail
