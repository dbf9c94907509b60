// Linear or logistic regression in which each block of terms has its own ridge penalty. The
// penalties are those of greatest marginal likelihood, by MacKay's (1992) fixed point.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/function_ref.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The block of the terms that are not shrunk.
inline constexpr int kFreeBlock = 0;

class Ridge {
 public:
  using WriteTerms = FunctionRef<void(std::size_t row, double* terms)>;

  struct Problem {
    Span<double> response;  ///< 0 or 1, or else on a scale of about 1.
    Span<double> weights;   ///< They add up to the sample size. A row of weight 0 is not read.
    Span<int> blocks;       ///< By term.
    bool logistic = false;
    double free_penalty = 0;  ///< Keeps the coefficients finite where a term separates the rows.
  };

  /// No matrix of all rows' terms is kept, so each pass asks for them again.
  Ridge(const Problem& problem, WriteTerms write, const Cancellation& cancellation)
      : size_(problem.blocks.size()),
        logistic_(problem.logistic),
        total_(std::accumulate(problem.weights.begin(), problem.weights.end(), 0.0)),
        least_penalty_(std::max(problem.free_penalty, kLeastPenalty * total_)),
        coefficients_(size_),
        penalties_(size_) {
    for (std::size_t term = 0; term < size_; ++term)
      penalties_[term] = problem.blocks[term] == kFreeBlock ? least_penalty_ : kFirstPenalty;
    std::vector<double> start = coefficients_;
    double start_deviance = std::numeric_limits<double>::infinity();
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const Moments moments = moments_of(problem, write, cancellation);
      if (moments.deviance + penalty_of(coefficients_) > start_deviance + penalty_of(start) + 1) {
        for (std::size_t term = 0; term < size_; ++term)  // Newton's step went too far
          coefficients_[term] = (coefficients_[term] + start[term]) / 2;
        continue;
      }
      start = coefficients_;
      start_deviance = moments.deviance;
      const int rounds = !logistic_ ? kRoundsInAll : pass < kTuningPasses ? kRoundsOfPass : 0;
      double gain = solve(moments, start, cancellation);
      for (int round = 0; round < rounds && tune(problem.blocks); ++round)
        gain = solve(moments, start, cancellation);
      if (!logistic_ || gain < kSmallGain) break;
    }
  }

  double mean(const double* terms) const {
    const double sum = std::inner_product(terms, terms + size_, coefficients_.begin(), 0.0);
    return logistic_ ? 1 / (1 + std::exp(-sum)) : sum;
  }

  /// How fast the mean rises with the sum of the terms.
  double slope(double mean) const { return logistic_ ? mean * (1 - mean) : 1; }
  /// The residual variance of a linear regression, and 1 for a logistic one.
  double dispersion() const { return dispersion_; }
  const std::vector<double>& penalties() const { return penalties_; }

  /// The inverse of the penalised information, times a vector.
  std::vector<double> solved(const std::vector<double>& vector) const {
    std::vector<double> result(size_);
    const std::vector<double> half = half_solved(vector);
    for (std::size_t row = 0; row < size_; ++row) {
      const double* const own = &root_[row * size_];
      result[row] = std::inner_product(own + row, own + size_, &half[row], 0.0);
    }
    return result;
  }

  /// The product of a vector with `solved(vector)`.
  double quadratic(const std::vector<double>& vector) const {
    const std::vector<double> half = half_solved(vector);
    return std::inner_product(half.begin(), half.end(), half.begin(), 0.0);
  }

 private:
  /// Of the sample size. It lets terms repeat each other, and shrinks nothing else visibly.
  static constexpr double kLeastPenalty = 1e-9;
  static constexpr double kFirstPenalty = 10;
  static constexpr double kGreatestPenalty = 1e12;
  /// A term that separates the rows gains about one unit of log odds in each pass.
  static constexpr int kMostPasses = 40;
  static constexpr int kTuningPasses = 6, kRoundsOfPass = 4, kRoundsInAll = 24;
  /// In deviance. The step that gains so little is still taken.
  static constexpr double kSmallGain = 0.02;
  /// Rows are added to the information so many at a time, which saves most of its reads and writes.
  static constexpr std::size_t kBatch = 4;

  struct Moments {
    std::vector<double> information;  ///< Its lower triangle.
    std::vector<double> gradient;
    double deviance = 0;
  };

  Moments moments_of(const Problem& problem, WriteTerms write,
                     const Cancellation& cancellation) const {
    Moments moments{std::vector<double>(triangle(size_)), std::vector<double>(size_)};
    std::vector<double> batch(kBatch * size_);
    std::size_t held = 0;
    for (std::size_t row = 0; row < problem.weights.size(); ++row) {
      const double weight = problem.weights[row];
      if (weight == 0) continue;
      double* const terms = &batch[held * size_];
      write(row, terms);
      const double fitted = mean(terms);
      const double residual = problem.response[row] - fitted;
      moments.deviance += weight * (logistic_ ? -2 * std::log1p(-std::abs(residual) * (1 - 1e-15))
                                              : residual * residual);
      const double root = std::sqrt(weight * slope(fitted));
      for (std::size_t term = 0; term < size_; ++term) {
        moments.gradient[term] += weight * residual * terms[term];
        terms[term] *= root;
      }
      cancellation.tick(triangle(size_));
      if (++held < kBatch) continue;
      add_products(batch, moments.information);
      held = 0;
    }
    std::fill(batch.begin() + static_cast<std::ptrdiff_t>(held * size_), batch.end(), 0);
    add_products(batch, moments.information);
    return moments;
  }

  void add_products(const std::vector<double>& batch, std::vector<double>& sums) const {
    const double *a = batch.data(), *b = a + size_, *c = b + size_, *d = c + size_;
    for (std::size_t i = 0; i < size_; ++i) {
      double* const row = &sums[triangle(i)];
      const double ai = a[i], bi = b[i], ci = c[i], di = d[i];
      for (std::size_t j = 0; j <= i; ++j) row[j] += ai * a[j] + bi * b[j] + ci * c[j] + di * d[j];
    }
  }

  double penalty_of(const std::vector<double>& coefficients) const {
    double sum = 0;
    for (std::size_t term = 0; term < size_; ++term)
      sum += penalties_[term] * coefficients[term] * coefficients[term];
    return sum;
  }

  /// Takes Newton's step from where the moments were summed, and returns its gain in deviance.
  double solve(const Moments& moments, const std::vector<double>& start,
               const Cancellation& cancellation) {
    std::vector<double> factor = moments.information;
    std::vector<double> gradient = moments.gradient;
    root_.assign(size_ * size_, 0);
    for (std::size_t term = 0; term < size_; ++term) {
      cancellation.tick(2 * triangle(term));
      gradient[term] -= penalties_[term] * start[term];
      double* const row = &factor[triangle(term)];
      row[term] += penalties_[term];
      eliminate(factor.data(), term, row);
      if (row[term] == 0) continue;
      std::vector<double> on_earlier(row, row + term);
      back_substitute(factor.data(), term, on_earlier.data());
      on_earlier.push_back(-1);
      const double scale = -1 / std::sqrt(row[term]);
      for (std::size_t other = 0; other <= term; ++other)
        root_[other * size_ + term] = scale * on_earlier[other];
    }
    const std::vector<double> step = solved(gradient);
    for (std::size_t term = 0; term < size_; ++term) coefficients_[term] = start[term] + step[term];
    const double gain = std::inner_product(step.begin(), step.end(), gradient.begin(), 0.0);
    if (!logistic_) {
      double degrees = total_;
      for (std::size_t term = 0; term < size_; ++term) degrees -= degrees_of(term);
      const double squares = moments.deviance - gain - penalty_of(coefficients_);
      dispersion_ = std::max(kRoundingResidual, squares / std::max(1.0, degrees));
    }
    return gain;
  }

  /// The share of a coefficient that the rows decide, and not its penalty.
  double degrees_of(std::size_t term) const {
    const double* const own = &root_[term * size_];
    return 1 - penalties_[term] * std::inner_product(own + term, own + size_, own + term, 0.0);
  }

  /// Returns whether any block that still matters has changed.
  bool tune(Span<int> blocks) {
    const int last = *std::max_element(blocks.begin(), blocks.end());
    std::vector<double> degrees(last + 1), squares(last + 1), sizes(last + 1);
    for (std::size_t term = 0; term < size_; ++term) {
      ++sizes[blocks[term]];
      degrees[blocks[term]] += degrees_of(term);
      squares[blocks[term]] += coefficients_[term] * coefficients_[term];
    }
    bool changed = false;
    for (std::size_t term = 0; term < size_; ++term) {
      const int block = blocks[term];
      if (block == kFreeBlock || !(squares[block] > 0 && degrees[block] > 0)) continue;
      // One coefficient tells little of its own variance, so it must be 2.4 errors from 0 to stay.
      const double asked = degrees[block] + (sizes[block] == 1 ? 1 : 0);
      const double penalty =
          std::clamp(dispersion_ * asked / squares[block], least_penalty_, kGreatestPenalty);
      changed = changed || degrees[block] * std::abs(std::log(penalty / penalties_[term])) > 0.1;
      penalties_[term] = penalty;
    }
    return changed;
  }

  std::vector<double> half_solved(const std::vector<double>& vector) const {
    std::vector<double> half(size_);
    for (std::size_t row = 0; row < size_; ++row) {
      const double* const own = &root_[row * size_];
      const double factor = vector[row];
      for (std::size_t column = row; column < size_; ++column) half[column] += factor * own[column];
    }
    return half;
  }

  std::size_t size_;
  bool logistic_;
  double total_, least_penalty_, dispersion_ = 1;
  std::vector<double> coefficients_, penalties_;
  /// Upper triangular, row-major; R R' is the inverse of the penalised information.
  std::vector<double> root_;
};

}  // namespace bnfastcore::detail
