// Rows drawn from a model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/column_writer.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore {

namespace detail {

inline Columns sample_by_column(const Model& model, std::size_t rows, std::uint64_t seed,
                                const Cancellation& cancellation) {
  Columns columns(model.variables());
  for (const int child : model.order()) {
    const int states = model.states()[child];
    const std::vector<double>& table = model.table(child);
    const std::vector<int>& parents = model.parents()[child];
    Random random(seed, child);
    columns[child] = std::make_shared<Column>(rows, states, [&](std::size_t row) {
      cancellation.tick(states + parents.size());
      std::size_t configuration = 0;
      for (const int parent : parents)
        configuration = configuration * columns[parent]->states() + (*columns[parent])[row];
      return random.weighted(states, 1,
                             [&](int state) { return table[configuration * states + state]; });
    });
  }
  return columns;
}

/// Under the copula a child sees its parents before they are rounded, which their columns do not
/// keep.
inline Columns sample_by_row(const Model& model, std::size_t rows, std::uint64_t seed,
                             const Cancellation& cancellation) {
  Assignment values(model.variables());
  Random random(seed);
  return write_sample(model, rows, cancellation, [&]() -> const Assignment& {
    for (const int child : model.order()) model.draw(child, values, random);
    return values;
  });
}

}  // namespace detail

/// Continuous values keep to their scale's range and whole numbers. A progress callback that
/// cancels makes it throw Cancelled.
inline Dataset sample(const Model& model, std::size_t rows, std::uint64_t seed = 0,
                      const ProgressCallback& progress = {}) {
  detail::check_shape(rows, model.variables());
  const auto draw = model.all_tables() ? detail::sample_by_column : detail::sample_by_row;
  return detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
    return detail::DatasetAccess::make(draw(model, rows, seed, cancellation), {});
  });
}

}  // namespace bnfastcore
