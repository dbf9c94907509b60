// Zero-half cuts (Caprara and Fischetti 1996): add up some inequalities, halve the sum, and round
// both sides down. All of that is in whole numbers, so a cut is valid exactly.
//
// It cuts off a point if the limits add up to an odd number, and the rows' slacks and the point's
// shares of the families with an odd coefficient add up to less than 1. Gaussian elimination modulo
// 2 looks for such sums (Koster, Zymolka and Kutschka 2009).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/family_table.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

class ZeroHalfSearch {
 public:
  ZeroHalfSearch(const FamilyTable& table, const std::vector<LpRow>& rows, const Point& point,
                 Random& random)
      : table_(table), point_(point), random_(random) {
    const Selection selection(table, point);
    for (int child = 0; child < table.variables(); ++child) {
      const int first = selection.first(child);
      const int end = selection.end(child);
      Term& equation = terms_.emplace_back(Term{nullptr, 1, 0, {}});
      for (int place = first; place < end; ++place) equation.at_point.emplace_back(place, 1);
      if (end - first > 1) divided_.emplace_back(first, end);
    }
    for (const LpRow& row : rows) {
      const int limit = row.inequality->limit;
      Term term{row.inequality.get(), limit, static_cast<double>(limit), {}};
      selection.read(*row.inequality, [&](int place, int coefficient) {
        term.at_point.emplace_back(place, coefficient);
        term.slack -= coefficient * point[place].value;
      });
      work_ += 10 * term.at_point.size();
      if (term.slack < kMostLost) terms_.push_back(std::move(term));
    }
  }

  /// Up to `most` broken inequalities, of which no two are nearly parallel.
  std::vector<Inequality> find(std::size_t most, const Budget& budget) {
    for (int done = 0; done < kEliminations; ++done) eliminate(budget);
    std::vector<Cut> chosen;
    std::vector<Inequality> cuts;
    for (Cut& cut : deepest()) {
      if (cuts.size() == most || budget.interrupted()) break;
      const auto parallel = [&](const Cut& other) {
        work_ += cut.direction.size();
        return std::inner_product(cut.direction.begin(), cut.direction.end(),
                                  other.direction.begin(), 0.0F) > kMostParallel;
      };
      if (any_of(chosen, parallel)) continue;
      if (std::optional<Inequality> inequality = halved(*cut.terms)) {
        chosen.push_back(std::move(cut));
        cuts.push_back(std::move(*inequality));
      }
    }
    budget.spend(work_);
    return cuts;
  }

 private:
  /// More of either find deeper cuts, and take longer than the LP solves that those save.
  static constexpr int kEliminations = 3;
  static constexpr std::size_t kMostMeasured = 150;
  /// A sum that loses 1 to slacks and to rounding only touches the point.
  static constexpr double kMostLost = 0.96;
  static constexpr float kMostParallel = 0.8F;  ///< A cosine.
  /// Larger coefficients make for a slow and inexact LP.
  static constexpr int kLargestCoefficient = 30;

  /// A child's equation or a row, as the point sees it.
  struct Term {
    const Inequality* row;  ///< Null for an equation, which has its child's number.
    int limit;
    double slack;
    std::vector<std::pair<int, int>> at_point;  ///< Places and coefficients.
  };
  using Bits = std::vector<Word>;

  /// Some terms, added up modulo 2.
  struct Sum {
    Bits terms;
    Bits odd;  ///< By place in the point.
    bool odd_limit;
    double slack;
    double added = 1;  ///< Terms, with those that have since cancelled.
  };

  struct Cut {
    const Bits* terms;
    double depth;                  ///< How far it is from the point.
    std::vector<float> direction;  ///< Among the families in `divided_`; of length 1.
  };

  static bool has(const Bits& bits, std::size_t index) {
    return (bits[index / kWordBits] & bit(index)) != 0;
  }
  static void add(Bits& to, const Bits& bits) {
    for (std::size_t word = 0; word < to.size(); ++word) to[word] ^= bits[word];
  }
  template <class Visit>
  static void for_each(const Bits& bits, const Visit& visit) {
    for (std::size_t word = 0; word < bits.size(); ++word)
      for_each_bit(bits[word], [&](std::size_t low) { visit(word * kWordBits + low); });
  }

  Sum sum_of(std::size_t number) const {
    const Term& term = terms_[number];
    Sum sum{Bits(words_for(terms_.size())), Bits(words_for(point_.size())), term.limit % 2 == 1,
            term.slack};
    sum.terms[number / kWordBits] = bit(number);
    for (const auto& [place, coefficient] : term.at_point) {
      if (coefficient % 2 == 1) sum.odd[place / kWordBits] |= bit(place);
    }
    return sum;
  }

  /// Makes the coefficients even, roughly those of the largest shares first.
  void eliminate(const Budget& budget) {
    std::vector<Sum> sums;
    sums.reserve(terms_.size());
    for (std::size_t number = 0; number < terms_.size(); ++number) sums.push_back(sum_of(number));
    std::vector<std::pair<double, int>> places;
    places.reserve(point_.size());
    for (const int place : indices(point_.size()))
      places.emplace_back(-point_[place].value * (1 + random_.unit() / 2), place);
    std::sort(places.begin(), places.end());
    for (const auto& [priority, place] : places) {
      if (budget.interrupted()) return;
      auto shortest = sums.end();
      for (auto sum = sums.begin(); sum != sums.end(); ++sum) {
        if (sum->slack < 1e-6 && has(sum->odd, place) &&
            (shortest == sums.end() || sum->added < shortest->added))
          shortest = sum;
      }
      work_ += 6 * sums.size();
      if (shortest == sums.end()) continue;
      std::swap(*shortest, sums.back());
      const Sum pivot = std::move(sums.back());
      sums.pop_back();
      for (Sum& sum : sums) {
        if (!has(sum.odd, place)) continue;
        add(sum.terms, pivot.terms);
        add(sum.odd, pivot.odd);
        sum.odd_limit = sum.odd_limit != pivot.odd_limit;
        sum.added += pivot.added;
        work_ += 60 + sum.terms.size();
        if (sum.odd_limit) note_if_broken(sum);
      }
    }
  }

  void note_if_broken(const Sum& sum) {
    double lost = sum.slack;
    for (std::size_t word = 0; word < sum.odd.size() && lost < kMostLost; ++word) {
      for_each_bit(sum.odd[word],
                   [&](std::size_t low) { lost += point_[word * kWordBits + low].value; });
    }
    if (lost >= kMostLost) return;
    excess_.emplace(sum.terms, (1 - lost) / 2);
    work_ += 300;
  }

  /// The deepest first. Sums of few terms tend to be deep, so only those are measured.
  std::vector<Cut> deepest() {
    std::vector<Cut> cuts;
    for (const auto& [terms, excess] : excess_) {
      int count = 0;
      for (const Word word : terms) count += popcount(word);
      cuts.push_back({&terms, excess / std::sqrt(count), {}});
    }
    const auto deeper = [](const Cut& a, const Cut& b) { return a.depth > b.depth; };
    sort_stably(cuts, deeper);
    cuts.resize(std::min(cuts.size(), kMostMeasured));
    for (Cut& cut : cuts) measure(cut);
    sort_stably(cuts, deeper);
    return cuts;
  }

  /// Works a cut out at the point's families alone, which is enough to judge it.
  void measure(Cut& cut) {
    std::vector<int> sums(point_.size());
    for_each(*cut.terms, [&](std::size_t number) {
      for (const auto& [place, coefficient] : terms_[number].at_point) sums[place] += coefficient;
      work_ += 10 + terms_[number].at_point.size();
    });
    for (int& sum : sums) sum /= 2;
    double square = 1e-6;
    for (const auto& [first, end] : divided_) {
      // What all of a child's families have in common does not move the point.
      const double mean = std::accumulate(&sums[first], sums.data() + end, 0.0) / (end - first);
      for (int place = first; place < end; ++place) {
        cut.direction.push_back(static_cast<float>(sums[place] - mean));
        square += cut.direction.back() * cut.direction.back();
      }
    }
    const double length = std::sqrt(square);
    for (float& part : cut.direction) part /= static_cast<float>(length);
    cut.depth = excess_.at(*cut.terms) / length;
    work_ += 10 * point_.size();
  }

  /// Nothing if a coefficient is too large.
  std::optional<Inequality> halved(const Bits& terms) {
    std::vector<int> sums(table_.size());
    std::vector<char> involved(table_.variables());
    int limit = 0;
    for_each(terms, [&](std::size_t number) {
      const Term& term = terms_[number];
      limit += term.limit;
      if (term.row == nullptr) return;
      term.row->add_to(sums, 1, table_);
      for (const int child : term.row->children) involved[child] = 1;
      work_ += term.row->coefficients.size() / 2;
    });
    limit /= 2;
    std::vector<int> children;
    for (int child = 0; child < table_.variables(); ++child) {
      if (involved[child] == 0) continue;
      const auto first = sums.begin() + table_.first(child);
      const auto end = sums.begin() + table_.end(child);
      const int equation = has(terms, child) ? 1 : 0;
      std::for_each(first, end, [equation](int& sum) { sum = (sum + equation) / 2; });
      // The child takes one family, so its least coefficient can move to the other side.
      const auto [lowest, highest] = std::minmax_element(first, end);
      const int least = *lowest;
      if (*highest - least > kLargestCoefficient) return std::nullopt;
      if (*highest > least) children.push_back(child);
      std::for_each(first, end, [least](int& sum) { sum -= least; });
      limit -= least;
      work_ += 4 * (end - first);
    }
    if (limit < 0) return std::nullopt;  // `Lagrangian` counts on sums that are not negative
    return Inequality::over(table_, std::move(children), limit,
                            [&](int family) { return sums[family]; });
  }

  const FamilyTable& table_;
  const Point& point_;
  Random& random_;
  std::vector<Term> terms_;  ///< The equations, and then the rows that are nearly tight.
  std::vector<std::pair<int, int>> divided_;  ///< The places of each child that has several.
  std::map<Bits, double> excess_;             ///< Of the point over each cut, by its terms.
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
