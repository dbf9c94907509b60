// A row of values, and how a variable's distribution reads its family from one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/random.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore {

/// The values that a variable can have.
struct Domain {
  int states = 0;                        ///< Of a continuous variable, its bins.
  std::shared_ptr<const Scale> scale{};  ///< Null for a discrete variable.
};

/// A value for each variable.
struct Assignment {
  explicit Assignment(std::size_t variables) : codes(variables), values(variables) {}

  std::vector<int> codes;      ///< A state, or a continuous value's bin.
  std::vector<double> values;  ///< On the modelled scale.
};

/// The name of the one kind of distribution that sees a continuous parent through its bins.
inline constexpr std::string_view kTableKind = "table";

/// Sorts a variable's parents into those that enter its distribution by code and by value.
struct Layout {
  struct Coded {
    int parent;
    int states;
  };

  Layout(int variable, const std::vector<int>& parents, const std::vector<Domain>& domains,
         std::string_view kind)
      : child(variable), domain(domains[variable]), sees_bins(kind == kTableKind) {
    coded.reserve(parents.size());
    for (const int parent : parents) {
      if (domains[parent].scale && !sees_bins) {
        regressors.push_back(parent);
      } else {
        coded.push_back({parent, domains[parent].states});
        configurations *= domains[parent].states;
      }
    }
  }

  /// The number of the coded parents' configuration in a row. The last parent varies fastest.
  std::size_t configuration(const Assignment& row) const {
    std::size_t number = 0;
    for (const auto& [parent, states] : coded) number = number * states + row.codes[parent];
    return number;
  }

  int child;
  Domain domain;
  bool sees_bins;
  std::vector<Coded> coded;     ///< In the order of the parents.
  std::vector<int> regressors;  ///< The parents that enter by value, in their order.
  double configurations = 1;    ///< Of the coded parents. It may be too many for an integer.
};

namespace detail {

inline std::vector<Domain> domains_of(const Dataset& data) {
  std::vector<Domain> domains;
  for (const auto& column : DatasetAccess::columns(data))
    domains.push_back({column->states(), column->scale()});
  return domains;
}

/// The place of the codes in a row-major table over the scope.
inline std::size_t entry_of(const std::vector<int>& scope, const std::vector<int>& states,
                            const std::vector<int>& codes) {
  std::size_t entry = 0;
  for (const int member : scope) entry = entry * states[member] + codes[member];
  return entry;
}

inline double cells_of(const std::vector<int>& scope, const std::vector<int>& states) {
  double cells = 1;
  for (const int member : scope) cells *= states[member];
  return cells;
}

/// Calls `visit(entry)` with the codes set to each entry of that table in turn.
template <class Visit>
void for_each_configuration(const std::vector<int>& scope, const std::vector<int>& states,
                            std::vector<int>& codes, const Visit& visit) {
  for (const int member : scope) codes[member] = 0;
  for (std::size_t entry = 0;; ++entry) {
    visit(entry);
    auto member = scope.rbegin();
    for (; member != scope.rend() && ++codes[*member] == states[*member]; ++member)
      codes[*member] = 0;
    if (member == scope.rend()) return;
  }
}

/// Calls `visit(row)` for each configuration of a layout whose child is its last variable.
template <class Visit>
void for_each_configuration(const Layout& layout, const Visit& visit) {
  Assignment row(layout.child + 1);
  std::vector<int> scope, states(layout.child);
  for (const auto& [parent, count] : layout.coded) states[scope.emplace_back(parent)] = count;
  for_each_configuration(scope, states, row.codes, [&](std::size_t /*entry*/) { visit(row); });
}

/// The first index of the largest share.
inline int mode_of(const std::vector<double>& shares) {
  return static_cast<int>(std::max_element(shares.begin(), shares.end()) - shares.begin());
}

inline int draw_index(Span<double> shares, Random& random) {
  return random.weighted(static_cast<int>(shares.size()), 1,
                         [&](int index) { return shares[index]; });
}

}  // namespace detail
}  // namespace bnfastcore
