// One thread's counting of single families, by popcount or by histogram.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/stats/counts/buckets.hpp"
#include "bnfastcore/stats/counts/count_index.hpp"
#include "bnfastcore/stats/counts/row_keys.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The counts of a family. Any that are 0 may be left out, and the order is not specified.
struct FamilyCounts {
  std::vector<std::uint32_t> cells;           ///< Of the parents and the child together.
  std::vector<std::uint32_t> configurations;  ///< Of the parents alone.
  /// The child's state in each cell. Empty where the cells run through its states in turn.
  std::vector<std::uint16_t> states;

  /// Calls `visit(state, count)` for each cell that is not empty. Needs counts from a `Counter`.
  template <class Visit>
  void for_each_cell(int child_states, const Visit& visit) const {
    for (std::size_t cell = 0; cell < states.size(); ++cell) {
      if (cells[cell] > 0) visit(states[cell], cells[cell]);
    }
    for (std::size_t row = 0; states.empty() && row < configurations.size(); ++row) {
      for (int state = 0; configurations[row] > 0 && state < child_states; ++state) {
        if (const std::uint32_t n = cells[row * child_states + state]; n > 0) visit(state, n);
      }
    }
  }
};

class Counter {
 public:
  explicit Counter(const CountIndex& index) : index_(&index) {}

  /// Valid until the next call.
  const FamilyCounts& count(int child, Span<Variable> parents) {
    select(child, parents);
    counts_.states.clear();
    if (index_->tiled(cells_)) {
      count_by_tiles();
    } else if (!count_cells(index_->rows())) {
      count_by_sorting(column_of(index_->data(), child));
      return counts_;
    }
    const std::size_t states = index_->states(child);
    counts_.configurations.resize(counts_.cells.size() / states);
    const std::uint32_t* cell = counts_.cells.data();
    for (std::uint32_t& total : counts_.configurations) {
      total = std::accumulate(cell, cell + states, std::uint32_t{0});
      cell += states;
    }
    work_ += kWorkPerFamily + counts_.cells.size();
    return counts_;
  }

  /// Plans the buckets of a family, and sorts all rows into them. False if it has too many cells.
  bool bucket(int child, Span<Variable> parents, bool skip_pure, Buckets& buckets) {
    select(child, parents);
    if (!count_cells(index_->rows())) return false;
    buckets.plan(counts_.cells, index_->states(child), skip_pure);
    fill(index_->rows(), buckets);
    return true;
  }

  /// Sorts a tile's rows into buckets that were planned from the family's `count`.
  void bucket_tile(int child, Span<Variable> parents, const Rows& tile, Buckets& buckets) {
    select(child, parents);
    count_cells(tile);
    fill(tile, buckets);
  }

  /// The work done since the last call.
  Work take_work() { return std::exchange(work_, 0); }

 private:
  static constexpr Work kWorkPerFamily = 40;
  static constexpr Work kWorkToSortRow = 50;

  void select(int child, Span<Variable> parents) {
    members_.assign(parents.begin(), parents.end());
    members_.push_back(static_cast<Variable>(child));
    cells_ = 1;
    for (const int member : members_) cells_ *= index_->states(member);
  }

  bool suits_popcount(const Rows& rows) const {
    // Each cell also costs a call, which a short table does not repay.
    const double limit =
        std::min(index_->kernel().popcount_cells, static_cast<double>(rows.plain) / 8);
    return cells_ <= limit && all_of(members_, [&](int member) {
             return index_->planes().has(member) && index_->states(member) > 1;
           });
  }

  /// False if the keys have no room for the child; they then stand for the parents alone.
  bool count_cells(const Rows& rows) {
    if (suits_popcount(rows)) {
      count_by_popcount(rows);
      return true;
    }
    if (!key_rows(rows)) return false;
    histogram(rows, counts_.cells);
    return true;
  }

  /// Follows a `count_cells` that found no room for the child.
  void count_by_sorting(const Column& child) {
    const Rows rows = index_->rows();
    histogram(rows, counts_.configurations);
    keys_.append(child, index_->kernel());
    histogram(rows, counts_.cells);
    counts_.states.resize(counts_.cells.size());
    for (std::size_t row = 0; row < rows.size; ++row)
      counts_.states[keys_.data()[row]] = static_cast<std::uint16_t>(child[row]);
    work_ += kWorkToSortRow * rows.size;
  }

  void count_by_tiles() {
    totals_.assign(static_cast<std::size_t>(cells_), 0);
    index_->for_each_tile([&](const Rows& tile) {
      count_cells(tile);
      std::transform(totals_.begin(), totals_.end(), counts_.cells.begin(), totals_.begin(),
                     std::plus<>());
    });
    counts_.cells.swap(totals_);
  }

  /// Keys the rows by the parents, and by the child as the last digit if there is room for it.
  bool key_rows(const Rows& rows) {
    keys_.reset(rows.size, rows.first);
    work_ += (members_.size() + 1) * rows.size / 16;
    for (const Variable& member : members_) {
      if (&member == &members_.back() && !keys_.make_room(index_->states(member))) return false;
      keys_.append(column_of(index_->data(), member), index_->kernel());
    }
    return true;
  }

  void histogram(const Rows& rows, std::vector<std::uint32_t>& sizes) {
    keys_.histogram(rows, sizes);
    work_ += rows.size * 3 / 4;
  }

  /// Follows `count_cells` of the same rows.
  void fill(const Rows& rows, Buckets& buckets) {
    const std::size_t blank = index_->rows().size - rows.first;
    if (suits_popcount(rows) && cells_ <= index_->kernel().listing_cells) {
      buckets.lay_out(rows, blank, heavy_keys_.data(), counts_.cells);
      buckets.fill_by_listing(
          [&](std::uint32_t key, std::uint32_t* out) { list_rows(rows, key, out); });
      return;
    }
    if (suits_popcount(rows)) key_rows(rows);
    buckets.lay_out(rows, blank, keys_.data() + rows.plain, counts_.cells);
    buckets.fill_by_keys(keys_.data());
    work_ += rows.size + 2 * counts_.cells.size();
  }

  const Word* plane(const Rows& rows, int variable, int state) const {
    return index_->planes().plane(variable, state) + rows.first / kWordBits;
  }

  /// Lists the plain rows of one cell.
  void list_rows(const Rows& rows, std::uint32_t key, std::uint32_t* out) {
    cell_planes_.clear();
    for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
      const auto states = static_cast<std::uint32_t>(index_->states(*member));
      cell_planes_.push_back(plane(rows, *member, static_cast<int>(key % states)));
      key /= states;
    }
    const std::size_t words = BitPlanes::words_of(rows.plain);
    index_->kernel().list_rows(cell_planes_, words, out);
    work_ += 2 * words;
  }

  void count_by_popcount(const Rows& rows) {
    const auto cells = static_cast<std::size_t>(cells_);
    const std::size_t words = BitPlanes::words_of(rows.plain);
    counts_.cells.assign(cells, 0);
    if (masks_.size() < members_.size() * words) masks_.resize(members_.size() * words);
    split(rows, 0, nullptr, static_cast<std::uint32_t>(rows.plain), counts_.cells.data(), cells);
    work_ += cells * (6 + words / 6);
    if (rows.heavy() > 0) add_heavy_rows(rows);
  }

  /// Splits the `size` rows of `mask`, or all rows if it is null, by the member at this depth.
  void split(const Rows& rows, std::size_t depth, const Word* mask, std::uint32_t size,
             std::uint32_t* out, std::size_t cells) {
    const std::size_t words = BitPlanes::words_of(rows.plain);
    const int member = members_[depth];
    const int states = index_->states(member);
    const bool last = depth + 1 == members_.size();
    Word* const part = last ? nullptr : masks_.data() + depth * words;
    cells /= states;
    for (int state = 0; state < states && size > 0; ++state, out += cells) {
      if (last && state + 1 == states) {
        *out = size;
        return;
      }
      const Word* const bits = plane(rows, member, state);
      const std::uint32_t found =
          index_->kernel().intersect(mask != nullptr ? mask : bits, bits, part, words);
      size -= found;
      if (last) {
        *out = found;
      } else if (found > 0) {
        split(rows, depth + 1, part, found, out, cells);
      }
    }
  }

  void add_heavy_rows(const Rows& rows) {
    heavy_keys_.assign(rows.heavy(), 0);
    for (const int member : members_) {
      index_->kernel().append_digits(
          heavy_keys_.data(), column_of(index_->data(), member).bytes() + rows.first + rows.plain,
          index_->states(member), rows.heavy());
    }
    for (std::size_t row = 0; row < rows.heavy(); ++row) {
      counts_.cells[heavy_keys_[row]] += rows.counts[rows.plain + row];
    }
    work_ += 2 * rows.heavy();
  }

  const CountIndex* index_;
  std::vector<Variable> members_;  ///< The parents, then the child.
  double cells_ = 1;               ///< Of their dense table.
  FamilyCounts counts_;
  RowKeys keys_;
  std::vector<std::uint32_t> totals_, heavy_keys_;
  std::vector<const Word*> cell_planes_;
  AlignedVector<Word> masks_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
