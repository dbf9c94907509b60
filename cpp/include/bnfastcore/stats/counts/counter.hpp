// One thread's counting: single families by popcount or histogram, and the extension pass.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/stats/counts/buckets.hpp"
#include "bnfastcore/stats/counts/count_index.hpp"
#include "bnfastcore/stats/counts/row_keys.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The counts of a family. Any that are 0 may be left out, and the order is not specified.
struct FamilyCounts {
  std::vector<std::uint32_t> cells;           ///< Of the parents and the child together.
  std::vector<std::uint32_t> configurations;  ///< Of the parents alone.
};

class Counter {
 public:
  explicit Counter(const CountIndex& index) : index_(&index) {}

  /// Valid until the next call.
  const FamilyCounts& count(int child, Span<Variable> parents) {
    if (suits_popcount(child, parents)) {
      count_by_popcount(child, parents);
    } else if (key_rows(child, parents)) {
      histogram(counts_.cells);
    } else {
      histogram(counts_.configurations);
      keys_.append(column_of(index_->data(), child), index_->kernel());
      histogram(counts_.cells);
      work_ += kWorkToSortRow * index_->rows().rows;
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

  /// Runs the extension pass for the first lanes, with the priors of `PassInput`. Returns null if
  /// it cannot: the bit tables are not built, or the family has too many cells to bucket.
  const float* extend(const OneHot& table, int child, Span<Variable> parents, int lanes,
                      float cell_prior, float configuration_prior) {
    if (!index_->built() || !fill_buckets(child, parents, cell_prior == 0)) return nullptr;
    const RowCounts rows = index_->rows();
    sums_.resize(table.states().size());
    index_->kernel().extension_pass(
        {&table, &buckets_, rows.counts, lanes, cell_prior, configuration_prior}, sums_.data());

    const std::size_t work_per_slot = cell_prior > 0 ? 18 : 5;
    for (const Block& block : table.blocks()) {
      if (block.groups.front().first_lane >= lanes) break;
      work_ += buckets_.listed_rows() * 3 / 4 + (rows.rows - rows.plain) * block.slots / 2 +
               buckets_.list().size() * (40 + work_per_slot * (block.slots + block.groups.size()));
    }
    return sums_.data();
  }

  /// The work done since the last call.
  Work take_work() { return std::exchange(work_, 0); }

 private:
  static constexpr Work kWorkPerFamily = 40;
  static constexpr Work kWorkToSortRow = 50;

  bool suits_popcount(int child, Span<Variable> parents) const {
    const BitPlanes& planes = index_->planes();
    double cells = index_->states(child);
    for (const int parent : parents) {
      if (!planes.has(parent) || index_->states(parent) == 1) return false;
      cells *= index_->states(parent);
    }
    // Each cell also costs a call, which a short table does not repay.
    const double limit =
        std::min(index_->kernel().popcount_cells, static_cast<double>(index_->rows().plain) / 8);
    return planes.has(child) && cells <= limit;
  }

  /// Keys the rows by the parents, and by the child as the last digit if there is room for it.
  bool key_rows(int child, Span<Variable> parents) {
    const Dataset& data = index_->data();
    keys_.reset(data.rows());
    for (const int parent : parents) keys_.append(column_of(data, parent), index_->kernel());
    work_ += (parents.size() + 2) * data.rows() / 16;
    if (!keys_.make_room(index_->states(child))) return false;
    keys_.append(column_of(data, child), index_->kernel());
    return true;
  }

  bool fill_buckets(int child, Span<Variable> parents, bool skip_pure) {
    const RowCounts rows = index_->rows();
    const bool by_popcount = suits_popcount(child, parents);
    if (by_popcount) count_by_popcount(child, parents);
    const auto cells = static_cast<double>(counts_.cells.size());
    if (by_popcount && cells <= index_->kernel().listing_cells) {
      buckets_.lay_out(rows, heavy_keys_.data(), counts_.cells, index_->states(child), skip_pure);
      buckets_.fill_by_listing([&](std::uint32_t key, std::uint32_t* out) { list_rows(key, out); });
      return true;
    }
    if (!key_rows(child, parents)) return false;
    if (!by_popcount) histogram(counts_.cells);
    buckets_.lay_out(rows, keys_.data() + rows.plain, counts_.cells, index_->states(child),
                     skip_pure);
    buckets_.fill_by_keys(keys_.data());
    work_ += rows.rows + 2 * counts_.cells.size();
    return true;
  }

  /// Lists the plain rows of one cell of the family last counted by popcount.
  void list_rows(std::uint32_t key, std::uint32_t* out) {
    const BitPlanes& planes = index_->planes();
    cell_planes_.clear();
    for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
      const auto states = static_cast<std::uint32_t>(index_->states(*member));
      cell_planes_.push_back(planes.plane(*member, static_cast<int>(key % states)));
      key /= states;
    }
    index_->kernel().list_rows(cell_planes_, planes.words(), out);
    work_ += 2 * planes.words();
  }

  void histogram(std::vector<std::uint32_t>& sizes) {
    keys_.histogram(index_->rows(), sizes);
    work_ += index_->rows().rows * 3 / 4;
  }

  void count_by_popcount(int child, Span<Variable> parents) {
    members_.assign(parents.begin(), parents.end());
    members_.push_back(static_cast<Variable>(child));
    std::size_t cells = 1;
    for (const int member : members_) cells *= index_->states(member);
    counts_.cells.assign(cells, 0);
    const std::size_t words = index_->planes().words();
    if (masks_.size() < members_.size() * words) masks_.resize(members_.size() * words);
    const RowCounts rows = index_->rows();
    split(0, nullptr, static_cast<std::uint32_t>(rows.plain), counts_.cells.data(), cells);
    work_ += cells * (6 + words / 6);
    if (rows.plain < rows.rows) add_heavy_rows(rows);
  }

  /// Splits the `size` rows of `mask`, or all rows if it is null, by the member at this depth.
  void split(std::size_t depth, const Word* mask, std::uint32_t size, std::uint32_t* out,
             std::size_t cells) {
    const BitPlanes& planes = index_->planes();
    const int member = members_[depth];
    const int states = index_->states(member);
    const bool last = depth + 1 == members_.size();
    Word* const part = last ? nullptr : masks_.data() + depth * planes.words();
    cells /= states;
    for (int state = 0; state < states && size > 0; ++state, out += cells) {
      if (last && state + 1 == states) {
        *out = size;
        return;
      }
      const Word* const plane = planes.plane(member, state);
      const std::uint32_t found =
          index_->kernel().intersect(mask != nullptr ? mask : plane, plane, part, planes.words());
      size -= found;
      if (last) {
        *out = found;
      } else if (found > 0) {
        split(depth + 1, part, found, out, cells);
      }
    }
  }

  void add_heavy_rows(const RowCounts& rows) {
    heavy_keys_.assign(rows.rows - rows.plain, 0);
    for (const int member : members_) {
      index_->kernel().append_digits(heavy_keys_.data(),
                                     column_of(index_->data(), member).bytes() + rows.plain,
                                     index_->states(member), heavy_keys_.size());
    }
    for (std::size_t row = 0; row < heavy_keys_.size(); ++row) {
      counts_.cells[heavy_keys_[row]] += rows.counts[rows.plain + row];
    }
    work_ += 2 * heavy_keys_.size();
  }

  const CountIndex* index_;
  FamilyCounts counts_;
  RowKeys keys_;
  Buckets buckets_;
  std::vector<Variable> members_;
  std::vector<std::uint32_t> heavy_keys_;
  std::vector<const Word*> cell_planes_;
  AlignedVector<Word> masks_;
  AlignedVector<float> sums_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
