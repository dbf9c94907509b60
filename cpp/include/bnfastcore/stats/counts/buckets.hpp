// Rows sorted by the configuration of a parent set and the state of its child.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/stats/counts/rows.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The kernel adds this many rows a step; a bucket's list is padded to it with the blank row.
inline constexpr std::size_t kRowsPerStep = 16;

struct Bucket {
  std::uint32_t size = 0;  ///< Observations.
  std::size_t first_plain = 0;
  std::size_t plain_rows = 0;
  std::size_t first_heavy = 0;
  std::size_t heavy_rows = 0;
  bool ends_configuration = false;
  std::uint32_t number = 0;  ///< Its place in the list, from 1; 0 for the pure rows.
  std::uint32_t state = 0;   ///< The child's.
};

class Buckets {
 public:
  /// Chooses the buckets and their order: the largest comes last, if subtraction pays. A
  /// row's key is configuration * states + state, and `sizes` holds the whole table's observations
  /// of each key. With `skip_pure`, configurations in which the child is constant are left out.
  void plan(Span<std::uint32_t> sizes, int states, bool skip_pure) {
    list_.clear();
    keys_.clear();
    pure_keys_.clear();
    pure_ = {};
    std::size_t largest = 0;
    for (std::size_t first = 0; first < sizes.size(); first += states) {
      const std::size_t before = keys_.size();
      for (std::size_t key = first; key < first + states; ++key) {
        if (sizes[key] > 0) keys_.push_back(static_cast<std::uint32_t>(key));
      }
      if (skip_pure && keys_.size() == before + 1) {
        pure_.size += sizes[keys_.back()];
        pure_keys_.push_back(keys_.back());
        keys_.pop_back();
      }
    }
    for (std::size_t index = 1; index < keys_.size(); ++index) {
      if (sizes[keys_[index]] > sizes[keys_[largest]]) largest = index;
    }
    last_by_subtraction_ =
        !keys_.empty() && sizes[keys_[largest]] > pure_.size + kRowsPerSubtraction * keys_.size();
    if (last_by_subtraction_) {
      const std::uint32_t configuration = keys_[largest] / states;
      std::size_t end = largest + 1;
      while (end < keys_.size() && keys_[end] / states == configuration) ++end;
      std::swap(keys_[largest], keys_[end - 1]);
      std::rotate(keys_.begin(), keys_.begin() + static_cast<std::ptrdiff_t>(end), keys_.end());
    }
    list_.resize(keys_.size());
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      list_[index].size = sizes[keys_[index]];
      list_[index].number = static_cast<std::uint32_t>(index + 1);
      list_[index].state = keys_[index] % states;
      list_[index].ends_configuration =
          index + 1 == keys_.size() || keys_[index + 1] / states != keys_[index] / states;
    }
  }

  /// Sets room aside for some rows, in which each key has `sizes` observations. One of the `fill`
  /// functions must follow. `blank` is the number of the row that pads the lists.
  void lay_out(const Rows& table, std::size_t blank, const std::uint32_t* heavy_keys,
               Span<std::uint32_t> sizes) {
    table_ = table;
    blank_ = static_cast<std::uint32_t>(blank);
    heavy_keys_ = heavy_keys;
    plain_sizes_.assign(sizes.begin(), sizes.end());
    heavy_starts_.assign(sizes.size(), 0);  // holds sizes until they are turned into starts below
    for (std::size_t row = table_.plain; row < table_.size; ++row) {
      const std::uint32_t key = heavy_keys_[row - table_.plain];
      ++heavy_starts_[key];
      plain_sizes_[key] -= table_.counts[row];
    }
    cursors_.assign(sizes.size(), {0, 0});
    std::size_t end = kRowsPerStep;
    for_each_listed([&](Bucket& bucket, Span<std::uint32_t> keys) {
      bucket.first_plain = end;
      for (const std::uint32_t key : keys) {
        cursors_[key] = {static_cast<std::uint32_t>(end), 1};
        end += plain_sizes_[key];
      }
      bucket.plain_rows = end - bucket.first_plain;
      end = bucket.first_heavy = bucket.first_plain + round_up(bucket.plain_rows, kRowsPerStep);
      for (const std::uint32_t key : keys) {
        end += std::exchange(heavy_starts_[key], static_cast<std::uint32_t>(end));
      }
      bucket.heavy_rows = end - bucket.first_heavy;
    });
    listed_rows_ = end;
    if (rows_.size() < end + kRowsPerStep) rows_.resize(end + kRowsPerStep);
  }

  /// A counting sort of the plain rows: its cost does not depend on the number of buckets.
  void fill_by_keys(const std::uint32_t* keys) {
    deal(keys, 0, table_.plain);
    finish();
  }

  /// Has `list(key, out)` write the plain rows of each key that is wanted. It may write up to
  /// kRowsPerStep entries of garbage after them.
  template <class List>
  void fill_by_listing(const List& list) {
    for_each_listed([&](const Bucket& /*bucket*/, Span<std::uint32_t> keys) {
      for (const std::uint32_t key : keys) list(key, &rows_[cursors_[key].next]);
    });
    finish();
  }

  /// The buckets that matter, configuration by configuration.
  const std::vector<Bucket>& list() const { return list_; }
  /// Whether the last bucket lists no rows, its counts being what all other rows leave.
  bool last_by_subtraction() const { return last_by_subtraction_; }
  /// The rows of pure configurations, which only that subtraction needs.
  const Bucket& pure() const { return pure_; }
  /// Visits the buckets whose rows are listed.
  template <class Visit>
  void for_each_counted(const Visit& visit) const {
    if (last_by_subtraction_) visit(pure_);
    std::for_each(list_.begin(), list_.end() - (last_by_subtraction_ ? 1 : 0), visit);
  }
  const Rows& table() const { return table_; }
  const std::uint32_t* rows() const { return rows_.data(); }
  std::size_t listed_rows() const { return listed_rows_; }

 private:
  /// For each other bucket, subtracting costs about as much as counting so many rows.
  static constexpr std::size_t kRowsPerSubtraction = 4;

  struct Cursor {
    std::uint32_t next;
    std::uint32_t step;
  };

  /// Visits the buckets whose rows are listed, with their keys, in the order of `rows_`.
  template <class Visit>
  void for_each_listed(const Visit& visit) {
    if (last_by_subtraction_) visit(pure_, pure_keys_);
    for (std::size_t index = 0; index + (last_by_subtraction_ ? 1 : 0) < list_.size(); ++index) {
      visit(list_[index], Span<std::uint32_t>(&keys_[index], 1));
    }
  }

  /// Rows that are not wanted all land on the spare entry at 0, which spares them a branch.
  void deal(const std::uint32_t* keys, std::size_t first, std::size_t count) {
    std::uint32_t* const sorted = rows_.data();
    Cursor* const cursors = cursors_.data();
    for (std::size_t index = 0; index < count; ++index) {
      Cursor& cursor = cursors[keys[index]];
      const Cursor before = cursor;
      cursor.next = before.next + before.step;
      sorted[before.next] = static_cast<std::uint32_t>(first + index);
    }
  }

  /// Pads the plain rows with the blank one, and adds the heavy rows.
  void finish() {
    for_each_listed([&](const Bucket& bucket, Span<std::uint32_t> keys) {
      std::fill(&rows_[bucket.first_plain + bucket.plain_rows], &rows_[bucket.first_heavy], blank_);
      for (const std::uint32_t key : keys) cursors_[key].next = heavy_starts_[key];
    });
    deal(heavy_keys_, table_.plain, table_.heavy());
  }

  Rows table_;
  std::uint32_t blank_ = 0;
  const std::uint32_t* heavy_keys_ = nullptr;
  std::vector<Bucket> list_;
  Bucket pure_;
  bool last_by_subtraction_ = false;
  std::size_t listed_rows_ = 0;
  std::vector<std::uint32_t> keys_, pure_keys_, plain_sizes_, heavy_starts_, rows_;
  std::vector<Cursor> cursors_;
};

}  // namespace bnfastcore::detail
