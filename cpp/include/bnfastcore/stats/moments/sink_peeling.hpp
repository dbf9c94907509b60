// Guesses a linear Gaussian network from its precision matrix, one sink at a time.
//
// The matrix's nonzero entries are the moral graph. Marginalising a sink removes the edges that
// only married its parents, whereas any other variable leaves new edges among its neighbours
// (Squires, Amaniampong and Uhler 2020). Here an edge counts for what omitting it would lose, up to
// the penalty on an arc, so that no test has to decide whether it is there.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/stats/moments/correlations.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

class SinkPeeling {
 public:
  /// Of inverting the matrix, and about as much again for each graph.
  static double work(double variables) { return variables * variables * (40 + variables / 8); }

  /// The correlations must be built, from more observations than variables.
  SinkPeeling(const Correlations& correlations, double observations, double arc_penalty)
      : size_(correlations.size()),
        stride_(round_up(size_, Correlations::kPadding)),
        observations_(observations),
        arc_penalty_(arc_penalty),
        precision_(correlations.row(0), correlations.row(0) + size_ * stride_) {}

  /// By Gauss and Jordan's method. Returns whether it finished.
  bool invert(const Budget& budget) {
    for (std::size_t k = 0; k < size_; ++k) precision_[k * stride_ + k] += kRidge;
    for (std::size_t k = 0; k < size_; ++k) {
      if (k % kStepsPerCheck == 0 && budget.interrupted()) return false;
      double* const row = &precision_[k * stride_];
      const double inverse = 1 / row[k];
      row[k] = 1;
      for (std::size_t j = 0; j < size_; ++j) row[j] *= inverse;
      vectorised([&] {
        for (std::size_t i = 0; i < size_; ++i) {
          double* const other = &precision_[i * stride_];
          if (i != k) subtract(other, std::exchange(other[k], 0), row, size_);
        }
      });
    }
    return true;
  }

  /// `foresight` weighs the edges that a sink leaves among the rest against its own arcs.
  std::optional<Adjacency> peel(double foresight, const Budget& budget) {
    matrix_ = precision_;
    variables_ = indices(size_);
    losses_.assign(size_, -kInfinity);
    Adjacency parents(size_);
    while (variables_.size() > 1) {
      if (variables_.size() % kStepsPerCheck == 0 && budget.interrupted()) return std::nullopt;
      const std::size_t sink = best_sink(foresight);
      find_neighbours(sink);
      sort_stably(neighbours_,
                  [](const auto& a, const auto& b) { return a.evidence > b.evidence; });
      for (const Neighbour& neighbour : neighbours_) {
        if (neighbour.evidence > 1)
          parents[variables_[sink]].push_back(variables_[neighbour.place]);
        losses_[neighbour.place] = -kInfinity;
      }
      marginalise(sink);
    }
    return parents;
  }

 private:
  /// Keeps the inverse finite where variables are collinear.
  static constexpr double kRidge = 1e-9;
  /// Weaker evidence for an edge is taken as none. Less finds weak arcs, and lengthens every list.
  static constexpr double kLeastEvidence = 0.3;
  /// A loss that is out of date is looked at again after so many sinks, even far from all of them.
  static constexpr std::size_t kPatience = 8;
  static constexpr std::size_t kStepsPerCheck = 16;

  struct Neighbour {
    std::size_t place;
    double evidence;       ///< What omitting the edge loses, in penalties.
    double inverse;        ///< Of its diagonal entry,
    double inverse_after;  ///< and of that entry once the sink has gone.
  };

  struct alignas(sizeof(FourDoubles)) FourNeighbours {
    std::size_t place[4];
    FourDoubles with_sink, inverse, inverse_after;
  };

  static void subtract(double* row, double multiple, const double* other, std::size_t count) {
    for (std::size_t j = 0; j < count; j += 4) {
      FourDoubles left;
      FourDoubles right;
      load(left, row + j);
      load(right, other + j);
      store(row + j, left - multiple * right);
    }
  }

  /// Turns evidence into a share of an edge, above that of the least evidence.
  template <class Number>
  BNFASTCORE_DETAIL_INLINE static void to_edges(Number& evidence) {
    const Number least = Number{} + kLeastEvidence;
    const Number whole = Number{} + 1;
    evidence = evidence < whole ? evidence : whole;
    evidence = (evidence > least ? evidence : least) - least;
  }

  double* row(std::size_t place) { return &matrix_[place * stride_]; }
  /// The evidence from a squared partial correlation of 1.
  double scale() const {
    return (observations_ - static_cast<double>(variables_.size())) / (2 * arc_penalty_);
  }

  void find_neighbours(std::size_t sink) {
    const double* const own = row(sink);
    const double factor = scale() / own[sink];
    // Which places are neighbours cannot be predicted, so they are listed without a branch.
    places_.resize(variables_.size() + 1);
    std::size_t count = 0;
    for (std::size_t place = 0; place < variables_.size(); ++place) {
      places_[count] = place;
      count += own[place] * own[place] * factor > kLeastEvidence * diagonal_[place] ? 1 : 0;
    }
    neighbours_.clear();
    for (const std::size_t place : Span(places_.data(), count)) {
      if (place == sink) continue;
      const double square = own[place] * own[place];
      const double inverse = 1 / diagonal_[place];
      neighbours_.push_back(
          {place, square * factor * inverse, inverse, 1 / (diagonal_[place] - square / own[sink])});
    }
  }

  double loss(std::size_t sink, double foresight) {
    find_neighbours(sink);
    const double* const own = row(sink);
    const double factor = scale();
    double arcs = 0;
    FourDoubles more_edges{};
    // Each neighbour meets those before it. Places that are not yet taken give no evidence.
    earlier_.assign(neighbours_.size() / 4 + 1, FourNeighbours{});
    vectorised([&] {
      for (std::size_t index = 0; index < neighbours_.size(); ++index) {
        Neighbour next = neighbours_[index];
        const double* const entries = row(next.place);
        const double multiple = own[next.place] / own[sink];
        for (std::size_t first = 0; first < index; first += 4) {
          const FourNeighbours& four = earlier_[first / 4];
          FourDoubles before{entries[four.place[0]], entries[four.place[1]], entries[four.place[2]],
                             entries[four.place[3]]};
          FourDoubles after = before - multiple * four.with_sink;
          before *= before * four.inverse * (next.inverse * factor);
          after *= after * four.inverse_after * (next.inverse_after * factor);
          to_edges(before);
          to_edges(after);
          more_edges += after - before;
        }
        FourNeighbours& last = earlier_[index / 4];
        last.place[index % 4] = next.place;
        last.with_sink[index % 4] = own[next.place];
        last.inverse[index % 4] = next.inverse;
        last.inverse_after[index % 4] = next.inverse_after;
        to_edges(next.evidence);
        arcs += next.evidence;
      }
    });
    return arcs + foresight * (more_edges[0] + more_edges[1] + (more_edges[2] + more_edges[3]));
  }

  /// Most losses hardly change from step to step, so only those that lead are brought up to date.
  std::size_t best_sink(double foresight) {
    const std::size_t count = variables_.size();
    diagonal_.resize(count);
    for (std::size_t place = 0; place < count; ++place) diagonal_[place] = row(place)[place];
    std::vector<bool> fresh(count);
    const auto refresh = [&](std::size_t place) {
      losses_[place] = loss(place, foresight);
      fresh[place] = true;
    };
    for (std::size_t place = 0; place < count; ++place) {
      if (losses_[place] == -kInfinity || (variables_[place] + count) % kPatience == 0)
        refresh(place);
    }
    while (true) {
      const std::size_t best = std::min_element(losses_.begin(), losses_.end()) - losses_.begin();
      if (fresh[best]) return best;
      refresh(best);
    }
  }

  /// The last variable takes the sink's place.
  void marginalise(std::size_t sink) {
    const std::size_t last = variables_.size() - 1;
    const double* const own = row(sink);
    vectorised([&] {
      for (std::size_t place = 0; place <= last; ++place) {
        if (place == sink) continue;
        subtract(row(place), own[place] / own[sink], own, last + 1);
        row(place)[sink] = std::exchange(row(place)[last], 0);
      }
    });
    if (sink != last) std::copy_n(row(last), last + 1, row(sink));
    variables_[sink] = variables_[last];
    losses_[sink] = losses_[last];
    variables_.pop_back();
    losses_.pop_back();
  }

  std::size_t size_;
  std::size_t stride_;
  double observations_;
  double arc_penalty_;
  AlignedVector<double> precision_;
  /// The variables that remain, with their precision matrix. All below is indexed by place in it.
  std::vector<int> variables_;
  AlignedVector<double> matrix_;
  std::vector<double> diagonal_;
  std::vector<double> losses_;  ///< From being the next sink. Minus infinity where it is unknown.
  std::vector<std::size_t> places_;
  std::vector<Neighbour> neighbours_;
  std::vector<FourNeighbours> earlier_;
};

}  // namespace bnfastcore::detail
