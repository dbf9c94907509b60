// Whether a table's rows plainly depend on their neighbours, as those of a time series do.
//
// A row is compared with the line through its two neighbours, and with that through two rows
// further off. Among independent rows it lies as far from both, also if they are sorted or stacked:
// a drift cancels, and few rows are near a jump. Arcs go wrong only between two variables that each
// have a memory of their own, so what sort keys and an experiment's design explain is set aside,
// and no one variable may explain the rest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class SerialDependence {
 public:
  explicit SerialDependence(const Dataset& data)
      : data_(data),
        rows_(std::min(data.rows(), kMostRows)),
        first_((data.rows() - rows_) / 2),
        starts_(rows_) {
    const std::vector<std::uint32_t>& groups = data.groups();
    for (std::size_t row = 1; row < rows_ && !groups.empty(); ++row)
      starts_[row] = groups[first_ + row] != groups[first_ + row - 1];
    find_centres();
  }

  /// Two variables that each have a memory of their own, or none.
  std::vector<int> variables() && {
    std::vector<int> candidates = suspects();
    if (!DatasetAccess::counts(data_).empty() || candidates.size() < 2) return {};
    const std::vector<int> keys = split_at_sort_keys(candidates);
    const std::vector<int> factors = split_at_design();
    // Keys that leave the strata whole all follow the row's number, so one stands for them.
    if (!keys.empty()) set_aside(keys.back());
    for (const int factor : Span(factors.data(), std::min(factors.size(), kMostExplaining)))
      set_aside(factor);
    candidates = suspects();
    remove_where(candidates, [&](int variable) {
      return is_in(variable, keys) || is_in(variable, factors) || !has_own_memory(variable);
    });
    if (candidates.size() < 2) return {};
    candidates.resize(std::min(candidates.size(), kMostExplaining));
    const std::size_t of_design = basis_.size();
    const auto explains_all = [&](int variable) {
      basis_.resize(of_design);
      set_aside(variable);
      return !any_of(candidates,
                     [&](int other) { return other != variable && has_own_memory(other); });
    };
    const std::vector<int> others = indices(std::min(data_.variables(), kMostVariables));
    if (any_of(candidates, explains_all) || any_of(others, explains_all)) return {};
    return {candidates[0], candidates[1]};
  }

 private:
  /// Only so many rows, from the middle, and so many variables are examined, which bounds the time.
  static constexpr std::size_t kMostRows = 1024;
  static constexpr int kMostVariables = 96;
  static constexpr std::size_t kMostExplaining = 8;
  static constexpr std::size_t kFewestCentres = 50;
  static constexpr std::size_t kFar = 8;  ///< Rows.
  /// The squared distance from the near line over that from the far one. An autoregression with a
  /// coefficient of 0.55 has this, and makes chance dependences about twice as strong.
  static constexpr double kRatio = 0.38;
  /// The share of the rows that are nearer to the near line, less the share that are further; and
  /// the same in standard errors. A few large jumps move the ratio, but not this.
  static constexpr double kLeastExcess = 0.15;
  static constexpr double kErrors = 3;
  /// A variable is a function of those set aside if they leave less than this share of it.
  static constexpr double kLeastShare = 0.1;
  /// Of the spline through which a variable explains others. More absorb a short series' memory.
  static constexpr std::size_t kKnots = 8;
  /// A variable with no more runs than this, for each stratum, marks blocks.
  static constexpr std::size_t kMostBlocks = 20;

  using Values = std::vector<double>;

  /// For each centre, its distance from the two lines. Both are 0 where a value is missing.
  struct Bends {
    Values near, far;
  };

  static double dot(const Values& a, const Values& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  /// Numbers or codes, with NaN for a missing one.
  Values values(int variable) const {
    const Column& column = column_of(data_, variable);
    if (column.continuous()) return {column.values() + first_, column.values() + first_ + rows_};
    Values codes(rows_, std::nan(""));
    for (std::size_t row = 0; row < rows_; ++row) {
      if (column[first_ + row] < column.states()) codes[row] = column[first_ + row];
    }
    return codes;
  }

  /// The rows whose far neighbours are in their own stratum.
  void find_centres() {
    centres_.clear();
    for (std::size_t row = 0, start = 0; row < rows_; ++row) {
      if (starts_[row]) start = row;
      if (row >= start + 2 * kFar) centres_.push_back(row - kFar);
    }
  }

  Bends bends(const Values& of) const {
    Bends found;
    for (const std::size_t row : centres_) {
      const double near = (of[row - 1] - of[row]) + (of[row + 1] - of[row]);
      const double far = (of[row - kFar] - of[row]) + (of[row + kFar] - of[row]);
      found.near.push_back(std::isnan(near + far) ? 0 : near);
      found.far.push_back(std::isnan(near + far) ? 0 : far);
    }
    return found;
  }

  static double excess(const Bends& own) {
    double nearer = 0;
    for (std::size_t centre = 0; centre < own.near.size(); ++centre) {
      const double lead = std::abs(own.far[centre]) - std::abs(own.near[centre]);
      nearer += static_cast<int>(lead > 0) - static_cast<int>(lead < 0);
    }
    return nearer / static_cast<double>(own.near.size());
  }

  static bool is_smooth(const Bends& own) {
    return excess(own) > std::max(kLeastExcess, kErrors / std::sqrt(own.near.size()));
  }

  /// The variables that are smooth on their own, the smoothest first.
  std::vector<int> suspects() const {
    if (centres_.size() < kFewestCentres) return {};
    std::vector<int> found;
    Values excesses(data_.variables());
    for (int variable = 0; variable < data_.variables();
         variable += 1 + data_.variables() / kMostVariables) {
      const Bends own = bends(values(variable));
      if (is_smooth(own)) found.push_back(variable);
      excesses[variable] = excess(own);
    }
    sort_stably(found, [&](int a, int b) { return excesses[a] > excesses[b]; });
    return found;
  }

  /// Whether the strata are sorted by this variable: its numbers only rise or only fall, or none of
  /// its states comes back.
  bool is_sort_key(int variable) const {
    const Values of = values(variable);
    std::vector<std::size_t> seen_in(data_.states(variable));  // the stratum, counted from 1
    std::size_t stratum = 1;
    double last = std::nan("");
    bool rises = false;
    bool falls = false;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (starts_[row]) {
        ++stratum;
        last = std::nan("");
      }
      if (std::isnan(of[row]) || of[row] == last) continue;
      rises = rises || of[row] > last;
      falls = falls || of[row] < last;
      last = of[row];
      if (data_.continuous(variable)
              ? rises && falls
              : std::exchange(seen_in[static_cast<int>(of[row])], stratum) == stratum)
        return false;
    }
    return rises || falls;
  }

  /// The rows that begin a new run of values.
  static std::vector<std::size_t> changes_in(const Values& of) {
    std::vector<std::size_t> changes;
    double last = of.front();
    for (std::size_t row = 1; row < of.size(); ++row) {
      if (!std::isnan(of[row]) && std::exchange(last, of[row]) != of[row]) changes.push_back(row);
    }
    return changes;
  }

  /// If the values come in runs, starts a stratum at each. Returns whether they do.
  bool split_at_runs(const Values& of) {
    const std::vector<std::size_t> changes = changes_in(of);
    if (3 * changes.size() > 2 * rows_) return false;
    for (const std::size_t row : changes) starts_[row] = true;
    return true;
  }

  /// Whether most of these variables pass smoothly from one of a key's many runs to the next, as
  /// series do from year to year.
  bool flows_across(int key, const std::vector<int>& smooth) const {
    constexpr double kJump = 2;  // times the usual step
    const std::vector<std::size_t> changes = changes_in(values(key));
    if (changes.size() < kMostBlocks || 3 * changes.size() > 2 * rows_) return false;
    std::size_t flowing = 0;
    for (const int variable : smooth) {
      const Values of = values(variable);
      const auto step = [&](std::size_t row) {
        return std::fmax(0.0, std::abs(of[row] - of[row - 1]));
      };
      double across = 0;
      double all = 0;
      for (const std::size_t row : changes) across += step(row);
      for (std::size_t row = 1; row < rows_; ++row) all += step(row);
      const double usual = (all - across) / static_cast<double>(rows_ - 1 - changes.size());
      if (data_.continuous(variable) &&
          across < kJump * usual * static_cast<double>(changes.size()))
        ++flowing;
    }
    return 2 * flowing > smooth.size();
  }

  /// A key with ties splits the strata, within which there may be a further key. Returns the keys
  /// that split none.
  std::vector<int> split_at_sort_keys(const std::vector<int>& smooth) {
    std::vector<int> others;
    for (bool split = true; split && centres_.size() >= kFewestCentres; find_centres()) {
      split = false;
      for (int variable = 0; variable < data_.variables() && !split; ++variable) {
        if (is_in(variable, others) || !is_sort_key(variable)) continue;
        split = !flows_across(variable, smooth) && split_at_runs(values(variable));
        if (!split) others.push_back(variable);
      }
    }
    return others;
  }

  /// Likewise for the variables that somebody laid out.
  std::vector<int> split_at_design() {
    std::vector<int> others;
    const std::size_t most_blocks =
        kMostBlocks * (1 + std::count(starts_.begin(), starts_.end(), true));
    for (int variable = 0; variable < data_.variables(); ++variable) {
      const Values of = values(variable);
      const std::size_t runs = 1 + changes_in(of).size();
      const bool is_factor = 3 * runs <= rows_ && (runs <= most_blocks || is_balanced(variable));
      const bool is_set = data_.interventions().count(variable) > 0;
      if ((is_factor || is_set || is_periodic(of)) && !split_at_runs(of))
        others.push_back(variable);
    }
    find_centres();
    return others;
  }

  /// Whether each state has exactly as many rows.
  bool is_balanced(int variable) const {
    const Column& column = column_of(data_, variable);
    if (column.continuous() || column.rows() % column.states() != 0) return false;
    std::vector<std::size_t> counts(column.states() + 1);
    for (std::size_t row = 0; row < column.rows(); ++row) ++counts[column[row]];
    counts.pop_back();
    return all_of(counts, [&](std::size_t count) { return count == counts.front(); });
  }

  /// Whether the values repeat exactly, by the failure function of Knuth, Morris and Pratt.
  static bool is_periodic(const Values& of) {
    std::vector<std::size_t> borders(of.size());
    const auto same = [&](std::size_t a, std::size_t b) {
      return of[a] == of[b] || (std::isnan(of[a]) && std::isnan(of[b]));
    };
    for (std::size_t row = 1; row < of.size(); ++row) {
      std::size_t border = borders[row - 1];
      while (border > 0 && !same(row, border)) border = borders[border - 1];
      borders[row] = border + (same(row, border) ? 1 : 0);
    }
    return 2 * borders.back() >= of.size() && borders.back() + 1 < of.size();
  }

  void take_out_basis(Bends& own) const {
    for (const Bends& term : basis_) {
      const double share = dot(own.far, term.far) / dot(term.far, term.far);
      for (std::size_t centre = 0; centre < centres_.size(); ++centre) {
        own.near[centre] -= share * term.near[centre];
        own.far[centre] -= share * term.far[centre];
      }
    }
  }

  bool has_own_memory(int variable) const {
    Bends own = bends(values(variable));
    const double whole = dot(own.far, own.far);
    take_out_basis(own);
    const double far = dot(own.far, own.far);
    return far > kLeastShare * whole && excess(own) > kLeastExcess &&
           dot(own.near, own.near) <= kRatio * far;
  }

  /// Adds the variable's functions to the basis: its indicators, or a cubic spline.
  void set_aside(int variable) {
    const Values of = values(variable);
    Values levels = of;
    remove_where(levels, [](double value) { return std::isnan(value); });
    std::sort(levels.begin(), levels.end());
    levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
    const bool by_state = levels.size() <= 2 * kKnots;
    for (std::size_t term = 0; term < (by_state ? levels.size() : kKnots + 2); ++term) {
      // The first knot is the least value, and has a line and a square as well.
      const double power = std::min(3.0, term + 1.0);
      const std::size_t knot = std::max<std::size_t>(term, 2) - 2;
      // Halfway between even and equally full pieces, since the tails have the largest bends.
      const double even =
          levels.front() + (levels.back() - levels.front()) * static_cast<double>(knot) / kKnots;
      const double level =
          by_state ? levels[term] : (even + levels[knot * levels.size() / kKnots]) / 2;
      Values function = of;
      for (double& value : function) {
        if (std::isnan(value)) continue;
        const double past = std::max(0.0, value - level) / (levels.back() - levels.front());
        value = by_state ? value == level : std::pow(past, power);
      }
      Bends added = bends(function);
      const double whole = dot(added.far, added.far);
      take_out_basis(added);
      // What bends mostly between neighbours, as an alternating column does, would add noise.
      const double far = dot(added.far, added.far);
      if (far > 1e-9 * whole && dot(added.near, added.near) < 4 * far)
        basis_.push_back(std::move(added));
    }
  }

  const Dataset& data_;
  std::size_t rows_, first_;
  std::vector<bool> starts_;  ///< Whether a row begins a stratum: a group, or a run of a sort key.
  std::vector<std::size_t> centres_;
  std::vector<Bends> basis_;  ///< Orthogonal in their far bends.
};

}  // namespace bnfastcore::detail
