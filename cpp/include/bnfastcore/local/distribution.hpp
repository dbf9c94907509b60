// A variable's distribution given its parents: all that fitting, sampling, inference and files know
// of it. A new kind is one header that derives from LocalDistribution, and one row in kinds.hpp.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/local/layout.hpp"
#include "bnfastcore/local/prior.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore {

using detail::Random;

struct Cpt;
struct LinearGaussian;

/// Named lists of numbers. EM averages them, so an average of valid ones must be valid.
using Parameters = std::vector<std::pair<std::string, std::vector<double>>>;

/// Where a number's probability lies, given its parents.
struct Outline {
  /// In any order. Between two neighbours the density is nearly linear, and beyond all it is nil.
  std::vector<double> edges{};
  /// Point masses. The density at one is its probability over the resolution.
  std::vector<double> masses{};
  double resolution = 0;

  /// Adds the edges of a normal distribution.
  void add_normal(double mean, double sd) {
    for (int quarters = -16; quarters <= 16; ++quarters) edges.push_back(mean + quarters * sd / 4);
    for (const double far : {4.5, 5.0, 6.0, 8.0, 12.0, 24.0, 60.0})
      edges.insert(edges.end(), {mean - far * sd, mean + far * sd});
  }
};

/// Does not change once a model holds it. Continuous values are on their modelled scales.
class LocalDistribution {
 public:
  virtual ~LocalDistribution() = default;

  /// The name of its row in the table of kinds.
  virtual std::string_view kind() const = 0;
  virtual Domain domain() const = 0;
  /// Throws Error unless the parameters are valid for these parents.
  virtual void check(const Layout& layout) const = 0;

  /// The logarithm of the probability, or density, of the child's value in the row.
  virtual double log_density(const Layout& layout, const Assignment& row) const = 0;
  /// A state or a value for the child, given its parents in the row.
  virtual double draw(const Layout& layout, const Assignment& row, Random& random) const = 0;

  /// What files hold, and what its kind rebuilds it from.
  virtual Parameters parameters() const = 0;
  /// What people are shown. Each list is row-major over the configurations, and one named
  /// "coefficients" has a number for each regressor.
  virtual Parameters summary() const { return parameters(); }

  /// Inference is exact where the distributions have one of these forms, and samples elsewhere.
  virtual const Cpt* as_table() const { return nullptr; }
  virtual const LinearGaussian* as_linear_gaussian() const { return nullptr; }

  /// With one, a number that is the only unknown of its families is integrated, and not sampled.
  virtual Outline outline(const Layout& /*layout*/, const Assignment& /*row*/) const { return {}; }

  /// Whether the parents determine a number, but for rounding.
  virtual bool is_exact() const { return false; }
};

/// Holds a distribution of any kind. Copies share it.
class AnyDistribution {
 public:
  template <class Derived, class = std::enable_if_t<std::is_base_of_v<LocalDistribution, Derived>>>
  AnyDistribution(Derived distribution)
      : held_(std::make_shared<const Derived>(std::move(distribution))) {}

  const LocalDistribution& operator*() const { return *held_; }
  const LocalDistribution* operator->() const { return held_.get(); }

 private:
  std::shared_ptr<const LocalDistribution> held_;
};

/// What a distribution is fitted to. Only for a table may the family have missing values.
struct Training {
  const Dataset& data;  ///< A row in which the child was set has a weight of 0.
  const Layout& layout;
  Prior prior;
  /// The child's states that no observed cell has, ascending. EM may have drawn them since.
  const std::vector<int>& absent;
  detail::Cancellation cancellation;

  /// Calls `visit(row, weight)` for each row that counts, with the family's values in it.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    Assignment values(data.variables());
    cancellation.for_each(data.rows(), [&](std::size_t row) {
      const auto read = [&](int member) {
        const detail::Column& column = detail::column_of(data, member);
        values.codes[member] = column[row];
        if (column.continuous()) values.values[member] = column.values()[row];
      };
      read(layout.child);
      for (const Layout::Coded& coded : layout.coded) read(coded.parent);
      for (const int parent : layout.regressors) read(parent);
      if (const double weight = detail::weight_of(data, row); weight > 0) visit(values, weight);
    });
  }
};

namespace detail {

/// For a kind's `rebuild`.
inline std::vector<double> take_parameter(Parameters& parameters, std::string_view name) {
  for (auto& [own_name, numbers] : parameters) {
    if (own_name == name) return std::move(numbers);
  }
  fail("the distribution has no ", name);
}

/// For a kind's `check`: refuses all but so many finite numbers for each configuration.
inline void check_parameter(const std::vector<double>& numbers, const char* name, std::size_t each,
                            const Layout& layout) {
  const Named child{layout.child};
  const double wanted = layout.configurations * static_cast<double>(each);
  if (wanted > kMaxCptCells) {
    fail<TooLargeError>(child, " needs ", wanted, " ", name, "; the limit is ",
                        static_cast<std::size_t>(kMaxCptCells));
  }
  if (static_cast<double>(numbers.size()) != wanted)
    fail(child, " has ", numbers.size(), " ", name, ", not ", static_cast<std::size_t>(wanted));
  for (const double number : numbers) {
    if (!std::isfinite(number)) fail("the ", name, " of ", child, " must be finite, not ", number);
  }
}

}  // namespace detail
}  // namespace bnfastcore
