// A column that is filled from assignments, row by row. Threads may write different rows.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/function_ref.hpp"

namespace bnfastcore::detail {

class ColumnWriter {
 public:
  /// A new column.
  ColumnWriter(const Model& model, int variable, std::size_t rows)
      : model_(&model), variable_(variable), scale_(model.scale(variable)) {
    values_.resize(scale_ ? rows : 0);
    codes_.resize(scale_ ? 0 : rows);
  }

  /// A copy of this one.
  ColumnWriter(const Model& model, int variable, const Column& column)
      : model_(&model),
        variable_(variable),
        scale_(column.scale()),
        values_(column.measured()),
        levels_(column.levels()) {
    for (std::size_t row = 0; !scale_ && row < column.rows(); ++row)
      codes_.push_back(static_cast<std::uint16_t>(column[row]));
  }

  int variable() const { return variable_; }

  void write(std::size_t row, const Assignment& assignment) {
    if (scale_) {
      const Scale& scale = *model_->scale(variable_);
      const double value = scale.from_modelled(assignment.values[variable_]);
      values_[row] = is_exact_ ? scale.rounded(value) : scale.nearest(value);
    } else {
      codes_[row] = static_cast<std::uint16_t>(assignment.codes[variable_]);
    }
  }

  /// The same for an assignment that has the row's observed values. Those stay as they were
  /// measured.
  void fill(std::size_t row, const Assignment& assignment) {
    if (!scale_ || std::isnan(values_[row])) write(row, assignment);
  }

  std::shared_ptr<const Column> finish() && {
    if (scale_) return std::make_shared<Column>(std::move(values_), scale_);
    Column column(codes_.size(), model_->states()[variable_],
                  [&](std::size_t row) { return codes_[row]; });
    return std::make_shared<Column>(std::move(column).with_levels(std::move(levels_)));
  }

 private:
  const Model* model_;
  int variable_;
  std::shared_ptr<const Scale> scale_;
  /// A total stays that of its parts, even past the range that it had.
  bool is_exact_ = model_->local(variable_).is_exact();
  std::vector<double> values_, levels_;
  std::vector<std::uint16_t> codes_;
};

/// The columns of a sample, whose rows are the assignments that `next()` returns.
inline Columns write_sample(const Model& model, std::size_t rows, const Cancellation& cancellation,
                            FunctionRef<const Assignment&()> next) {
  constexpr Work kWorkPerValue = 50;
  const int variables = model.variables();
  check_shape(rows, variables);
  const double cells = static_cast<double>(rows) * variables;
  if (cells > kMaxModelCells) {
    fail<TooLargeError>("the sample would have ", cells,
                        " cells; with evidence or continuous variables the limit is ",
                        kMaxModelCells, ". Draw fewer rows at a time");
  }
  std::vector<ColumnWriter> writers;
  writers.reserve(variables);
  for (int variable = 0; variable < variables; ++variable) {
    cancellation.tick(rows);
    writers.emplace_back(model, variable, rows);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    cancellation.tick(kWorkPerValue * writers.size());
    const Assignment& values = next();
    for (ColumnWriter& writer : writers) writer.write(row, values);
  }
  Columns columns;
  for (ColumnWriter& writer : writers) {
    cancellation.tick(kWorkPerValue * rows);
    columns.push_back(std::move(writer).finish());
  }
  return columns;
}

}  // namespace bnfastcore::detail
