// A sum of curves in a variable's parents, and of products of two such curves. It is what the
// flexible kinds of distribution know of their parents.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/subsample.hpp"
#include "bnfastcore/local/distribution.hpp"
#include "bnfastcore/stats/basis/terms.hpp"

namespace bnfastcore::detail {

/// The parents in the order that a predictor has them: the discrete ones first.
inline std::vector<Variable> inputs_of(const Layout& layout) {
  std::vector<Variable> inputs;
  inputs.reserve(layout.coded.size() + layout.regressors.size());
  for (const Layout::Coded& coded : layout.coded)
    inputs.push_back(static_cast<Variable>(coded.parent));
  inputs.insert(inputs.end(), layout.regressors.begin(), layout.regressors.end());
  return inputs;
}

/// What a flexible kind is fitted from.
struct FamilyBases {
  explicit FamilyBases(const Training& training, bool with_local_curves = false)
      : table(at_most_rows(training.data, kMostRows), Expansion::kMostCurves, with_local_curves),
        child(training.layout.child),
        parents(inputs_of(training.layout)),
        cost(TermCost::of(table.data().sample_size(), 1)) {}

  /// More would move a curve little, and each row takes 40 bytes for each member.
  static constexpr std::size_t kMostRows = 1'000'000;

  Expansion table;
  int child;
  std::vector<Variable> parents;
  TermCost cost;
};

/// For a kind's `rebuild`. No number is so large that a sum of products could overflow.
inline std::vector<double> take_finite(Parameters& parameters, const char* name) {
  std::vector<double> numbers = take_parameter(parameters, name);
  for (const double number : numbers) {
    if (!(std::abs(number) <= kMaxMagnitude)) fail("the ", name, " must be finite, not ", number);
  }
  return numbers;
}

inline bool are_ascending(const std::vector<double>& numbers) {
  return std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) ==
         numbers.end();
}

/// It has several outputs, such as the logits of a category's states.
class Predictor {
 public:
  std::vector<double> intercepts;

  /// All outputs start at 0.
  Predictor(const Expansion& table, Span<Variable> parents, std::size_t outputs)
      : intercepts(outputs) {
    for (const int parent : parents) {
      const Grid& grid = table[parent].grid;
      inputs_.push_back({grid, Curve(grid.size() * outputs), parent});
    }
  }

  explicit Predictor(Parameters& parameters) : intercepts(take_finite(parameters, "intercepts")) {
    if (intercepts.empty()) fail("the distribution has no intercepts");
    List states(parameters, "states"), knot_counts(parameters, "knot_counts");
    List knots(parameters, "knots"), mass_counts(parameters, "mass_counts");
    List masses(parameters, "masses"), curves(parameters, "curves");
    List pairs(parameters, "product_parents"), factors(parameters, "product_curves");
    List weights(parameters, "product_weights");
    while (!states.ended()) {
      Grid grid{static_cast<int>(states.whole(kMaxStates + 1)),
                knots.next(knot_counts.whole(kMaxStates)),
                masses.next(mass_counts.whole(kMaxStates))};
      if (grid.states > 0 ? grid.size() > static_cast<std::size_t>(grid.states)
                          : grid.knots.size() < 2 || !are_ascending(grid.knots))
        fail("a parent needs either states, or two or more ascending knots");
      inputs_.push_back({grid, curves.next(grid.size() * outputs())});
    }
    while (!pairs.ended()) {
      for (Factor& factor : products_.emplace_back().factors) {
        factor.input = pairs.whole(inputs_.size());
        factor.curve = factors.next(inputs_[factor.input].grid.size());
      }
      products_.back().weights = weights.next(outputs());
    }
    for (const List* list :
         {&knot_counts, &knots, &mass_counts, &masses, &curves, &factors, &weights}) {
      if (!list->ended()) fail("the distribution has too many ", list->name);
    }
  }

  /// About how many numbers it has for each output.
  static double size(const Layout& layout) {
    constexpr double kUsualKnots = 24;
    double points = 1 + kUsualKnots * static_cast<double>(layout.regressors.size());
    for (const Layout::Coded& coded : layout.coded) points += coded.states;
    return points;
  }

  std::size_t outputs() const { return intercepts.size(); }

  void add(const Expansion& table, BasisCurve feature, std::size_t output, double coefficient) {
    Input& input = inputs_[input_of(feature.variable)];
    const Curve& curve = table[feature.variable].curves[feature.curve];
    input.is_line = input.is_line && feature.curve == 0;
    for (std::size_t point = 0; point < curve.size(); ++point)
      input.curves[point * outputs() + output] += coefficient * curve[point];
  }

  /// Returns its weight in each output, for the caller to set.
  Curve& add_product(const Expansion& table, BasisCurve a, BasisCurve b) {
    Product& product = products_.emplace_back();
    for (const auto& [factor, feature] :
         {std::pair(&product.factors[0], a), {&product.factors[1], b}}) {
      *factor = {input_of(feature.variable), table[feature.variable].curves[feature.curve]};
      inputs_[factor->input].is_line &= feature.curve == 0;
    }
    product.weights.resize(outputs());
    return product.weights;
  }

  /// After the last term: a number that entered only as a line keeps just its outer knots.
  void drop_idle_knots() {
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      Grid& grid = inputs_[index].grid;
      if (!inputs_[index].is_line || grid.states > 0) continue;
      const auto keep_ends = [last = grid.knots.size() - 1](Curve& curve, std::size_t each) {
        std::copy_n(Curve(curve).begin() + last * each, each, curve.begin() + each);
        curve.resize(2 * each);
      };
      keep_ends(inputs_[index].curves, outputs());
      for (Product& product : products_) {
        for (Factor& factor : product.factors) {
          if (factor.input == index) keep_ends(factor.curve, 1);
        }
      }
      keep_ends(grid.knots, 1);
      grid.masses.clear();
    }
  }

  std::vector<double> operator()(const Layout& layout, const Assignment& row) const {
    const std::size_t coded = layout.coded.size();
    std::vector<double> sums = intercepts;
    std::vector<Between> places(products_.empty() ? 0 : inputs_.size());
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const int parent =
          index < coded ? layout.coded[index].parent : layout.regressors[index - coded];
      const Between place = inputs_[index].grid.find(row.codes[parent], row.values[parent]);
      if (!places.empty()) places[index] = place;
      const double* const low = &inputs_[index].curves[place.low * sums.size()];
      const double* const high = &inputs_[index].curves[place.high * sums.size()];
      for (std::size_t output = 0; output < sums.size(); ++output)
        sums[output] += low[output] + place.share * (high[output] - low[output]);
    }
    for (const auto& [factors, weights] : products_) {
      const double product = places[factors[0].input].on(factors[0].curve.data()) *
                             places[factors[1].input].on(factors[1].curve.data());
      for (std::size_t output = 0; output < sums.size(); ++output)
        sums[output] += weights[output] * product;
    }
    return sums;
  }

  /// Whether, given the discrete parents, the first output is linear and the others are constant.
  bool is_linear() const {
    const auto is_number = [&](const Factor& factor) {
      return inputs_[factor.input].grid.states == 0;
    };
    return all_of(products_,
                  [&](const Product& product) { return !all_of(product.factors, is_number); }) &&
           all_of(inputs_, [&](const Input& input) {
             if (input.grid.states > 0) return true;
             return input.grid.size() == 2 &&
                    std::equal(input.curves.begin() + 1, input.curves.begin() + outputs(),
                               input.curves.begin() + outputs() + 1);
           });
  }

  /// A layout that fits it, in which parent k is variable k.
  Layout own_layout() const {
    std::vector<Domain> domains;
    domains.reserve(inputs_.size() + 1);
    for (const Input& input : inputs_)
      domains.push_back(
          {input.grid.states, input.grid.states > 0 ? nullptr : std::make_shared<Scale>()});
    domains.emplace_back();
    return {static_cast<int>(inputs_.size()), indices(inputs_.size()), domains, ""};
  }
  const Grid& grid(std::size_t input) const { return inputs_[input].grid; }

  void check(const Layout& layout) const {
    bool fits = inputs_.size() == layout.coded.size() + layout.regressors.size();
    for (std::size_t index = 0; fits && index < inputs_.size(); ++index)
      fits = grid(index).states == (index < layout.coded.size() ? layout.coded[index].states : 0);
    if (!fits)
      fail("the distribution of ", Named{layout.child}, " is for other parents than it has");
  }

  Parameters parameters() const {
    Curve states, knot_counts, knots, mass_counts, masses, curves, pairs, factors, weights;
    const auto append = [](Curve& to, const Curve& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    for (const Input& input : inputs_) {
      states.push_back(input.grid.states);
      knot_counts.push_back(static_cast<double>(input.grid.knots.size()));
      mass_counts.push_back(static_cast<double>(input.grid.masses.size()));
      append(knots, input.grid.knots);
      append(masses, input.grid.masses);
      append(curves, input.curves);
    }
    for (const Product& product : products_) {
      for (const Factor& factor : product.factors) {
        pairs.push_back(static_cast<double>(factor.input));
        append(factors, factor.curve);
      }
      append(weights, product.weights);
    }
    return {{"intercepts", intercepts},   {"states", states},
            {"knot_counts", knot_counts}, {"knots", knots},
            {"mass_counts", mass_counts}, {"masses", masses},
            {"curves", curves},           {"product_parents", pairs},
            {"product_curves", factors},  {"product_weights", weights}};
  }

 private:
  struct Input {
    Grid grid;
    Curve curves;  ///< [point][output]
    /// While it is being fitted: the variable, and whether it has entered only as a line.
    int variable = 0;
    bool is_line = true;
  };
  struct Factor {
    std::size_t input = 0;
    Curve curve;
  };
  struct Product {
    Factor factors[2];
    Curve weights;  ///< By output.
  };

  /// A list of parameters, read from its start.
  struct List {
    List(Parameters& parameters, const char* own)
        : name(own), numbers(take_finite(parameters, own)) {}

    bool ended() const { return taken == numbers.size(); }
    Curve next(std::size_t count) {
      if (count > numbers.size() - taken) fail("the distribution has too few ", name);
      const double* const first = numbers.data() + std::exchange(taken, taken + count);
      return {first, first + count};
    }
    std::size_t whole(std::size_t end) {
      const double number = next(1).front();
      if (!(number >= 0 && number < static_cast<double>(end) && number == std::floor(number)))
        fail("the ", name, " cannot include ", number);
      return static_cast<std::size_t>(number);
    }

    const char* name;
    Curve numbers;
    std::size_t taken = 0;
  };

  std::size_t input_of(int variable) const {
    std::size_t index = 0;
    while (inputs_[index].variable != variable) ++index;
    return index;
  }

  std::vector<Input> inputs_;
  std::vector<Product> products_;
};

/// Turns logits into the logarithms of probabilities.
inline void log_softmax(double* logits, std::size_t count) {
  const double largest = *std::max_element(logits, logits + count);
  double sum = 0;
  for (std::size_t index = 0; index < count; ++index) sum += std::exp(logits[index] -= largest);
  const double log_sum = std::log(sum);
  for (std::size_t index = 0; index < count; ++index) logits[index] -= log_sum;
}

}  // namespace bnfastcore::detail
