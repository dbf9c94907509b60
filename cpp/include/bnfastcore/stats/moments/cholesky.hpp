// Cholesky's factorisation without square roots, S = L D L', of a small matrix of moments.
//
// A matrix is its lower triangle, row after row. Row k of the factor holds L's row, and then in
// place of its 1 the pivot D[k]: what the variables before k leave of variable k's variance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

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
    std::size_t j = 0;
    for (; j + 4 <= k; j += 4) {  // four products need not wait for each other
      left -= (earlier[j] * row[j] + earlier[j + 2] * row[j + 2]) +
              (earlier[j + 1] * row[j + 1] + earlier[j + 3] * row[j + 3]);
    }
    for (; j < k; ++j) left -= earlier[j] * row[j];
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
    const double coefficient = row[k];
    for (std::size_t j = 0; j < k; ++j) row[j] -= earlier[j] * coefficient;
  }
}

/// The diagonal of the matrix's inverse, without the collinear variables. It is returned in
/// `memory`, whose later entries are scratch.
inline const std::vector<double>& invert_diagonal(const std::vector<double>& factor,
                                                  std::size_t size, std::vector<double>& memory) {
  memory.assign(2 * size, 0);
  double* const row = memory.data() + size;
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = factor[triangle(k) + k];
    if (pivot == 0) continue;
    // Row k of L's inverse is 1, after minus the coefficients of k on the variables before it.
    std::copy_n(&factor[triangle(k)], k, row);
    back_substitute(factor.data(), k, row);
    row[k] = 1;
    const double inverse_pivot = 1 / pivot;
    for (std::size_t j = 0; j <= k; ++j) memory[j] += row[j] * row[j] * inverse_pivot;
  }
  return memory;
}

}  // namespace bnfastcore::detail
