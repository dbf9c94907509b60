// P(x | u, class) ∝ pooled(x | u) · exp(main[x, class] + interaction[u, x, class]).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/local/cpt.hpp"
#include "bnfastcore/model/conditional/tilt.hpp"

namespace bnfastcore::detail {

/// The class may be a parent, or the child itself, which then has no x.
class CptTilt final : public Tilt {
 public:
  CptTilt(const Dataset& data, const Layout& layout, int target, const std::vector<double>& pooled)
      : configurations_(data, layout, target),
        is_class_(layout.child == target),
        classes_(configurations_.classes),
        states_(is_class_ ? 1 : layout.domain.states),
        main_scale_(is_class_ ? EffectScales::kClass : 1),
        cell_of_row_(std::move(configurations_.of_row)),
        pooled_logs_(configurations_.count * states_ * classes_),
        logs_(pooled_logs_.size()),
        probabilities_(pooled_logs_.size()) {
    for (std::size_t entry = 0; entry < logs_.size(); ++entry)
      pooled_logs_[entry] = std::log(pooled[is_class_ ? entry : entry / classes_]);
    const Column& column = column_of(data, layout.child);
    for (std::size_t row = 0; !is_class_ && row < data.rows(); ++row)
      cell_of_row_[row] = cell_of_row_[row] * states_ + column[row];
  }

  std::vector<double> sums_of_squares(const std::vector<double>& weights) const override {
    std::vector<double> counts(logs_.size());
    for (std::size_t row = 0; row < weights.size(); ++row) {
      for (std::size_t label = 0; label < classes_; ++label)
        counts[cell_of_row_[row] * classes_ + label] += weights[row];
    }
    std::vector<double> sums(mains() + interactions());
    spread(counts, main_scale_ * main_scale_,
           EffectScales::kInteraction * EffectScales::kInteraction, sums.data());
    return sums;
  }

  void set(const double* parameters) override {
    for (std::size_t first = 0; first < logs_.size(); first += mains()) {
      for (std::size_t main = 0; main < mains(); ++main)
        logs_[first + main] = pooled_logs_[first + main] + main_scale_ * parameters[main];
    }
    for (std::size_t entry = 0; entry < interactions(); ++entry)
      logs_[entry] += EffectScales::kInteraction * parameters[mains() + entry];
    for_each_distribution([&](std::size_t first, std::size_t end, std::size_t step) {
      double largest = logs_[first];
      for (std::size_t at = first; at < end; at += step) largest = std::max(largest, logs_[at]);
      double sum = 0;
      for (std::size_t at = first; at < end; at += step)
        sum += probabilities_[at] = std::exp(logs_[at] - largest);
      const double normaliser = largest + std::log(sum);
      for (std::size_t at = first; at < end; at += step) {
        logs_[at] -= normaliser;
        probabilities_[at] /= sum;
      }
    });
  }

  void add_logs(std::size_t first_row, std::size_t end_row, double* logs) const override {
    for (std::size_t row = first_row; row < end_row; ++row) {
      const double* const own = &logs_[cell_of_row_[row] * classes_];
      for (std::size_t label = 0; label < classes_; ++label)
        logs[row * classes_ + label] += own[label];
    }
  }

  void add_gradient(const double* factors, double* gradient) const override {
    std::vector<double> sums(logs_.size());
    for (const std::size_t cell : cell_of_row_) {
      for (std::size_t label = 0; label < classes_; ++label)
        sums[cell * classes_ + label] += *factors++;
    }
    for_each_distribution([&](std::size_t first, std::size_t end, std::size_t step) {
      double total = 0;
      for (std::size_t at = first; at < end; at += step) total += sums[at];
      for (std::size_t at = first; at < end; at += step) sums[at] -= total * probabilities_[at];
    });
    spread(sums, main_scale_, EffectScales::kInteraction, gradient);
  }

  AnyDistribution distribution() const override {
    if (is_class_) return Cpt{static_cast<int>(classes_), probabilities_};
    Cpt cpt{static_cast<int>(states_), std::vector<double>(logs_.size())};
    for (std::size_t entry = 0; entry < logs_.size(); ++entry) {
      const std::size_t row = configurations_.with_class(entry / mains(), entry % classes_);
      cpt.table[row * states_ + entry / classes_ % states_] = probabilities_[entry];
    }
    return cpt;
  }

 private:
  std::size_t mains() const { return states_ * classes_; }
  std::size_t interactions() const { return configurations_.count > 1 ? logs_.size() : 0; }

  /// Calls `visit(first, end, step)` for each run of entries whose probabilities sum to 1.
  template <class Visit>
  void for_each_distribution(const Visit& visit) const {
    const std::size_t step = is_class_ ? 1 : classes_;
    for (std::size_t first = 0; first < logs_.size(); first += mains()) {
      for (std::size_t offset = 0; offset < step; ++offset)
        visit(first + offset, first + mains(), step);
    }
  }

  /// Adds each entry's value to the parameters that move that entry.
  void spread(const std::vector<double>& by_entry, double to_main, double to_interaction,
              double* by_parameter) const {
    for (std::size_t first = 0; first < logs_.size(); first += mains()) {
      for (std::size_t main = 0; main < mains(); ++main)
        by_parameter[main] += to_main * by_entry[first + main];
    }
    for (std::size_t entry = 0; entry < interactions(); ++entry)
      by_parameter[mains() + entry] += to_interaction * by_entry[entry];
  }

  PooledConfigurations configurations_;
  bool is_class_;
  std::size_t classes_, states_;
  double main_scale_;
  std::vector<std::uint32_t> cell_of_row_;
  std::vector<double> pooled_logs_, logs_, probabilities_;  ///< [u][x][class]
};

}  // namespace bnfastcore::detail
