// A Gaussian distribution given as sparse equations with standard normal errors, A x = b + e.
//
// Givens rotations fold one equation at a time into the triangle R of A = Q R, along the
// elimination tree (George and Heath 1980). Forming the precision matrix A'A would square the
// condition number, and so lose a variable that nearly copies another.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

class SparseQr {
 public:
  /// Takes the unknowns of each equation. Allocates nothing for R.
  void plan(const Scopes& scopes, std::size_t unknowns, const Cancellation& cancellation) {
    constexpr std::size_t kOrderMattersFrom = 16;
    order_ = unknowns < kOrderMattersFrom ? indices(unknowns)
                                          : GreedyElimination(scopes, std::vector<int>(unknowns, 2),
                                                              Heuristic::kDegree, cancellation)
                                                .order(kMaxVariables)
                                                .value();
    rank_ = ranks_in(order_);
    tree_.assign(scopes, order_, cancellation);
    starts_.resize(unknowns);
    cells_ = 0;
    for (const int unknown : order_)
      starts_[unknown] = std::exchange(cells_, cells_ + kLeading + tree_.separator(unknown).size());
  }

  std::size_t cells() const { return cells_; }

  /// Forgets the equations.
  void clear() {
    rows_.assign(cells_, 0);
    pending_.assign(order_.size(), 0);
    first_ = -1;
    log_integral_ = 0;
  }

  /// Sets a coefficient of the next equation.
  void set(int unknown, double coefficient) {
    pending_[unknown] = coefficient;
    if (first_ < 0 || rank_[unknown] < rank_[first_]) first_ = unknown;
  }

  /// Adds that equation.
  void add(double right_side, const Cancellation& cancellation) {
    for (int unknown = std::exchange(first_, -1); unknown >= 0; unknown = tree_.parent(unknown)) {
      const double lead = std::exchange(pending_[unknown], 0);
      if (lead == 0) continue;
      double* row = &rows_[starts_[unknown]];
      const double length = std::hypot(row[0], lead);
      const double cos = std::exchange(row[0], length) / length;
      const double sin = lead / length;
      const auto rotate = [=](double& kept, double& passed) {
        kept = cos * kept + sin * std::exchange(passed, cos * passed - sin * kept);
      };
      rotate(row[1], right_side);
      row += kLeading;
      for (const int later : tree_.separator(unknown)) rotate(*row++, pending_[later]);
      cancellation.tick(kLeading + tree_.separator(unknown).size());
    }
    log_integral_ += log_normal_density(right_side);
  }

  /// Of the product of the errors' densities, over all x.
  double log_integral() const {
    double sum = log_integral_;
    for (const std::size_t start : starts_) sum += kLogTwoPi / 2 - std::log(rows_[start]);
    return sum;
  }

  void means(std::vector<double>& x) const {
    solve(x, [&](int unknown) { return rows_[starts_[unknown] + 1]; });
  }

  void draw(std::vector<double>& x, Random& random) const {
    solve(x, [&](int unknown) { return rows_[starts_[unknown] + 1] + draw_normal(random); });
  }

  double variance(int unknown) {
    solve_transposed(unknown);
    double sum = 0;
    for (; unknown >= 0; unknown = tree_.parent(unknown)) sum += path_[unknown] * path_[unknown];
    return sum;
  }

  /// Of every unknown with this one.
  void covariances(int unknown, std::vector<double>& x) {
    solve_transposed(unknown);
    solve(x, [&](int other) { return path_[other]; });
  }

 private:
  /// A row of R is its diagonal entry, its right side, and then its separator's entries.
  static constexpr std::size_t kLeading = 2;

  template <class RightSide>
  void solve(std::vector<double>& x, const RightSide& right_side) const {
    x.resize(order_.size());
    for (auto unknown = order_.rbegin(); unknown != order_.rend(); ++unknown) {
      const double* entry = rows_.data() + starts_[*unknown] + kLeading;
      double left = right_side(*unknown);
      for (const int later : tree_.separator(*unknown)) left -= *entry++ * x[later];
      x[*unknown] = left / rows_[starts_[*unknown]];
    }
  }

  /// R' u = a unit vector. Only the unknowns on the way to the root are not 0.
  void solve_transposed(int unknown) {
    path_.assign(order_.size(), 0);
    path_[unknown] = 1;
    for (; unknown >= 0; unknown = tree_.parent(unknown)) {
      const double value = path_[unknown] /= rows_[starts_[unknown]];
      const double* entry = rows_.data() + starts_[unknown] + kLeading;
      for (const int later : tree_.separator(unknown)) path_[later] -= *entry++ * value;
    }
  }

  std::vector<int> order_, rank_;
  EliminationTree tree_;
  std::vector<std::size_t> starts_;
  std::size_t cells_ = 0;
  std::vector<double> rows_, pending_, path_;
  int first_ = -1;  ///< Of the unknowns of the equation being set, the first to be eliminated.
  double log_integral_ = 0;
};

}  // namespace bnfastcore::detail
