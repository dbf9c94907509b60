// Structural EM (Friedman 1997) with networks of bounded treewidth (Scanagatta et al. 2018).
//
// Each round learns a narrow network from the table as last completed, refines its parameters by
// EM on the table as given, and draws every missing value anew from its exact posterior. They are
// drawn rather than set to their most probable values, which would make dependences look too
// strong.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/learn/fit.hpp"
#include "bnfastcore/learn/search.hpp"

namespace bnfastcore::detail {

class StructuralEm {
 public:
  StructuralEm(const Dataset& data, const Options& options, const Allowance& allowance)
      : options_(options),
        allowance_(allowance),
        problem_(constrained_problem(options, data.variables(), states_of(data))),
        random_(problem_.random(Problem::Use::kImputation)),
        data_(spread_counts(data)),
        completed_(missing_drawn_independently(data_, random_)) {}

  Result run() {
    const Budget filling = allowance_.whole.share(kFillingShare);
    const int rounds = planned_rounds();
    std::optional<Result> narrow;
    int done = 0;
    for (; done < rounds && !filling.interrupted(); ++done) {
      // Time that is short goes to fewer rounds, each long enough to fill the table once.
      const double affordable = filling.work_left(problem_.threads) / (kFillsPerRound * fill_work_);
      if (done > 0 && affordable < 0.5) break;
      narrow = round(filling.share(1 / std::clamp<double>(affordable, 1, rounds - done)), filling,
                     narrow);
    }

    // Only annealing can build on the narrow network; other methods keep to their own results.
    const bool builds_on = narrow && (options_.method == "auto" || options_.method == "anneal");
    Result result =
        search_data(completed_, options_, {allowance_.whole.share(kSearchShare), allowance_.effort},
                    builds_on ? &*narrow : nullptr);
    result.model =
        fitted(result, kLastIterations, allowance_.whole.capped(kLastFills * fill_work_));
    result.completed = completed_;
    const Monitor& monitor = allowance_.whole.monitor();
    Report& report = result.report;
    report.em_rounds = done;
    report.seconds = monitor.seconds();
    report.work = monitor.work();
    // An optimum for one completion is no optimum for the table.
    if (std::exchange(report.optimal, false)) report.stop_reason = "finished";
    if (monitor.cancelled()) report.stop_reason = "interrupted";
    return result;
  }

 private:
  /// Shares of a time limit: for all rounds; of a round or of the rest, for the search; and of what
  /// a round then has left, for the parameters.
  static constexpr double kFillingShare = 0.7;
  static constexpr double kSearchShare = 0.55;
  static constexpr double kParametersShare = 0.7;
  /// A round's search starts from the last one's result, so it needs a small part of the default.
  static constexpr double kRoundEffort = 0.08;
  static constexpr int kIterationsPerRound = 2;
  static constexpr double kFillsPerRound = 2 * (kIterationsPerRound + 1);
  static constexpr int kLastIterations = 10;
  /// The last network may be wide, so its EM is also limited by work, counted in fillings.
  static constexpr double kLastFills = 20;
  /// The narrow networks' cliques have about this many entries, unless a treewidth is given.
  static constexpr double kCliqueCells = 256;

  /// A row that stands for many observations must not have its missing values filled alike in all
  /// of them. It is split into equal parts, which are drawn separately.
  static Dataset spread_counts(const Dataset& data) {
    constexpr std::size_t kEnoughRows = 200'000;
    if (DatasetAccess::counts(data).empty()) return data;
    const std::size_t most =
        std::max<std::size_t>(1, data.observations() / std::max(kEnoughRows, data.rows()));
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> counts;
    for (std::uint32_t row = 0; row < data.rows(); ++row) {
      for (std::uint32_t left = count_of(data, row); left > 0; left -= counts.back()) {
        rows.push_back(row);
        counts.push_back(static_cast<std::uint32_t>(std::min<std::size_t>(left, most)));
      }
    }
    return take_rows(data, rows, std::move(counts));
  }

  /// EM closes in on its answer at a rate set by the share of the information that is missing.
  int planned_rounds() const {
    double missing = 0;
    for (const auto& column : DatasetAccess::columns(data_))
      missing += static_cast<double>(column->missing());
    return std::min(14, 3 + static_cast<int>(20 * missing / static_cast<double>(data_.rows()) /
                                             data_.variables()));
  }

  int narrow_width() const {
    if (options_.treewidth) return *options_.treewidth;
    double log_states = 0;
    for (const int states : states_of(data_))
      log_states += std::log(std::max(2, states)) / data_.variables();
    const Scopes required = families_of(parents_of(problem_.base));
    const std::vector<int> order =
        best_order(required, std::vector<int>(required.size(), 2), Prefer::kNarrow);
    return std::max({2, static_cast<int>(std::log(kCliqueCells) / log_states) - 1,
                     EliminationTree(required, order).width()});
  }

  Model fitted(const Result& result, int iterations, const Budget& budget) const {
    budget.monitor().enter("parameters");
    const Model counted = model_from(count_families(completed_, result.parents, problem_.threads),
                                     states_of(data_), result.parents, kDefaultPrior);
    return improve_by_em(counted, data_, result.elimination_order, kDefaultPrior, iterations,
                         problem_.threads, budget);
  }

  Result round(const Budget& budget, const Budget& all_rounds, const std::optional<Result>& last) {
    Options narrow = options_;
    narrow.method = "anneal";
    narrow.method_options.clear();
    narrow.treewidth = narrow_width();
    narrow.seed = random_.next();
    if (!options_.treewidth) narrow.start.clear();
    Result result =
        search_data(completed_, narrow,
                    {budget.share(kSearchShare), kRoundEffort * allowance_.effort.value_or(1)},
                    last ? &*last : nullptr);

    const CompiledModel compiled(
        fitted(result, kIterationsPerRound, budget.share(kParametersShare)),
        result.elimination_order);
    budget.monitor().enter("imputing");
    const std::uint64_t seed = random_.next();
    const double before = budget.monitor().work();
    completed_ = fill_missing(compiled, data_, problem_.threads, all_rounds,
                              [&](Inference& inference, std::size_t row) {
                                Random random(seed, row);
                                inference.draw(random);
                              })
                     .value_or(completed_);
    fill_work_ = std::max(1.0, budget.monitor().work() - before);
    return result;
  }

  const Options& options_;
  Allowance allowance_;
  Problem problem_;
  Random random_;
  Dataset data_;
  Dataset completed_;
  double fill_work_ = 150.0 * static_cast<double>(data_.rows()) * data_.variables();
};

}  // namespace bnfastcore::detail
