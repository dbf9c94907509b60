// A variable's distribution given its parents: a CPT, or a conditional linear Gaussian.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <variant>
#include <vector>

#include "bnfastcore/data/scale.hpp"
#include "bnfastcore/support/error.hpp"

namespace bnfastcore {

/// Of a discrete variable. A continuous parent's states are its bins.
struct Cpt {
  int states = 0;
  /// Row-major over the parents, in the order given, and then the variable. Each row sums to 1.
  std::vector<double> table;
};

/// Of a continuous variable: a regression on its continuous parents for each configuration of its
/// discrete parents, row-major in the order given. All values are on their modelled scales.
struct LinearGaussian {
  std::vector<double> intercepts;
  std::vector<double> coefficients;  ///< [configuration][continuous parent]
  std::vector<double> variances;
  Scale scale{};
};

using LocalDistribution = std::variant<Cpt, LinearGaussian>;

namespace detail {

/// How many numbers a local distribution has.
struct LocalShape {
  double configurations = 1;
  std::size_t width = 0;  ///< For each configuration.

  std::size_t cells() const { return static_cast<std::size_t>(configurations) * width; }
};

inline int checked_states(const Cpt& cpt) {
  if (cpt.states < 1 || cpt.states > kMaxStates)
    fail("a variable must have from 1 to ", kMaxStates, " states, not ", cpt.states);
  return cpt.states;
}

inline int checked_states(const LinearGaussian& gaussian) {
  check_scale(gaussian.scale);
  return gaussian.scale.bins();
}

inline void check_local(const Cpt& cpt, int child, const LocalShape& shape) {
  const std::vector<double>& table = cpt.table;
  if (table.size() != shape.cells())
    fail("the CPT of ", Named{child}, " has ", table.size(), " entries, not ", shape.cells());
  for (auto row = table.begin(); row != table.end(); row += cpt.states) {
    const double sum = std::accumulate(row, row + cpt.states, 0.0);
    if (!(std::abs(sum - 1) <= 1e-9) || *std::min_element(row, row + cpt.states) < 0) {
      fail("row ", (row - table.begin()) / cpt.states, " of the CPT of ", Named{child},
           " is not a distribution; it sums to ", sum);
    }
  }
}

inline void check_local(const LinearGaussian& gaussian, int child, const LocalShape& shape) {
  const auto check = [&](const std::vector<double>& numbers, std::size_t each, const char* what) {
    const std::size_t size = static_cast<std::size_t>(shape.configurations) * each;
    if (numbers.size() != size)
      fail(Named{child}, " has ", numbers.size(), " ", what, ", not ", size);
    for (const double number : numbers) {
      if (!std::isfinite(number))
        fail("the ", what, " of ", Named{child}, " must be finite, not ", number);
    }
  };
  check(gaussian.intercepts, 1, "intercepts");
  check(gaussian.coefficients, shape.width - 2, "coefficients");
  check(gaussian.variances, 1, "variances");
  const double least = *std::min_element(gaussian.variances.begin(), gaussian.variances.end());
  if (least <= 0) fail("the variances of ", Named{child}, " must be positive, not ", least);
}

}  // namespace detail
}  // namespace bnfastcore
