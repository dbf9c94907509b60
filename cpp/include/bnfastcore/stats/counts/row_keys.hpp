// Numbers the rows by their values on some variables, equal rows alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/data/column.hpp"
#include "bnfastcore/stats/counts/kernel.hpp"
#include "bnfastcore/stats/counts/rows.hpp"

namespace bnfastcore::detail {

/// Keys are the values read as digits, until that would take too many. Then only the combinations
/// that occur are numbered, so no set of variables ever needs its dense table.
class RowKeys {
 public:
  /// A range this long is cheap to clear and read, however few the rows. Keys within it are never
  /// renumbered.
  static constexpr std::size_t kSmallRange = 4096;

  /// For so many rows, from row `first` on.
  void reset(std::size_t rows, std::size_t first = 0) {
    first_ = first;
    keys_.assign(rows, 0);
    range_ = 1;
    limit_ = std::clamp<std::size_t>(4 * rows, kSmallRange, UINT32_MAX);
  }

  /// Whether a variable with so many states can be the last digit of the keys. Renumbers them if
  /// that helps.
  bool make_room(int states) {
    if (range_ * states > limit_) renumber();
    return range_ * states <= kSparsestRange * limit_ && range_ * states <= UINT32_MAX;
  }

  void append(const Column& column, const Kernel& kernel) {
    const auto states = static_cast<std::uint32_t>(column.states());
    if (!make_room(column.states())) {
      append_by_sorting(column);
      return;
    }
    if (column.bytes() != nullptr) {
      kernel.append_digits(keys_.data(), column.bytes() + first_, states, keys_.size());
    } else {
      for (std::size_t row = 0; row < keys_.size(); ++row) {
        keys_[row] = keys_[row] * states + column[first_ + row];
      }
    }
    range_ *= states;
  }

  /// Makes the keys consecutive, in order of first appearance.
  void renumber() {
    scratch_.assign(range_, 0);
    std::uint32_t seen = 0;
    for (std::uint32_t& key : keys_) {
      std::uint32_t& number = scratch_[key];
      seen += number == 0 ? 1 : 0;
      number = number == 0 ? seen : number;
      key = number - 1;
    }
    range_ = seen;
  }

  /// The observations of each key.
  void histogram(const Rows& table, std::vector<std::uint32_t>& sizes) const {
    sizes.assign(range_, 0);
    std::uint32_t* const size = sizes.data();
    const std::uint32_t* const keys = keys_.data();
    const Rows rows = table;
    for (std::size_t row = 0; row < rows.plain; ++row) ++size[keys[row]];
    for (std::size_t row = rows.plain; row < rows.size; ++row) size[keys[row]] += rows.counts[row];
  }

  /// Takes over another's keys, without its scratch memory.
  void assign(const RowKeys& other) {
    keys_ = other.keys_;
    first_ = other.first_;
    range_ = other.range_;
    limit_ = other.limit_;
  }

  const std::uint32_t* data() const { return keys_.data(); }
  /// Every key is below this.
  std::size_t range() const { return range_; }

 private:
  /// A histogram this many times over the limit is still cheaper than sorting the rows.
  static constexpr std::size_t kSparsestRange = 4;

  void append_by_sorting(const Column& column) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> pairs(keys_.size());
    for (std::size_t row = 0; row < keys_.size(); ++row) {
      pairs[row] = {std::uint64_t{keys_[row]} * column.states() + column[first_ + row], row};
    }
    std::sort(pairs.begin(), pairs.end());
    range_ = 0;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      if (index == 0 || pairs[index].first != pairs[index - 1].first) ++range_;
      keys_[pairs[index].second] = static_cast<std::uint32_t>(range_ - 1);
    }
  }

  std::vector<std::uint32_t> keys_, scratch_;
  std::size_t first_ = 0;
  std::size_t range_ = 1;
  std::size_t limit_ = kSmallRange;
};

}  // namespace bnfastcore::detail
