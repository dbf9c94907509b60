// How each row departs from a variable's distribution, in terms that every kind can give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/stats/smoothing/smooth_terms.hpp"

namespace bnfastcore::detail {

/// A discrete column's states that have weight, the commonest first.
inline std::vector<int> commonest_states(const Column& column, Span<double> weights) {
  std::vector<std::pair<double, int>> sums;
  sums.reserve(column.states());
  for (int state = 0; state < column.states(); ++state) sums.emplace_back(0, state);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (column[row] < column.states()) sums[column[row]].first -= weights[row];
  }
  std::sort(sums.begin(), sums.end());
  std::vector<int> states;
  for (const auto& [sum, state] : sums) {
    if (sum < 0) states.push_back(state);
  }
  return states;
}

/// If the distribution is right, each part has mean 0 and its stated variance given all the
/// variable's non-descendants, and the parts are uncorrelated. The vectors are by place in `rows`.
class Residuals {
 public:
  struct Part {
    std::vector<double> values, variances;
  };

  /// The rows that have the whole family, and in which the variable was not set. Those with the
  /// same coded parents are together, and form a stratum.
  std::vector<std::uint32_t> rows;
  std::vector<std::size_t> stratum_ends;
  /// A weight, and its square for each independent observation, summed.
  std::vector<double> weights, squared_weights;
  /// A number has one part of location and of spread and two of shape; states have only the first.
  std::vector<Part> location, spread, shape;
  /// The number, or whether the state is `followed`; and its expectation.
  std::vector<double> observed, fitted;
  int followed = -1;
  /// For calibration: a number's level in its distribution, or each state's probability.
  std::vector<std::vector<double>> levels;
  std::vector<int> states;

  Residuals(const Model& model, const Dataset& data, int child, Span<double> row_weights,
            Random random, const Cancellation& cancellation)
      : model_(model), data_(data), child_(child), values_(model.variables()) {
    choose_rows(row_weights, cancellation);
    if (model.continuous(child)) {
      rank_among_draws(row_weights, random, cancellation);
    } else {
      compare_states(row_weights, cancellation);
    }
  }

 private:
  /// Smaller strata are pooled into one.
  static constexpr std::size_t kFewestInStratum = 12;
  /// Rarer states than these count as one.
  static constexpr std::size_t kMostStates = 10;
  /// A rank among so many loses about a twentieth of the information of the exact level.
  static constexpr int kDraws = 39;

  /// Returns whether the row has the whole family.
  bool read(std::size_t row) {
    const auto has = [&](int member) {
      const Column& column = column_of(data_, member);
      if (column[row] == column.states()) return false;
      if (column.continuous()) {
        model_.set_value(member, model_.scale(member)->to_modelled(column.measured()[row]),
                         values_);
      } else {
        values_.codes[member] = column[row];
      }
      return true;
    };
    const std::vector<int>& parents = model_.parents()[child_];
    return has(child_) && std::all_of(parents.begin(), parents.end(), has);
  }

  void choose_rows(Span<double> row_weights, const Cancellation& cancellation) {
    std::vector<std::uint8_t> was_set(data_.rows());
    if (const auto set = data_.interventions().find(child_); set != data_.interventions().end()) {
      for (const std::uint32_t row : set->second) was_set[row] = 1;
    }
    std::vector<std::pair<std::size_t, std::size_t>> keyed;
    cancellation.for_each(data_.rows(), [&](std::size_t row) {
      if (row_weights[row] > 0 && was_set[row] == 0 && read(row))
        keyed.emplace_back(model_.layout(child_).configuration(values_), row);
    });
    std::sort(keyed.begin(), keyed.end());
    std::vector<std::uint32_t> pooled;
    for (std::size_t first = 0, last = 0; first < keyed.size(); first = last) {
      std::size_t observations = 0;
      for (; last < keyed.size() && keyed[last].first == keyed[first].first; ++last)
        observations += count_of(data_, keyed[last].second);
      const bool is_small = observations < kFewestInStratum;
      for (std::size_t place = first; place < last; ++place)
        (is_small ? pooled : rows).push_back(keyed[place].second);
      if (!is_small) stratum_ends.push_back(rows.size());
    }
    rows.insert(rows.end(), pooled.begin(), pooled.end());
    if (!pooled.empty()) stratum_ends.push_back(rows.size());
    for (const std::uint32_t row : rows) {
      // A number's rank is drawn once for all the copies of its row.
      const double copies = model_.continuous(child_) ? 1 : count_of(data_, row);
      weights.push_back(row_weights[row]);
      squared_weights.push_back(row_weights[row] * row_weights[row] / copies);
    }
  }

  /// Each state in turn is set against all the rarer ones.
  void compare_states(Span<double> row_weights, const Cancellation& cancellation) {
    states = commonest_states(column_of(data_, child_), row_weights);
    states.resize(std::min(states.size(), kMostStates));
    if (states.empty()) return;
    followed = states[states.size() == 2 ? 1 : 0];
    location.resize(std::min<std::size_t>(states.size(), model_.states()[child_] - 1));
    levels.resize(states.size());
    for (const std::uint32_t row : rows) {
      cancellation.tick(kWorkPerDraw * states.size());
      read(row);
      const int own = values_.codes[child_];
      double left = 1;
      bool is_later = true;
      for (std::size_t rank = 0; rank < states.size(); ++rank) {
        values_.codes[child_] = states[rank];
        const double chance = std::exp(model_.log_density(child_, values_));
        const double is_own = own == states[rank] ? 1 : 0;
        levels[rank].push_back(chance);
        if (states[rank] == followed) {
          observed.push_back(is_own);
          fitted.push_back(chance);
        }
        if (rank == location.size()) break;
        const double given = is_later && left > 0 ? std::min(1.0, chance / left) : 0;
        location[rank].values.push_back(is_own - given);
        location[rank].variances.push_back(given * (1 - given));
        left -= chance;
        is_later = is_later && is_own == 0;
      }
    }
  }

  /// A value's rank among draws from its distribution is uniform (Dunn and Smyth 1996). Draws that
  /// would be recorded as the value are ties, and are ranked at random.
  void rank_among_draws(Span<double> row_weights, Random& random,
                        const Cancellation& cancellation) {
    const Scale& scale = *model_.scale(child_);
    const std::vector<double>& measured = data_.values(child_);
    const double half_step = Quantiles(measured, row_weights).resolution() / 2;
    const Part unit{{}, std::vector<double>(rows.size(), 1)};
    location = spread = {unit};
    shape = {unit, unit};
    levels.resize(1);
    for (const std::uint32_t row : rows) {
      cancellation.tick(kWorkPerDraw * kDraws);
      read(row);
      const double value = measured[row];
      const double low = value <= scale.lowest ? -kInfinity : scale.to_modelled(value - half_step);
      const double high = value >= scale.highest ? kInfinity : scale.to_modelled(value + half_step);
      double below = 0, ties = 0, sum = 0;
      for (int draw = 0; draw < kDraws; ++draw) {
        model_.draw(child_, values_, random);
        const double drawn = values_.values[child_];
        below += drawn < low ? 1 : 0;
        ties += drawn >= low && drawn <= high ? 1 : 0;
        sum += std::clamp(scale.from_modelled(drawn), scale.lowest, scale.highest);
      }
      const double level = (below + (ties + 1) * random.unit()) / (kDraws + 1);
      levels[0].push_back(level);
      observed.push_back(value);
      fitted.push_back(sum / kDraws);
      location[0].values.push_back(normal_quantile(std::clamp(level, 1e-9, 1 - 1e-9)));
      const double x = 2 * level - 1;  // for Legendre's polynomials, as in Neyman's smooth test
      spread[0].values.push_back(std::sqrt(5.0) * (3 * x * x - 1) / 2);
      shape[0].values.push_back(std::sqrt(7.0) * (5 * x * x - 3) * x / 2);
      shape[1].values.push_back(3 * ((35 * x * x - 30) * x * x + 3) / 8);
    }
  }

  static constexpr Work kWorkPerDraw = 60;

  const Model& model_;
  const Dataset& data_;
  int child_;
  Assignment values_;
};

}  // namespace bnfastcore::detail
