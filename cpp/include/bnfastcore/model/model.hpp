// A Bayesian network with its parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/graph/checks.hpp"
#include "bnfastcore/model/local_distribution.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore {

namespace detail {

/// Refuses local distributions past the limits. `continuous(variable)` tells the kinds apart.
template <class IsContinuous>
std::vector<LocalShape> local_shapes(const std::vector<int>& states, const Parents& parents,
                                     const IsContinuous& continuous) {
  std::vector<LocalShape> shapes;
  double total = 0;
  for (int child = 0; child < static_cast<int>(states.size()); ++child) {
    // A regression has an intercept, a variance, and a coefficient for each continuous parent.
    LocalShape shape{1, static_cast<std::size_t>(continuous(child) ? 2 : states[child])};
    for (const int parent : parents[child]) {
      if (continuous(child) && continuous(parent)) {
        ++shape.width;
      } else {
        shape.configurations *= states[parent];
      }
    }
    const double cells = shape.configurations * static_cast<double>(shape.width);
    total += cells;
    if (cells > kMaxCptCells || total > kMaxModelCells) {
      fail<TooLargeError>(
          "with the ", parents[child].size(), " parents of ", Named{child}, ", the CPTs need ",
          readable_bytes(total * sizeof(double)), "; the limits are ",
          readable_bytes(kMaxCptCells * sizeof(double)), " a CPT and ",
          readable_bytes(kMaxModelCells * sizeof(double)),
          " in all. Give it fewer parents, or learn with max_parents= or treewidth=");
    }
    shapes.push_back(shape);
  }
  return shapes;
}

/// The entries of each CPT of a discrete model. Refuses CPTs past the limits.
inline std::vector<std::size_t> cpt_sizes(const std::vector<int>& states, const Parents& parents) {
  std::vector<std::size_t> sizes;
  for (const LocalShape& shape :
       local_shapes(states, parents, [](int /*variable*/) { return false; }))
    sizes.push_back(shape.cells());
  return sizes;
}

}  // namespace detail

/// Immutable; copies share their parameters.
class Model {
 public:
  /// A discrete model. Each table is laid out as in `Cpt`.
  Model(const std::vector<int>& states, Parents parents, std::vector<std::vector<double>> tables)
      : Model(std::move(parents), as_cpts(states, std::move(tables))) {}

  /// A model with variables of either kind.
  Model(Parents parents, std::vector<LocalDistribution> locals) {
    if (locals.empty()) detail::fail("a model needs a variable");
    detail::check_graph(parents, locals.size());
    std::vector<int> states;
    states.reserve(locals.size());
    for (const LocalDistribution& local : locals)
      states.push_back(
          std::visit([](const auto& kind) { return detail::checked_states(kind); }, local));
    parts_ = std::make_shared<const Parts>(
        Parts{std::move(states), std::move(parents), std::move(locals)});
    const std::vector<detail::LocalShape> shapes = detail::local_shapes(
        parts_->states, parts_->parents, [this](int variable) { return continuous(variable); });
    for (int child = 0; child < variables(); ++child) {
      std::visit([&](const auto& kind) { detail::check_local(kind, child, shapes[child]); },
                 local(child));
    }
  }

  int variables() const { return static_cast<int>(parts_->states.size()); }
  /// Of a continuous variable, its bins.
  const std::vector<int>& states() const { return parts_->states; }
  const Parents& parents() const { return parts_->parents; }

  bool continuous(int variable) const {
    return std::holds_alternative<LinearGaussian>(local(variable));
  }
  bool has_continuous() const {
    return std::any_of(parts_->locals.begin(), parts_->locals.end(),
                       [](const auto& one) { return std::holds_alternative<LinearGaussian>(one); });
  }

  const std::vector<double>& table(int variable) const {
    const Cpt* const cpt = std::get_if<Cpt>(&local(variable));
    if (cpt == nullptr) detail::fail(detail::Named{variable}, " is continuous, so it has no CPT");
    return cpt->table;
  }
  const LinearGaussian& gaussian(int variable) const {
    if (!continuous(variable)) detail::fail(detail::Named{variable}, " is not continuous");
    return std::get<LinearGaussian>(local(variable));
  }

 private:
  struct Parts {
    std::vector<int> states;
    Parents parents;
    std::vector<LocalDistribution> locals;
  };

  static std::vector<LocalDistribution> as_cpts(const std::vector<int>& states,
                                                std::vector<std::vector<double>> tables) {
    if (tables.size() != states.size())
      detail::fail("there are ", tables.size(), " CPTs for ", states.size(), " variables");
    std::vector<LocalDistribution> locals;
    locals.reserve(states.size());
    for (std::size_t child = 0; child < states.size(); ++child)
      locals.emplace_back(Cpt{states[child], std::move(tables[child])});
    return locals;
  }

  const LocalDistribution& local(int variable) const {
    detail::check_variable(variable, parts_->locals.size());
    return parts_->locals[variable];
  }

  std::shared_ptr<const Parts> parts_;
};

namespace detail {

inline void check_same_states(const Model& model, const Dataset& data) {
  bool same = data.variables() == model.variables();
  for (int variable = 0; same && variable < data.variables(); ++variable) {
    if (data.continuous(variable) != model.continuous(variable)) {
      fail(Named{variable}, " is continuous in the ", data.continuous(variable) ? "table" : "model",
           " only");
    }
    same = model.continuous(variable) || data.states(variable) == model.states()[variable];
  }
  if (!same) {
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
