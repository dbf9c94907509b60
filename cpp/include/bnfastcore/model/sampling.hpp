// Rows drawn from a model, a column at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/random.hpp"
#include "bnfastcore/support/watch.hpp"

namespace bnfastcore {

/// A progress callback that cancels makes it throw Cancelled.
inline Dataset sample(const Model& model, std::size_t rows, std::uint64_t seed = 0,
                      const ProgressCallback& progress = {}) {
  detail::check_shape(rows, model.variables());
  detail::Monitor monitor(progress);
  const detail::Budget budget(monitor);
  const detail::Watch watch(budget);
  detail::Columns columns(model.variables());
  for (const int child :
       detail::topological_order(model.parents(), detail::indices(model.variables()))) {
    const int states = model.states()[child];
    const std::vector<double>& table = model.table(child);
    const std::vector<int>& parents = model.parents()[child];
    detail::Random random(seed, child);
    columns[child] = std::make_shared<detail::Column>(rows, states, [&](std::size_t row) {
      watch.tick(states + parents.size());
      std::size_t configuration = 0;
      for (const int parent : parents)
        configuration = configuration * columns[parent]->states() + (*columns[parent])[row];
      return random.weighted(states, 1,
                             [&](int state) { return table[configuration * states + state]; });
    });
  }
  return detail::DatasetAccess::make(std::move(columns), {});
}

}  // namespace bnfastcore
