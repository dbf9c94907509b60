// A table's columns as their bases, and the moments of those: the Gram matrix.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/basis.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// One curve of one variable's basis.
struct BasisCurve {
  int variable;
  int curve;
};

/// A variable's basis is made when it is first asked for. Threads may share one.
class Expansion {
 public:
  /// A number has so many curves, and fewer in a table so wide that their moments would not fit.
  static constexpr int kMostCurves = 9;
  static constexpr int kMostFeatures = 10'000;

  explicit Expansion(const Dataset& data, int most_curves = kMostCurves,
                     bool with_local_curves = false)
      : data_(data),
        most_curves_(most_curves),
        with_local_curves_(with_local_curves),
        weights_(padded_rows(data.rows())),
        slots_(data.variables()) {
    // A row that counts for next to nothing must not place a knot.
    constexpr double kLightest = 1e-6;
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (const double weight = weight_of(data, row); weight > kLightest)
        weights_[row] = static_cast<float>(weight);
    }
  }

  const Dataset& data() const { return data_; }
  const RowVector& weights() const { return weights_; }

  const Basis& operator[](int variable) const {
    Slot& slot = slots_[variable];
    if (built()) return *slot.basis;
    const std::lock_guard<std::mutex> lock(slot.making);
    if (!slot.basis)
      slot.basis.emplace(column_of(data_, variable), weights_, most_curves_, with_local_curves_);
    return *slot.basis;
  }
  const RowVector& rows(BasisCurve feature) const {
    return (*this)[feature.variable].rows[feature.curve];
  }

  /// Works out all moments, unless the budget interrupts or they are too many.
  void build(int threads, const Budget& budget) {
    parallel_for(slots_.size(), threads, [&](int variable, int /*worker*/) {
      if (!budget.interrupted()) (*this)[variable];
    });
    if (budget.interrupted()) return;
    std::vector<BasisCurve> features;
    for (int variable = 0; variable < data_.variables(); ++variable) {
      slots_[variable].first = features.size();
      for (int curve = 0; curve < (*this)[variable].size(); ++curve)
        features.push_back({variable, curve});
    }
    if (features.size() > 2 * kMostFeatures) return;
    std::vector<RowVector> gram(features.size(), RowVector(padded_rows(features.size())));
    // A few features stay in the processor's cache, while all the earlier ones pass by.
    constexpr std::size_t kAtOnce = 8;
    parallel_for((features.size() + kAtOnce - 1) / kAtOnce, threads, [&](std::size_t part, int) {
      if (budget.interrupted()) return;
      const std::size_t first = part * kAtOnce;
      const std::size_t end = std::min(first + kAtOnce, features.size());
      std::vector<RowVector> weighted;
      for (std::size_t a = first; a < end; ++a)
        weighted.push_back(times(rows(features[a]), weights_));
      for (std::size_t b = 0; b < end; ++b) {
        const RowVector& earlier = slots_[features[b].variable].basis->rows[features[b].curve];
        for (std::size_t a = std::max(b, first); a < end; ++a)
          gram[a][b] = gram[b][a] = mean_of(weighted[a - first], earlier);
      }
    });
    if (!budget.interrupted()) gram_ = std::move(gram);
  }

  bool built() const { return !gram_.empty(); }
  /// Once built: a feature's place, and its moments with all features by their places.
  std::size_t place(BasisCurve feature) const {
    return slots_[feature.variable].first + feature.curve;
  }
  const RowVector& moments(BasisCurve feature) const { return gram_[place(feature)]; }

  /// The features' mean products, row after row. They are the same whether or not it is built.
  std::vector<double> moments(const std::vector<BasisCurve>& features) const {
    const std::size_t size = features.size();
    std::vector<double> matrix(size * size);
    for (std::size_t a = 0; a < size; ++a) {
      const BasisCurve own = features[a];
      if (built()) {
        const RowVector& known = moments(own);
        for (std::size_t b = 0; b < size; ++b) matrix[a * size + b] = known[place(features[b])];
        continue;
      }
      const RowVector weighted = times(rows(own), weights_);
      for (std::size_t b = 0; b < size; ++b) {
        const BasisCurve other = features[b];
        if (std::pair(other.variable, other.curve) <= std::pair(own.variable, own.curve))
          matrix[a * size + b] = matrix[b * size + a] = mean_of(weighted, rows(other));
      }
    }
    return matrix;
  }

 private:
  struct Slot {
    std::mutex making;
    std::optional<Basis> basis;
    std::size_t first = 0;
  };

  float mean_of(const RowVector& weighted, const RowVector& other) const {
    return static_cast<float>(dot(weighted, other) / data_.sample_size());
  }

  Dataset data_;
  int most_curves_;
  bool with_local_curves_;
  RowVector weights_;
  mutable std::vector<Slot> slots_;
  std::vector<RowVector> gram_;
};

}  // namespace bnfastcore::detail
