// Chvátal-Gomory cuts: add up fractions of inequalities, and round both sides down.
//
// The fractions are whole numbers over one denominator, so that a cut is valid exactly, wherever
// they came from: a row of the simplex tableau (Gomory 1958), or elimination modulo 2 for
// zero-half cuts (Caprara and Fischetti 1996; Koster, Zymolka and Kutschka 2009).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/family_table.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

class GomoryCuts {
 public:
  GomoryCuts(const FamilyTable& table, const std::vector<Row>& rows, const Point& point)
      : table_(table),
        rows_(rows),
        point_(point),
        selection_(table, point),
        at_point_(rows.size()) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      slacks_.push_back(rows[row].inequality->limit);
      selection_.read(*rows[row].inequality, [&](int place, int coefficient) {
        at_point_[row].emplace_back(place, coefficient);
        slacks_.back() -= coefficient * point[place].value;
      });
      work_ += 10 * at_point_[row].size();
    }
  }

  /// Tries the fractional parts of the multiples of the rows in a row of the tableau.
  void try_multiples(const std::vector<double>& multiples) {
    for (const double sign : {1, -1}) {
      Combination combination{kFineDenominator, {}};
      const auto take = [&](int source, double multiple) {
        const double fraction = multiple - std::floor(multiple);
        if (!(fraction > 1e-7 && fraction < 1 - 1e-7)) return;
        // Upwards, so that a coefficient that should be whole does not fall just short.
        combination.terms.emplace_back(source, std::ceil(fraction * kFineDenominator - 1e-4));
      };
      std::vector<double> sums(point_.size());
      for (const int row : indices(rows_.size())) {
        if (std::abs(multiples[row]) < 1e-9) continue;
        take(table_.variables() + row, sign * multiples[row]);
        for (const auto& [place, coefficient] : at_point_[row])
          sums[place] += sign * multiples[row] * coefficient;
      }
      // A basic family's coefficient is whole, which tells the multiple of its child's equation.
      for (int child = 0; child < table_.variables(); ++child) {
        if (selection_.first(child) < selection_.end(child))
          take(child, -sums[selection_.first(child)]);
      }
      consider(std::move(combination));
    }
  }

  /// Looks for halves of rows whose limits add up to an odd number, and that leave few of the
  /// point's families with an odd coefficient.
  void try_halves(Random& random, const Budget& budget) {
    const std::size_t odd_limit = point_.size();
    const std::size_t first_source = round_up(odd_limit + 1, kWordBits);
    const std::size_t words = words_for(first_source + table_.variables() + rows_.size());
    std::vector<Parities> sums;
    const auto begin_sum = [&](std::size_t source, double slack, int limit) -> Parities& {
      Parities& sum = sums.emplace_back(Parities{std::vector<Word>(words), slack});
      sum.flip(first_source + source);
      if (limit % 2 == 1) sum.flip(odd_limit);
      return sum;
    };
    for (int child = 0; child < table_.variables(); ++child) {
      Parities& sum = begin_sum(child, 0, 1);
      for (int place = selection_.first(child); place < selection_.end(child); ++place)
        sum.flip(place);
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (slacks_[row] > 1 - 2 * kLeastExcess) continue;
      Parities& sum =
          begin_sum(table_.variables() + row, slacks_[row], rows_[row].inequality->limit);
      for (const auto& [place, coefficient] : at_point_[row]) {
        if (coefficient % 2 == 1) sum.flip(place);
      }
    }
    const auto check = [&](const Parities& sum) {
      if (!sum.has(odd_limit)) return;
      double lost = sum.slack;
      for (std::size_t word = 0; word < first_source / kWordBits && lost < 1; ++word) {
        for_each_bit(sum.bits[word], [&](std::size_t low) {
          if (word * kWordBits + low < odd_limit) lost += point_[word * kWordBits + low].value;
        });
      }
      if (lost > 1 - 2 * kLeastExcess) return;
      Combination combination{2, {}};
      for (std::size_t word = first_source / kWordBits; word < words; ++word) {
        for_each_bit(sum.bits[word], [&](std::size_t low) {
          combination.terms.emplace_back(word * kWordBits + low - first_source, 1);
        });
      }
      consider(std::move(combination));
    };
    // Gaussian elimination, of roughly the largest shares first, by sums that have no slack.
    std::vector<std::pair<double, int>> places;
    for (const int place : indices(point_.size()))
      places.emplace_back(-point_[place].value * (1 + random.unit() / 2), place);
    std::sort(places.begin(), places.end());
    for (const auto& [priority, place] : places) {
      if (budget.interrupted()) return;
      auto pivot = sums.end();
      for (auto sum = sums.begin(); sum != sums.end(); ++sum) {
        if (sum->has(place) && sum->slack < 1e-6 &&
            (pivot == sums.end() || sum->parts < pivot->parts))
          pivot = sum;
      }
      work_ += 4 * sums.size();
      if (pivot == sums.end()) continue;
      const Parities taken = std::move(*pivot);
      sums.erase(pivot);
      for (Parities& sum : sums) {
        if (!sum.has(place)) continue;
        for (std::size_t word = 0; word < words; ++word) sum.bits[word] ^= taken.bits[word];
        sum.parts += taken.parts;
        work_ += 50 + words;
        check(sum);
      }
    }
  }

  /// The best of the cuts tried, without those that are nearly the same as a better one.
  std::vector<Inequality> best(std::size_t most, const Budget& budget) {
    keep_best();
    std::vector<const Cut*> chosen;
    std::vector<Inequality> cuts;
    for (const Cut& cut : found_) {
      if (cuts.size() == most || budget.interrupted()) break;
      const auto parallel = [&](const Cut* other) {
        work_ += point_.size();
        return std::inner_product(cut.direction.begin(), cut.direction.end(),
                                  other->direction.begin(), 0.0F) > kMostParallel;
      };
      if (std::any_of(chosen.begin(), chosen.end(), parallel)) continue;
      if (std::optional<Inequality> inequality = rounded(cut.combination)) {
        chosen.push_back(&cut);
        cuts.push_back(std::move(*inequality));
      }
    }
    budget.spend(work_);
    return cuts;
  }

 private:
  /// Every number up to 16 divides it, so the usual fractions are exact.
  static constexpr std::int64_t kFineDenominator = 720'720;
  static constexpr std::size_t kMostKept = 500;
  static constexpr double kLeastExcess = 0.02;
  static constexpr float kMostParallel = 0.8F;
  /// Larger coefficients make for a slow and inexact LP.
  static constexpr int kLargestCoefficient = 30;

  struct Combination {
    std::int64_t denominator;
    /// A child's equation, or the number of children plus a row; and its numerator.
    std::vector<std::pair<int, std::int64_t>> terms;
  };
  struct Cut {
    Combination combination;
    double efficacy;               ///< The distance by which it cuts off the point.
    std::vector<float> direction;  ///< Among the point's families; of length 1.
  };
  struct Parities {
    std::vector<Word> bits;  ///< Of each share's coefficient and the limit; then the rows summed.
    double slack;
    double parts = 1;

    bool has(std::size_t index) const { return (bits[index / kWordBits] & bit(index)) != 0; }
    void flip(std::size_t index) { bits[index / kWordBits] ^= bit(index); }
  };

  /// Works the cut out at the point's families alone, which is enough to judge it.
  void consider(Combination combination) {
    std::vector<std::int64_t> sums(point_.size());
    std::int64_t limit = 0;
    for (const auto& [source, numerator] : combination.terms) {
      const int row = source - table_.variables();
      limit += numerator * (row < 0 ? 1 : rows_[row].inequality->limit);
      if (row < 0) {
        for (int place = selection_.first(source); place < selection_.end(source); ++place)
          sums[place] += numerator;
      } else {
        for (const auto& [place, coefficient] : at_point_[row])
          sums[place] += numerator * coefficient;
        work_ += at_point_[row].size();
      }
    }
    work_ += 10 * point_.size();
    double excess = -static_cast<double>(limit / combination.denominator);
    std::vector<float> direction(point_.size());
    double square = 0;
    for (int child = 0; child < table_.variables(); ++child) {
      const int first = selection_.first(child);
      const int end = selection_.end(child);
      double mean = 0;
      for (int place = first; place < end; ++place) {
        if (sums[place] == 0) continue;
        direction[place] = static_cast<float>(sums[place] / combination.denominator);
        excess += direction[place] * point_[place].value;
        mean += direction[place] / static_cast<double>(end - first);
      }
      // What all of a child's families have in common does not move the point.
      for (int place = first; place < end; ++place) {
        direction[place] -= static_cast<float>(mean);
        square += direction[place] * direction[place];
      }
    }
    if (excess < kLeastExcess || square < 1e-6) return;
    for (float& part : direction) part /= static_cast<float>(std::sqrt(square));
    const double efficacy = excess / std::sqrt(square);
    found_.push_back({std::move(combination), efficacy, std::move(direction)});
    if (found_.size() == 2 * kMostKept) keep_best();
  }

  void keep_best() {
    std::stable_sort(found_.begin(), found_.end(),
                     [](const Cut& a, const Cut& b) { return a.efficacy > b.efficacy; });
    found_.resize(std::min(found_.size(), kMostKept));
  }

  /// Nothing if a coefficient is too large.
  std::optional<Inequality> rounded(const Combination& combination) {
    // Whole numbers far below 2^53, so doubles hold them and their quotients' floors exactly.
    std::vector<double> sums(table_.size());
    std::vector<double> shifts(table_.variables());
    std::vector<char> involved(table_.variables());
    std::int64_t limit = 0;
    for (const auto& [source, numerator] : combination.terms) {
      if (source < table_.variables()) {
        shifts[source] = static_cast<double>(numerator);
        involved[source] = 1;
        limit += numerator;
        continue;
      }
      const Inequality& row = *rows_[source - table_.variables()].inequality;
      row.add_to(sums, static_cast<double>(numerator), table_);
      for (const int child : row.children) involved[child] = 1;
      limit += numerator * row.limit;
      work_ += row.coefficients.size() / 2;
    }
    limit /= combination.denominator;
    const auto denominator = static_cast<double>(combination.denominator);
    std::vector<int> children;
    for (int child = 0; child < table_.variables(); ++child) {
      if (involved[child] == 0) continue;
      const auto first = sums.begin() + table_.first(child);
      const auto end = sums.begin() + table_.end(child);
      std::for_each(first, end, [&](double& sum) {
        sum = static_cast<int>((sum + shifts[child]) / denominator);
      });
      // The child takes one family, so its least coefficient can move to the other side.
      const auto [lowest, highest] = std::minmax_element(first, end);
      const double least = *lowest;
      if (*highest - least > kLargestCoefficient) return std::nullopt;
      if (*highest > least) children.push_back(child);
      std::for_each(first, end, [least](double& sum) { sum -= least; });
      limit -= static_cast<std::int64_t>(least);
      work_ += 5 * (end - first);
    }
    if (limit < 0) return std::nullopt;
    return Inequality::over(table_, std::move(children), static_cast<int>(limit),
                            [&](int family) { return sums[family]; });
  }

  const FamilyTable& table_;
  const std::vector<Row>& rows_;
  const Point& point_;
  Selection selection_;
  std::vector<std::vector<std::pair<int, int>>> at_point_;  ///< By row: places and coefficients.
  std::vector<double> slacks_;
  std::vector<Cut> found_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
