// Noise that need not be normal: a mixture of normal distributions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/row_vector.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

struct Noise {
  /// Of a mixture of three, beyond the mean and the variance, less those that trade against others.
  static constexpr double kParameters = 4;

  std::vector<double> shares{1}, means{0}, sds{1};

  double log_density(double value) const {
    const auto log_part = [&](std::size_t part) {
      const double z = (value - means[part]) / sds[part];
      return -z * z / 2;
    };
    double largest = log_part(0);
    for (std::size_t part = 1; part < sds.size(); ++part)
      largest = std::max(largest, log_part(part));
    double sum = 0;
    for (std::size_t part = 0; part < sds.size(); ++part)
      sum += shares[part] / sds[part] * std::exp(log_part(part) - largest);
    return largest + std::log(sum) - kLogTwoPi / 2;
  }

  double draw(Random& random) const {
    const int part =
        random.weighted(static_cast<int>(sds.size()), 1, [&](int at) { return shares[at]; });
    return means[part] + sds[part] * draw_normal(random);
  }
};

/// Fits three normal distributions to standardised residuals, by EM on their histogram, and returns
/// the gain in log-likelihood over one. It is 0, with no fit, if their skewness and kurtosis
/// promise less than `promise`. No part is narrower than `least_sd`.
inline double fit_noise(const RowVector& residuals, const RowVector& weights, double total,
                        double promise, double least_sd, Noise& noise) {
  constexpr double kBinsPerSd = 10;
  constexpr int kBins = 256;
  constexpr int kIterations = 30;
  constexpr double kNarrowest = 0.15;  // less would let a part fit a few rows, or one bin
  const RowVector squares = times(residuals, residuals);
  const RowVector weighted = times(squares, weights);
  const double skewness = dot(weighted, residuals) / total;
  const double excess = dot(weighted, squares) / total - 3;
  if (total * (skewness * skewness / 12 + excess * excess / 48) < promise) return 0;

  RowVector counts(kBins), centres(kBins);
  for (std::size_t row = 0; row < residuals.size(); ++row) {
    const auto bin = static_cast<int>(
        std::clamp<float>(residuals[row] * kBinsPerSd + kBins / 2.0F, 0, kBins - 1));
    counts[bin] += weights[row];
    centres[bin] += weights[row] * residuals[row];
  }
  std::size_t used = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    const float count = std::exchange(counts[bin], 0);
    const float sum = std::exchange(centres[bin], 0);
    if (!(count > 0)) continue;
    counts[used] = count;
    centres[used++] = sum / count;
  }
  counts.resize(padded_rows(used));
  centres.resize(counts.size());
  const RowVector centres_squared = times(centres, centres);

  noise = {{1 / 3.0, 1 / 3.0, 1 / 3.0}, {-0.8, 0, 0.8}, {1, 0.4, 1}};
  if (excess < 0) noise.sds.assign(3, 0.5);
  std::vector<RowVector> parts(3);
  for (int iteration = 0;; ++iteration) {
    RowVector density(counts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const auto mean = static_cast<float>(noise.means[part]);
      const auto factor = static_cast<float>(-0.5 / (noise.sds[part] * noise.sds[part]));
      const auto height = static_cast<float>(std::log(noise.shares[part] / noise.sds[part]));
      parts[part] = centres;
      update(parts[part], centres,
             [=](auto& x, const auto& y) { x = height + factor * (y - mean) * (y - mean); });
      parts[part] = exponentials(std::move(parts[part]));
      add_scaled(density, 1, parts[part]);
    }
    if (iteration == kIterations)
      return dot(counts, logarithms(density)) + dot(counts, centres_squared) / 2;
    double all = 0;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const RowVector own = over(std::move(parts[part]), density);
      const RowVector counted = times(own, counts);
      const double count = dot(own, counts) + 1e-9;
      const double mean = noise.means[part] = dot(counted, centres) / count;
      const double variance = dot(counted, centres_squared) / count - mean * mean;
      noise.sds[part] = std::max({std::sqrt(std::max(variance, 0.0)), kNarrowest, least_sd});
      all += noise.shares[part] = count;
    }
    for (double& share : noise.shares) share /= all;
  }
}

}  // namespace bnfastcore::detail
