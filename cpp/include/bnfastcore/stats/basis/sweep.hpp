// Least squares on a matrix of covariances, by the sweep operator (Goodnight 1979).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/row_matrix.hpp"

namespace bnfastcore::detail {

inline void subtract_scaled(double* __restrict from, double factor, const double* __restrict term,
                            std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) from[index] -= factor * term[index];
}

/// Of variables with a variance of about 1. Some are swept in as regressors. Entry (a, b) is then a
/// coefficient if one of the two is in, a residual covariance if neither is, and if both are, minus
/// the inverse's.
class Sweep {
 public:
  /// Single precision cannot tell a smaller variance from 0.
  static constexpr double kLeastVariance = 1e-5;

  Sweep() = default;
  Sweep(std::vector<double> matrix, std::size_t size)
      : entries_(std::move(matrix)), is_in_(size), pivots_(size) {}

  std::size_t size() const { return is_in_.size(); }
  bool is_in(std::size_t index) const { return is_in_[index] != 0; }
  double operator()(std::size_t a, std::size_t b) const { return entries_[a * size() + b]; }
  double& operator()(std::size_t a, std::size_t b) { return entries_[a * size() + b]; }

  /// Becomes the part of another that has these variables.
  void take(const Sweep& whole, const std::vector<std::size_t>& kept) {
    reset(kept.size());
    for (std::size_t a = 0; a < size(); ++a) {
      is_in_[a] = whole.is_in_[kept[a]];
      for (std::size_t b = 0; b < size(); ++b) (*this)(a, b) = whole(kept[a], kept[b]);
    }
  }

  /// Leaves the entries to be filled in.
  void reset(std::size_t size) {
    is_in_.assign(size, 0);
    pivots_.resize(size);
    entries_.resize(size * size);
  }

  /// Sweeps a variable in or out. One that the others determine stays out. Returns whether it is
  /// in.
  bool set(std::size_t index, bool wanted) {
    const double pivot = (*this)(index, index);
    if (is_in(index) == wanted || (wanted && !(pivot > kLeastVariance))) return is_in(index);
    const std::size_t count = size();
    std::copy_n(&entries_[index * count], count, pivots_.begin());
    vectorised([entries = entries_.data(), pivots = pivots_.data(), count, inverse = 1 / pivot] {
      for (std::size_t a = 0; a < count; ++a)
        subtract_scaled(entries + a * count, pivots[a] * inverse, pivots, count);
    });
    const double factor = (wanted ? 1 : -1) / pivot;
    for (std::size_t a = 0; a < count; ++a)
      (*this)(a, index) = (*this)(index, a) = pivots_[a] * factor;
    (*this)(index, index) = -1 / pivot;
    is_in_[index] = wanted ? 1 : 0;
    return wanted;
  }

  /// Of the residual covariances of the last so many variables.
  double log_determinant(std::size_t count) const {
    const std::size_t first = size() - count;
    if (count == 1) return std::log(std::max((*this)(first, first), kLeastVariance));
    std::vector<double> left(count * count);
    for (std::size_t a = 0; a < count; ++a)
      std::copy_n(&entries_[(first + a) * size() + first], count, &left[a * count]);
    double product = 1;
    for (std::size_t k = 0; k < count; ++k) {
      const double pivot = std::max(left[k * count + k], kLeastVariance);
      product *= pivot;
      for (std::size_t a = k + 1; a < count; ++a)
        subtract_scaled(&left[a * count], left[a * count + k] / pivot, &left[k * count], count);
    }
    return std::log(product);
  }

 private:
  std::vector<double> entries_;
  std::vector<char> is_in_;
  std::vector<double> pivots_;
};

/// The weighted covariances of some vectors. It also gives their means.
inline Sweep covariances(const RowMatrix& vectors, const RowVector& weights, double total,
                         std::vector<double>& means) {
  Sweep matrix;
  matrix.reset(vectors.size());
  means.clear();
  for (const RowVector* const vector : vectors) means.push_back(dot(*vector, weights) / total);
  for_each_product(vectors, weights, 0, vectors.size(), [&](auto a, auto b, double product) {
    matrix(a, b) = matrix(b, a) = product / total - means[a] * means[b];
  });
  return matrix;
}

}  // namespace bnfastcore::detail
