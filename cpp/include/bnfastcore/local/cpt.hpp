// The conditional probability table of a discrete variable.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/distribution.hpp"
#include "bnfastcore/local/smoothing.hpp"

namespace bnfastcore {

/// A continuous parent's states are its bins.
struct Cpt final : LocalDistribution {
  static constexpr std::string_view kName = kTableKind;
  static constexpr bool kContinuous = false;

  int states;
  /// Row-major over the parents, in the order given, and then the variable. Each row sums to 1.
  std::vector<double> table;

  Cpt(int state_count = 0, std::vector<double> probabilities = {})
      : states(state_count), table(std::move(probabilities)) {}

  static double size(const Layout& layout) { return layout.configurations * layout.domain.states; }

  /// Counts the rows that have all the family's members.
  static Cpt fit(const Training& training) {
    const Dataset& data = training.data;
    std::vector<const detail::Column*> members;
    members.reserve(training.layout.coded.size() + 1);
    for (const Layout::Coded& coded : training.layout.coded)
      members.push_back(&detail::column_of(data, coded.parent));
    members.push_back(&detail::column_of(data, training.layout.child));
    std::vector<double> counts =
        training.cancellation.zeros(static_cast<std::size_t>(size(training.layout)));
    training.cancellation.for_each(data.rows(), [&](std::size_t row) {
      std::size_t entry = 0;
      bool whole = true;
      for (const detail::Column* member : members) {
        whole = whole && (*member)[row] < member->states();
        entry = entry * member->states() + (*member)[row];
      }
      if (whole) counts[entry] += detail::weight_of(data, row);
    });
    return {training.layout.domain.states, detail::smoothed(std::move(counts), training)};
  }

  static Cpt rebuild(Parameters parameters, const Domain& domain) {
    return {domain.states, detail::take_parameter(parameters, "probabilities")};
  }

  std::string_view kind() const override { return kName; }
  Domain domain() const override { return {states}; }
  Parameters parameters() const override { return {{"probabilities", table}}; }
  const Cpt* as_table() const override { return this; }

  void check(const Layout& layout) const override {
    detail::check_parameter(table, "probabilities", states, layout);
    for (auto row = table.begin(); row != table.end(); row += states) {
      const double sum = std::accumulate(row, row + states, 0.0);
      if (std::abs(sum - 1) > 1e-9 || *std::min_element(row, row + states) < 0) {
        detail::fail("row ", (row - table.begin()) / states, " of the CPT of ",
                     detail::Named{layout.child}, " is not a distribution; it sums to ", sum);
      }
    }
  }

  double log_density(const Layout& layout, const Assignment& row) const override {
    return std::log(shares(layout, row)[row.codes[layout.child]]);
  }

  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    return detail::draw_index(shares(layout, row), random);
  }

 private:
  detail::Span<double> shares(const Layout& layout, const Assignment& row) const {
    return {&table[layout.configuration(row) * states], static_cast<std::size_t>(states)};
  }
};

}  // namespace bnfastcore
