// Minimising a smooth function by limited-memory BFGS (Nocedal 1980).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <numeric>
#include <utility>
#include <vector>

namespace bnfastcore::detail {

class Lbfgs {
 public:
  using Vector = std::vector<double>;

  /// `curvature` is a positive guess at the Hessian's diagonal.
  explicit Lbfgs(Vector curvature) : curvature_(std::move(curvature)) {}

  /// Starts at `point`, by default 0, and ends once a few steps in a row have each gained under
  /// `tolerance`, or once `goes_on(steps so far)` is false. `evaluate(point, gradient)` returns the
  /// value and fills in the gradient.
  template <class Evaluate, class GoesOn>
  Vector minimise(const Evaluate& evaluate, double tolerance, const GoesOn& goes_on,
                  Vector point = {}) {
    const std::size_t size = curvature_.size();
    point.resize(size);
    Vector gradient(size), next(size), next_gradient(size);
    double value = evaluate(point, gradient);
    for (int step = 0, idle = 0; idle < kIdleSteps && goes_on(step); ++step) {
      const Vector ascent = inverse_hessian_times(gradient);
      const double slope = dot(ascent, gradient);
      double length = 1;
      double next_value = 0;
      for (;; length *= kBacktracking) {
        if (!(length * slope > kShortestStep * tolerance)) return point;
        next = point;
        add(next, -length, ascent);
        next_value = evaluate(next, next_gradient);
        if (next_value <= value - kLeastDescent * length * slope) break;  // never true of NaN
      }
      idle = value - next_value < tolerance ? idle + 1 : 0;
      remember(difference(next, point), difference(next_gradient, gradient));
      point.swap(next);
      gradient.swap(next_gradient);
      value = next_value;
    }
    return point;
  }

 private:
  static constexpr std::size_t kMemory = 10;  // more saves steps, and makes each dearer
  static constexpr int kIdleSteps = 3;
  static constexpr double kLeastDescent = 1e-4;  // Armijo's condition
  static constexpr double kBacktracking = 0.3;
  static constexpr double kShortestStep = 1e-6;

  struct Secant {
    Vector step, change;  ///< Of the point, and of the gradient.
    double product;
  };

  static double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }
  static void add(Vector& sum, double factor, const Vector& term) {
    for (std::size_t index = 0; index < sum.size(); ++index) sum[index] += factor * term[index];
  }
  static Vector difference(Vector a, const Vector& b) {
    add(a, -1, b);
    return a;
  }

  /// A step along which the function is not convex would make the estimate indefinite.
  void remember(Vector step, Vector change) {
    const double product = dot(step, change);
    if (!(product > 0)) return;
    double norm = 0;
    for (std::size_t index = 0; index < change.size(); ++index)
      norm += change[index] * change[index] / curvature_[index];
    scale_ = product / norm;
    if (secants_.size() == kMemory) secants_.pop_back();
    secants_.push_front({std::move(step), std::move(change), product});
  }

  Vector inverse_hessian_times(Vector vector) const {
    Vector shares;
    for (const Secant& secant : secants_) {
      shares.push_back(dot(secant.step, vector) / secant.product);
      add(vector, -shares.back(), secant.change);
    }
    for (std::size_t index = 0; index < vector.size(); ++index)
      vector[index] *= scale_ / curvature_[index];
    for (std::size_t age = secants_.size(); age-- > 0;) {
      const Secant& secant = secants_[age];
      add(vector, shares[age] - dot(secant.change, vector) / secant.product, secant.step);
    }
    return vector;
  }

  Vector curvature_;
  double scale_ = 1;
  std::deque<Secant> secants_;  ///< The newest first.
};

}  // namespace bnfastcore::detail
