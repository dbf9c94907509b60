// How the columns of a lagged table stand for variables at steps in time.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/data/baseline.hpp"
#include "bnfastcore/data/timeline.hpp"

namespace bnfastcore {

/// A variable at a step, or the bin of its baseline there. The present is step 0.
struct Slot {
  int variable = 0;
  int step = 0;
  bool is_baseline = false;
};

/// A lagged table has every variable's present, then those that change at lag 1, at lag 2 and so
/// on, and last the discrete variables' baselines.
class Slices {
 public:
  /// There is a baseline for each variable, which may be empty.
  Slices(int lags, const std::vector<int>& statics, std::vector<Baseline> baselines, Time last_time)
      : lags_(lags),
        baselines_(std::move(baselines)),
        places_(baselines_.size()),
        last_time_(last_time) {
    if (lags < 1) detail::fail("lags must be at least 1, not ", lags);
    detail::check_time(last_time);
    for (const int variable : statics) {
      detail::check_variable(variable, baselines_.size());
      places_[variable] = kStatic;
      baselines_[variable] = {};
    }
    for (int variable = 0; variable < variables(); ++variable) {
      detail::check_baseline(baselines_[variable]);
      slots_.push_back({variable});
      if (is_static(variable)) continue;
      places_[variable] = static_cast<int>(changing_.size());
      changing_.push_back(variable);
    }
    if (changing_.empty()) detail::fail("every variable is static, so none has a lag");
    const double columns = variables() + static_cast<double>(changing_.size()) * lags;
    if (columns > detail::kMaxVariables) {
      detail::fail<TooLargeError>("with ", lags, " lags the table has ", columns,
                                  " columns; the limit is ", detail::kMaxVariables);
    }
    for (int lag = 1; lag <= lags; ++lag) {
      for (const int variable : changing_) slots_.push_back({variable, -lag});
    }
    for (const int variable : changing_) {
      if (!baselines_[variable].edges.empty()) slots_.push_back({variable, 0, true});
    }
  }

  int variables() const { return static_cast<int>(baselines_.size()); }
  int lags() const { return lags_; }
  bool is_static(int variable) const { return places_[variable] == kStatic; }
  /// The variables that are not static.
  const std::vector<int>& changing() const { return changing_; }
  const std::vector<Baseline>& baselines() const { return baselines_; }
  /// The latest in the table that the baselines were fitted to.
  Time last_time() const { return last_time_; }
  /// By column.
  const std::vector<Slot>& slots() const { return slots_; }

  /// The column of a variable so many steps before the present.
  int column(int variable, int lag) const {
    detail::check_variable(variable, baselines_.size());
    if (lag == 0) return variable;
    if (is_static(variable)) detail::fail(detail::Named{variable}, " is static, so it has no lag");
    if (lag < 0 || lag > lags_) detail::fail("a lag must be from 0 to ", lags_, ", not ", lag);
    return variables() + (lag - 1) * static_cast<int>(changing_.size()) + places_[variable];
  }

 private:
  static constexpr int kStatic = -1;

  int lags_;
  std::vector<Baseline> baselines_;
  std::vector<int> places_;  ///< By variable, among those that change.
  std::vector<int> changing_;
  std::vector<Slot> slots_;
  Time last_time_;
};

}  // namespace bnfastcore
