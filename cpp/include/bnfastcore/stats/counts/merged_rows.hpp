// A table in which rows that occur often stand once, with their count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/counts/kernel.hpp"
#include "bnfastcore/stats/counts/row_keys.hpp"
#include "bnfastcore/stats/counts/rows.hpp"

namespace bnfastcore::detail {

class MergedRows {
 public:
  /// Rows that occur at least `heavy_from` times become heavy and go last. Rarer ones are spelled
  /// out. A table without counts is shared as it is, unless merging would shorten it by a third.
  MergedRows(const Dataset& data, std::uint32_t heavy_from, const Kernel& kernel)
      : data_(data), plain_(data.rows()) {
    const std::vector<std::uint32_t>& given = DatasetAccess::counts(data);
    const auto too_many = [&](std::size_t rows) { return 3 * rows > 2 * data.rows(); };
    RowKeys keys;
    keys.reset(data.rows());
    bool mostly_distinct = false;
    for (int variable = 0; variable < data.variables() && !mostly_distinct; ++variable) {
      const std::size_t before = keys.range();
      keys.make_room(data.states(variable));
      mostly_distinct = keys.range() < before && too_many(keys.range());
      if (!mostly_distinct) keys.append(column_of(data, variable), kernel);
    }
    if (mostly_distinct && given.empty()) return;

    std::vector<std::uint32_t> totals = given;
    if (!mostly_distinct) {
      keys.histogram({data.rows(), given.empty() ? data.rows() : 0, given.data()}, totals);
    }
    std::vector<std::uint32_t> rows;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> heavy;
    for (std::uint32_t row = 0; row < data.rows(); ++row) {
      const std::uint32_t total =
          std::exchange(totals[mostly_distinct ? row : keys.data()[row]], 0);
      if (total >= heavy_from) {
        heavy.emplace_back(row, total);
      } else {
        rows.insert(rows.end(), total, row);
      }
    }
    if (given.empty() && too_many(rows.size() + heavy.size())) return;
    plain_ = rows.size();
    std::vector<std::uint32_t> counts(plain_, 1);
    for (const auto& [row, total] : heavy) {
      rows.push_back(row);
      counts.push_back(total);
    }
    data_ = take_rows(data, rows, std::move(counts));
  }

  const Dataset& data() const { return data_; }
  Rows rows() const { return {data_.rows(), plain_, DatasetAccess::counts(data_).data()}; }

 private:
  Dataset data_;
  std::size_t plain_;
};

}  // namespace bnfastcore::detail
