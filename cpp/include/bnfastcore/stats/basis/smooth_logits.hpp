// A category's regression on all its parents' curves, none of which is dropped: each group of them
// is shrunk by a prior whose strength maximises the marginal likelihood (MacKay 1992).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/logits.hpp"

namespace bnfastcore::detail {

class SmoothLogits {
 public:
  /// Gives the regression its terms.
  SmoothLogits(Logits& logits, const Expansion& table, const Design& design)
      : logits_(logits),
        tolerance_(std::max(kTolerance, kTolerancePerRow * table.data().sample_size())) {
    logits.features = design.features;
    std::vector<BasisCurve> lines;
    for (std::size_t parent = 0; parent < design.parents(); ++parent) {
      for (std::size_t index = design.starts[parent]; index < design.starts[parent + 1]; ++index) {
        const BasisCurve feature = design.features[index];
        const Basis& basis = table[feature.variable];
        const bool is_nominal =
            basis.grid.states > 0 && column_of(table.data(), feature.variable).levels().empty();
        const int wave =
            is_nominal ? 0
                       : feature.curve - basis.scored - static_cast<int>(basis.grid.masses.size());
        const Sort sort = feature.curve >= basis.smooth ? kLocal : wave > 0 ? kWave : kLine;
        terms_.push_back(
            {sort, parent * kSorts + sort, sort == kWave ? std::pow((wave + 0.5) / 1.5, 2) : 1});
        if (feature.curve == basis.scored) lines.push_back(feature);
      }
    }
    groups_ = (design.parents() + 1) * kSorts;
    // Products are of the lines of numbers, unless so few parents allow all.
    if (lines.size() > kMostInProducts)
      remove_where(lines, [&](BasisCurve line) { return table[line.variable].grid.states > 0; });
    const std::size_t pairs = lines.size() * (lines.size() - 1) / 2;
    if (!logits.takes_products() || lines.size() > kMostInProducts ||
        table.data().sample_size() < kRowsPerProduct * static_cast<double>(pairs) + kFewestRows)
      return;
    for (std::size_t a = 0; a < lines.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        logits.products.emplace_back(lines[b], lines[a]);
        terms_.push_back({kProduct, groups_ - 1, 1});
      }
    }
  }

  void fit(const Cancellation& cancellation) {
    // Each of many classes adds to a round's cost, and to what a round tells of the variances.
    const int rounds = logits_.predictors() > 3 ? 2 : 8;
    constexpr double kSettled = 100;  // in tolerances; less refines the priors for more rounds
    constexpr std::array<double, kSorts> kFirstPrecisions{4, 40, 200, 100};
    std::vector<double> precisions;
    precisions.reserve(terms_.size());
    for (const Term& term : terms_)
      precisions.push_back(term.roughness * kFirstPrecisions[term.sort]);
    std::vector<double> shares(terms_.size());
    for (int round = 0; round < rounds; ++round) {
      logits_.fit(precisions, 10 * tolerance_, cancellation);
      const std::vector<double> before = std::exchange(shares, logits_.determined(precisions));
      update(shares, precisions);
      // A fit gains about half a nat for each parameter that it sheds or takes on.
      double moved = 0;
      for (std::size_t index = 0; index < shares.size(); ++index)
        moved += std::abs(shares[index] - before[index]);
      if (moved < kSettled * tolerance_) break;
    }
    logits_.fit(precisions, tolerance_, cancellation);
  }

 private:
  /// A nominal parent's contrasts, and a point mass, count as lines.
  enum Sort : std::uint8_t { kLine, kWave, kLocal, kProduct, kSorts };
  /// In nats. A long table's fit need be no nearer for each row than a short one's.
  static constexpr double kTolerance = 0.005;
  static constexpr double kTolerancePerRow = 2e-6;
  static constexpr std::size_t kMostInProducts = 16;
  static constexpr double kRowsPerProduct = 20;
  static constexpr double kFewestRows = 200;

  struct Term {
    Sort sort;
    std::size_t group;  ///< A parent's terms of one sort, or all the products.
    double roughness;   ///< Its precision is so many times its group's.
  };

  struct Sums {
    double determined = 1e-3;
    double squares = 1e-6;
  };

  void update(const std::vector<double>& shares, std::vector<double>& precisions) const {
    // Each group's variance is drawn towards that of its sort, as if by so many coefficients.
    constexpr double kPooling = 1;
    const auto free = static_cast<double>(std::max<std::size_t>(1, logits_.predictors() - 1));
    std::vector<Sums> of_group(groups_), of_sort(kSorts);
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      const Term& term = terms_[index];
      for (Sums* const sums : {&of_group[term.group], &of_sort[term.sort]}) {
        sums->determined += shares[index] * free;
        for (std::size_t predictor = 0; predictor < logits_.predictors(); ++predictor)
          sums->squares += term.roughness * std::pow(logits_.coefficient(predictor, index), 2);
      }
    }
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      const Sums& own = of_group[terms_[index].group];
      const Sums& all = of_sort[terms_[index].sort];
      const double variance =
          (own.squares + kPooling * all.squares / all.determined) / (own.determined + kPooling);
      precisions[index] = terms_[index].roughness * std::max(1 / variance, Logits::kWeakPrecision);
    }
  }

  Logits& logits_;
  double tolerance_;
  std::vector<Term> terms_;
  std::size_t groups_;
};

}  // namespace bnfastcore::detail
