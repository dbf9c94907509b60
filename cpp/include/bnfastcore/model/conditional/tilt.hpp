// A family's distribution as the class tilts it away from the one that pools all classes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/local/distribution.hpp"

namespace bnfastcore::detail {

/// The parameters of a tilt all have the same normal prior, so these set the prior's standard
/// deviation for each kind of effect, beside that of a variable's main effect.
struct EffectScales {
  /// An effect that depends on the other parents. More follows interactions, and noise.
  static constexpr double kInteraction = 0.5;
  /// An effect on a log precision. More allows curved boundaries, and follows outliers.
  static constexpr double kSpread = 0.3;
  /// The classes' own frequencies are all but free.
  static constexpr double kClass = 30;
};

/// Parameters of 0 give the pooled distribution. Arrays by row are [row][class].
class Tilt {
 public:
  Tilt() = default;
  Tilt(const Tilt&) = delete;
  Tilt& operator=(const Tilt&) = delete;
  Tilt(Tilt&&) = delete;
  Tilt& operator=(Tilt&&) = delete;
  virtual ~Tilt() = default;

  /// For each parameter, the weighted sum over the rows of the square of what it multiplies.
  virtual std::vector<double> sums_of_squares(const std::vector<double>& weights) const = 0;
  virtual void set(const double* parameters) = 0;
  /// Adds these rows' log-probabilities under each class, up to a constant of the row.
  virtual void add_logs(std::size_t first_row, std::size_t end_row, double* logs) const = 0;
  /// Adds the gradient of the sum of `factors` times those logs.
  virtual void add_gradient(const double* factors, double* gradient) const = 0;
  virtual AnyDistribution distribution() const = 0;
};

/// The configurations of the parents that index a local distribution, apart from the class.
struct PooledConfigurations {
  PooledConfigurations(const Dataset& data, const Layout& layout, int target)
      : of_row(data.rows()), classes(data.states(target)) {
    for (const auto& [parent, states] : layout.coded) {
      const Column& column = column_of(data, parent);
      if (parent == target) {
        stride_ = 1;
      } else {
        for (std::size_t row = 0; row < of_row.size(); ++row)
          of_row[row] = of_row[row] * states + column[row];
        count *= states;
        stride_ *= states;
      }
    }
  }

  /// The configuration of all the parents, if the class is one of them.
  std::size_t with_class(std::size_t pooled, std::size_t label) const {
    return (pooled / stride_ * classes + label) * stride_ + pooled % stride_;
  }

  std::vector<std::uint32_t> of_row;
  std::size_t count = 1;
  std::size_t classes;

 private:
  std::size_t stride_ = 1;
};

}  // namespace bnfastcore::detail
