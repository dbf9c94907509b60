// Structural EM (Friedman 1997).
//
// Each round learns a network from the table as last completed, and then refits its parameters and
// draws every missing value anew, a few times over. They are drawn rather than set to their most
// probable values, which would make dependences look too strong. A discrete table's draws come from
// Markov blankets, so its networks need not be narrow. With continuous columns Gaussian inference
// is polynomial, and whatever else is too wide is sampled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/infer/sampling/gibbs.hpp"
#include "bnfastcore/learn/fit.hpp"
#include "bnfastcore/learn/flexible.hpp"

namespace bnfastcore::detail {

class StructuralEm {
 public:
  StructuralEm(const Dataset& data, const Options& options, const SearchLimit& limit)
      : options_(options),
        limit_(limit),
        problem_(constrained_problem(options, data.variables(), &data)),
        random_(problem_.random(Problem::Use::kImputation)),
        given_(data),
        data_(spread_counts(data)),
        completed_(missing_drawn_independently(data_, random_)) {
    if (!checked_score(options).has(kFlexible)) return;
    // The table is filled first, since a sample may have no value of some column. Both give the
    // same rows.
    const std::size_t rows = rows_in_time(data_, kSearchesInAll, problem_.threads, limit.whole);
    data_ = at_most_rows(data_, rows);
    completed_ = at_most_rows(completed_, rows);
    fill_work_ = first_fill_work();
  }

  Result run() {
    const Budget filling = limit_.whole.share(kFillingShare);
    const int rounds = planned_rounds();
    std::optional<Result> last;
    int done = 0;
    for (; done < rounds && !filling.interrupted(); ++done) {
      // Time that is short goes to fewer rounds, each long enough to fill the table once.
      const double affordable = filling.work_left(problem_.threads) / (kFillsPerRound * fill_work_);
      if (done > 0 && affordable < 0.5) break;
      const Budget round = filling.share(1 / std::clamp<double>(affordable, 1, rounds - done));
      last = search_briefly(round.share(kSearchShare), last ? &*last : nullptr);
      redraw(*last, round, filling);
    }

    // Only annealing can build on the last round's network; other methods keep to their own
    // results.
    const bool builds_on = last && (options_.method == "auto" || options_.method == "anneal");
    Result result =
        search_table(completed_, options_, {limit_.whole.share(kSearchShare), limit_.effort},
                     builds_on ? &*last : nullptr);
    result.model = last_model(result);
    result.completed = completed_;
    const ProgressMonitor& monitor = limit_.whole.monitor();
    Report& report = result.report;
    report.em_rounds = done;
    if (data_.observations() < given_.observations() && !report.sampled_rows)
      report.sampled_rows = data_.rows();
    report.seconds = monitor.seconds();
    report.work = monitor.work();
    // An optimum for one completion is no optimum for the table.
    if (std::exchange(report.optimal, false)) report.stop_reason = "finished";
    report.upper_bound = report.gap = std::nullopt;
    report.bounds.clear();
    if (monitor.cancelled()) report.stop_reason = "interrupted";
    return result;
  }

 private:
  /// Shares of a time limit: for all rounds; and of a round or of the rest, for the search.
  static constexpr double kFillingShare = 0.7;
  static constexpr double kSearchShare = 0.55;
  /// A round's search starts from the last one's result, so it needs a small part of the default.
  static constexpr double kRoundEffort = 0.04;
  /// A round is worth starting if the time has room for so many fillings of the table.
  static constexpr double kFillsPerRound = 6;
  static constexpr int kLastIterations = 10;
  /// Under a time limit the last EM is also limited by work, counted in fillings.
  static constexpr double kLastFills = 20;
  /// Under the flexible score, its rounds and fits take about as long as so many searches.
  static constexpr double kSearchesInAll = 8;
  /// Sweeps over the gaps between two fits. More forget the last completion better.
  static constexpr int kSweeps = 2;

  /// A guess, until a filling has been measured.
  double first_fill_work() const {
    return 150.0 * static_cast<double>(data_.rows()) * data_.variables();
  }

  /// EM closes in on its answer at a rate set by the share of the information that is missing.
  int planned_rounds() const {
    double missing = 0;
    for (const auto& column : DatasetAccess::columns(data_))
      missing += static_cast<double>(column->missing());
    const double share = missing / static_cast<double>(data_.rows()) / data_.variables();
    // Where so many rows are whole, values drawn by chance hardly mislead the first search.
    constexpr double kNearlyAll = 0.9;
    const auto whole = static_cast<double>(rows_without_gaps(data_).size());
    const int fewest = whole > kNearlyAll * static_cast<double>(data_.rows()) ? 1 : 2;
    return std::min(14, fewest + static_cast<int>(std::lround(24 * share)));
  }

  /// Unless time is short, it is the model that `fit` gives for the table and the graph.
  Model last_model(const Result& result) {
    const Budget& whole = limit_.whole;
    whole.monitor().enter("parameters");
    const int threads = problem_.threads;
    const Estimator estimator(given_, result.parents, result.kinds);
    if (!whole.timed() && !whole.interrupted())
      return fit_by_em(given_, estimator, options_.prior, threads, whole);
    const Budget budget = whole.capped(kLastFills * fill_work_);
    if (!estimator.all_tables()) {
      return stochastic_em(data_, completed_, estimator, options_.prior, {0, kLastIterations},
                           random_, threads, budget);
    }
    return improve_by_em(estimator.fit(completed_, kDefaultPrior, threads), data_, estimator,
                         result.elimination_order, options_.prior, kLastIterations, threads,
                         budget);
  }

  /// The result has kinds for the families that have gaps.
  Result search_briefly(const Budget& budget, const Result* earlier) {
    Options brief = options_;
    brief.method = "anneal";
    brief.method_options.clear();
    brief.seed = random_.next();
    const SearchLimit limit{budget, kRoundEffort * limit_.effort.value_or(1)};
    if (!checked_score(brief).has(kFlexible)) return search_data(completed_, brief, limit, earlier);
    FlexibleSearch search(completed_, brief, limit, earlier);
    Result result = search.sketch();
    result.kinds = search.kinds(arcs_for_drawing(data_, result.parents));
    return result;
  }

  /// Stochastic EM, for longer the more is missing. The first step may outlast the round's budget.
  void redraw(const Result& network, const Budget& budget, const Budget& all_rounds) {
    budget.monitor().enter("imputing");
    const Estimator estimator = estimator_for_drawing(data_, network.parents, network.kinds);
    const int steps = 1 + EmSchedule::of(data_).settling / 4;
    for (int step = 0; step < steps && (step == 0 || !budget.interrupted()); ++step) {
      const double before = budget.monitor().work();
      const Model model = estimator.fit(completed_, kDefaultPrior, problem_.threads);
      std::optional<Dataset> drawn =
          estimator.all_tables() ? drawn_from_blankets(model, all_rounds)
                                 : draw_missing(model, network.elimination_order, data_,
                                                random_.next(), problem_.threads, all_rounds);
      if (!drawn) return;
      completed_ = std::move(*drawn);
      fill_work_ = std::max(1.0, budget.monitor().work() - before);
    }
  }

  /// Nothing if the budget interrupts.
  std::optional<Dataset> drawn_from_blankets(const Model& model, const Budget& budget) {
    const Regimes given(data_);
    try {
      return given.completed(GibbsSampler(given.model(model))
                                 .redrawn(given.table(), Regimes(completed_).table(), kSweeps,
                                          random_.next(), problem_.threads, budget));
    } catch (const Cancelled&) {
      return std::nullopt;
    }
  }

  const Options& options_;
  SearchLimit limit_;
  Problem problem_;
  Random random_;
  const Dataset& given_;
  Dataset data_;
  Dataset completed_;
  double fill_work_ = first_fill_work();
};

}  // namespace bnfastcore::detail
