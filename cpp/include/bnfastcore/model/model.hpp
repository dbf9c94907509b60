// A Bayesian network with its parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/graph/checks.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore {

namespace detail {

/// The entries of each variable's CPT. Refuses CPTs past the limits.
inline std::vector<std::size_t> cpt_sizes(const std::vector<int>& states, const Parents& parents) {
  std::vector<std::size_t> sizes;
  double total = 0;
  for (std::size_t child = 0; child < states.size(); ++child) {
    double cells = states[child];
    for (const int parent : parents[child]) cells *= states[parent];
    total += cells;
    if (cells > kMaxCptCells || total > kMaxModelCells) {
      fail<TooLargeError>(
          "with the ", parents[child].size(), " parents of ", Named{static_cast<int>(child)},
          ", the CPTs need ", readable_bytes(total * sizeof(double)), "; the limits are ",
          readable_bytes(kMaxCptCells * sizeof(double)), " a CPT and ",
          readable_bytes(kMaxModelCells * sizeof(double)),
          " in all. Give it fewer parents, or learn with max_parents= or treewidth=");
    }
    sizes.push_back(static_cast<std::size_t>(cells));
  }
  return sizes;
}

}  // namespace detail

/// Immutable; copies share their CPTs.
class Model {
 public:
  /// A CPT is row-major over the variable's parents, in the order given, and then the variable.
  /// Each of its rows must sum to 1.
  Model(std::vector<int> states, Parents parents, std::vector<std::vector<double>> tables) {
    if (states.empty()) detail::fail("a model needs a variable");
    detail::check_graph(parents, states.size());
    for (const int count : states) {
      if (count < 1 || count > detail::kMaxStates) {
        detail::fail("a variable must have from 1 to ", detail::kMaxStates, " states, not ", count);
      }
    }
    const std::vector<std::size_t> sizes = detail::cpt_sizes(states, parents);
    if (tables.size() != states.size())
      detail::fail("there are ", tables.size(), " CPTs for ", states.size(), " variables");
    for (std::size_t child = 0; child < states.size(); ++child)
      check_cpt(static_cast<int>(child), tables[child], sizes[child], states[child]);
    parts_ = std::make_shared<const Parts>(
        Parts{std::move(states), std::move(parents), std::move(tables)});
  }

  int variables() const { return static_cast<int>(parts_->states.size()); }
  const std::vector<int>& states() const { return parts_->states; }
  const Parents& parents() const { return parts_->parents; }
  const std::vector<double>& table(int variable) const {
    detail::check_variable(variable, parts_->tables.size());
    return parts_->tables[variable];
  }

 private:
  struct Parts {
    std::vector<int> states;
    Parents parents;
    std::vector<std::vector<double>> tables;
  };

  static void check_cpt(int child, const std::vector<double>& table, std::size_t size, int states) {
    if (table.size() != size)
      detail::fail("the CPT of ", detail::Named{child}, " has ", table.size(), " entries, not ",
                   size);
    for (auto row = table.begin(); row != table.end(); row += states) {
      const double sum = std::accumulate(row, row + states, 0.0);
      if (!(std::abs(sum - 1) <= 1e-9) || *std::min_element(row, row + states) < 0) {
        detail::fail("row ", (row - table.begin()) / states, " of the CPT of ",
                     detail::Named{child}, " is not a distribution; it sums to ", sum);
      }
    }
  }

  std::shared_ptr<const Parts> parts_;
};

namespace detail {

inline void check_same_states(const Model& model, const Dataset& data) {
  if (states_of(data) != model.states()) {
    fail(
        "the table's variables and their numbers of states must be the model's; declare the "
        "states");
  }
}

/// Calls `visit(member, stride)` for the variable and its parents, with their strides in its CPT.
template <class Visit>
void for_each_axis(const Model& model, int child, const Visit& visit) {
  visit(child, std::size_t{1});
  std::size_t stride = model.states()[child];
  const std::vector<int>& parents = model.parents()[child];
  for (auto parent = parents.rbegin(); parent != parents.rend(); ++parent) {
    visit(*parent, stride);
    stride *= model.states()[*parent];
  }
}

}  // namespace detail
}  // namespace bnfastcore
