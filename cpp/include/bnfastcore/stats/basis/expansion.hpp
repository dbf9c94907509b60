// A table's columns as their bases, and the moments of those: the Gram matrix.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/basis.hpp"
#include "bnfastcore/stats/basis/row_matrix.hpp"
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
  RowMatrix rows(const std::vector<BasisCurve>& features) const {
    RowMatrix matrix;
    matrix.reserve(features.size());
    for (const BasisCurve feature : features) matrix.push_back(&rows(feature));
    return matrix;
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
    const RowMatrix all = rows(features);
    constexpr std::size_t kPerTask = 12;
    parallel_for((all.size() + kPerTask - 1) / kPerTask, threads, [&](std::size_t task, int) {
      if (budget.interrupted()) return;
      for_each_product(
          all, weights_, task * kPerTask, std::min((task + 1) * kPerTask, all.size()),
          [&](auto a, auto b, double product) { gram[a][b] = gram[b][a] = mean_of(product); });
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
    if (built()) {
      for (std::size_t a = 0; a < size; ++a) {
        const RowVector& known = moments(features[a]);
        for (std::size_t b = 0; b < size; ++b) matrix[a * size + b] = known[place(features[b])];
      }
      return matrix;
    }
    // In the order of their places, so that the same one of each two takes the weights.
    std::vector<int> order = indices(size);
    sort_stably(order, [&](int a, int b) {
      return std::pair(features[a].variable, features[a].curve) <
             std::pair(features[b].variable, features[b].curve);
    });
    RowMatrix sorted;
    for (const int index : order) sorted.push_back(&rows(features[index]));
    for_each_product(sorted, weights_, 0, size, [&](auto a, auto b, double product) {
      matrix[order[a] * size + order[b]] = matrix[order[b] * size + order[a]] = mean_of(product);
    });
    return matrix;
  }

 private:
  struct Slot {
    std::mutex making;
    std::optional<Basis> basis;
    std::size_t first = 0;
  };

  float mean_of(double sum) const { return static_cast<float>(sum / data_.sample_size()); }

  Dataset data_;
  int most_curves_;
  bool with_local_curves_;
  RowVector weights_;
  mutable std::vector<Slot> slots_;
  std::vector<RowVector> gram_;
};

}  // namespace bnfastcore::detail
