// Cholesky's factorisation without square roots, S = L D L', of a small matrix of moments.
//
// A matrix is its lower triangle, row after row. Row k of the factor holds L's row, and then in
// place of its 1 the pivot D[k]: what the variables before k leave of variable k's variance.
#pragma once

#include <cmath>
#include <cstddef>

namespace bnfastcore::detail {

/// A variable is collinear with those before it if they leave less than this share of its variance.
inline constexpr double kCollinear = 1e-11;

/// A smaller share of a variance than this is what rounding leaves of an exact fit.
inline constexpr double kRoundingResidual = 3e-14;

/// The entries of so many rows, which is also where the next row starts.
constexpr std::size_t triangle(std::size_t rows) { return rows * (rows + 1) / 2; }

/// Turns a variable's moments with the first `size` variables and then itself into its row of the
/// factor, and returns what is left of its variance. The pivot of a collinear variable is 0, and
/// later rows skip it.
inline double eliminate(const double* factor, std::size_t size, double* row) {
  for (std::size_t k = 1; k < size; ++k) {
    const double* const earlier = factor + triangle(k);
    double left = row[k];
    for (std::size_t j = 0; j < k; ++j) left -= earlier[j] * row[j];
    row[k] = left;
  }
  double left = row[size];
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = factor[triangle(k) + k];
    const double multiplier = pivot > 0 ? row[k] / pivot : 0;
    left -= multiplier * row[k];
    row[k] = multiplier;
  }
  const double variance = row[size];
  row[size] = left > kCollinear * variance ? left : 0;
  return left > kRoundingResidual * std::abs(variance) ? left : 0;
}

/// In place. Returns what is left of the last variable's variance.
inline double factorise(double* matrix, std::size_t size) {
  double left = 0;
  for (std::size_t k = 0; k < size; ++k) left = eliminate(matrix, k, matrix + triangle(k));
  return left;
}

/// Turns a row of the factor into the coefficients of its variable on the `size` before it.
inline void back_substitute(const double* factor, std::size_t size, double* row) {
  for (std::size_t k = size; k-- > 1;) {
    const double* const earlier = factor + triangle(k);
    for (std::size_t j = 0; j < k; ++j) row[j] -= earlier[j] * row[k];
  }
}

}  // namespace bnfastcore::detail
