// The search under the flexible score, whose families are too dear to try by the thousand.
//
// It orders the variables three times over: by lines on moments, by curves on moments, and last by
// the rows, which are read only for the families that moments put forward. Each family is then
// settled by its own score.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/learn/search.hpp"
#include "bnfastcore/search/ordering/descent.hpp"

namespace bnfastcore::detail {

/// For each family of a complete table, the kind of distribution that the flexible score takes.
/// `of_all` is that score of all the table's rows, if there is one already.
inline std::vector<std::string> flexible_kinds(const Dataset& data, const Parents& parents,
                                               double penalty, int threads, const Budget& budget,
                                               const FlexibleScore* of_all = nullptr) {
  std::optional<FlexibleScore> made;
  if (of_all == nullptr) of_all = &made.emplace(expansion_of(data), penalty);
  std::vector<std::string> kinds(parents.size());
  std::vector<std::unique_ptr<Worker>> workers(threads);
  parallel_for(parents.size(), threads, [&](int child, int number) {
    std::vector<Variable> sorted(parents[child].begin(), parents[child].end());
    sort_stably(sorted, std::less<>());
    if (budget.monitor().cancelled()) {
      kinds[child] =
          data.continuous(child) ? Additive::kName : Softmax::kName;  // these suit any family
    } else if (data.interventions().count(child) == 0) {
      if (!workers[number]) workers[number] = of_all->worker();
      kinds[child] = of_all->choose(child, sorted, *workers[number]).kind;
    } else if (const std::optional<Dataset> unset = unset_rows(data, child)) {
      const FlexibleScore own(expansion_of(*unset), penalty);
      kinds[child] = own.choose(child, sorted, *own.worker()).kind;
    }
  });
  return kinds;
}

/// The most rows of a table for which the budget has room for so many flexible searches.
inline std::size_t rows_in_time(const Dataset& data, double searches, int threads,
                                const Budget& budget) {
  constexpr double kWorkPerCell = 400;  // for its basis, and for a few fits
  constexpr double kFewestRows = 10'000;
  const double per_row = searches * data.variables() * (kWorkPerCell + 2.0 * data.variables());
  const double rows = std::max(kFewestRows, budget.work_left(threads) / per_row);
  return rows < static_cast<double>(most_expanded_rows(data)) ? static_cast<std::size_t>(rows)
                                                              : data.rows();
}

/// The scores of one table that share its bases and moments.
class SharedMoments {
 public:
  SharedMoments(const Dataset& data, const Options& options, const Problem& problem,
                const Budget& budget)
      : data_(data), options_(options), problem_(problem), budget_(budget) {}

  Problem by_rows() { return with(score<FlexibleScore>()); }
  Problem by_curves() { return with(score<CurveScore>(false)); }
  Problem by_lines() { return with(score<CurveScore>(true)); }

  /// The kinds of a graph's families. It repeats no fit that `by_rows` remembers.
  std::vector<std::string> kinds(const Parents& parents) {
    const bool is_one_table = data_.interventions().empty();
    if (is_one_table && by_rows_ == nullptr) score<FlexibleScore>();
    return flexible_kinds(data_, parents, options_.penalty, problem_.threads, budget_,
                          is_one_table ? by_rows_ : nullptr);
  }

 private:
  template <class Score, class... Settings>
  const DataScore& score(Settings... settings) {
    std::size_t part = 0;  // a table with interventions has several, always in one order
    scores_.push_back(score_for(data_, options_, [&](const Dataset& rows) {
      if (part == tables_.size()) tables_.push_back(expansion_of(rows));
      auto made = std::make_unique<Score>(tables_[part++], options_.penalty, settings...);
      if constexpr (std::is_same_v<Score, FlexibleScore>) by_rows_ = made.get();
      return std::unique_ptr<DataScore>(std::move(made));
    }));
    Team::lead(problem_.threads, [&] { scores_.back()->build(problem_.threads, budget_); });
    return *scores_.back();
  }

  Problem with(const DataScore& own) const {
    Problem problem = problem_;
    set_score(problem, own);
    return problem;
  }

  Dataset data_;
  const Options& options_;
  const Problem& problem_;
  const Budget& budget_;
  std::vector<std::shared_ptr<Expansion>> tables_;
  std::vector<std::unique_ptr<DataScore>> scores_;
  const FlexibleScore* by_rows_ = nullptr;
};

class FlexibleSearch {
 public:
  FlexibleSearch(const Dataset& data, const Options& options, const SearchLimit& limit,
                 const Result* earlier)
      : options_(options),
        limit_(limit),
        earlier_(earlier),
        problem_(constrained_problem(options, data.variables(), &data)),
        data_(at_most_rows(data, rows_in_time(data, 1, problem_.threads, limit.whole))),
        is_sample_(data_.observations() < data.observations()),
        moments_(data_, options, problem_, limit.whole),
        random_(problem_.random(Problem::Use::kReinsertion)) {
    if (earlier == nullptr && copies_are_interchangeable(data, options))
      problem_.constraints.childless = find_copies(data, limit.whole);
  }

  Result run() {
    Result result = judged_by(moments_.by_rows(), limit_.effort.value_or(1) >= kLeastEffortForRows);
    result.kinds = kinds(result.parents);
    if (is_sample_) result.report.sampled_rows = data_.rows();
    return result;
  }

  /// Judges by moments alone. The result has their score, and no kinds.
  Result sketch() { return judged_by(moments_.by_curves(), false); }

  std::vector<std::string> kinds(const Parents& parents) { return moments_.kinds(parents); }

 private:
  /// An ordering is judged on about so many rows. More would seldom change it.
  static constexpr std::size_t kJudgedRows = 2500;
  /// With less effort, moments alone choose the graph.
  static constexpr double kLeastEffortForRows = 0.045;
  /// In nats a row, and at the least. Further on lie large families, and seldom a better place.
  static constexpr double kPatiencePerRow = 0.15;
  static constexpr double kLeastPatience = 30;

  Result judged_by(const Problem& judge, bool reads_rows) {
    return search(judge, options_, limit_, earlier_,
                  [&](Run& run) { return improve(run, reads_rows); });
  }

  Ending improve(Run& run, bool reads_rows) {
    const Budget& whole = limit_.whole;
    run.method = "anneal";
    if (problem_.constraints.max_parents == 0 || problem_.variables() == 1) return Ending::kProven;
    if (whole.interrupted()) return Ending::kFirstPassCut;
    whole.monitor().enter("annealing");
    graph_ = run.best.graph();
    order_ = topological_order(parents_of(graph_), random_order(graph_.size(), random_));
    const Problem by_curves = moments_.by_curves();
    if (earlier_ == nullptr) {
      const Problem by_lines = moments_.by_lines();
      reorder(by_lines, by_lines, data_, 1, whole.share(0.1));
    }
    reorder(by_curves, by_curves, data_, 1, whole.share(0.35));
    if (reads_rows && data_.rows() <= kJudgedRows + kJudgedRows / 2) {
      reorder(by_curves, run.problem, data_, 0, whole.share(0.6));
    } else if (reads_rows) {
      const Dataset sample = at_most_rows(data_, kJudgedRows);
      SharedMoments of_sample(sample, options_, problem_, whole);
      reorder(by_curves, of_sample.by_rows(), sample, 0, whole.share(0.6));
    }
    if (reads_rows) settle(run.problem, whole);
    if (!reads_rows) graph_ = scored(graph_, run.problem);
    if (!options_.treewidth) {
      run.best.offer(graph_);
    } else if (!offer_if_narrow(graph_, run.width(), whole, run.best)) {
      Options bounded = options_;
      bounded.method = "anneal";
      const Result narrow = search(by_curves, bounded, limit_, earlier_);
      const ScoredGraph graph =
          checked_families(narrow.parents, problem_.constraints, options_, "");
      run.best.offer(scored(graph, run.problem), narrow.elimination_order);
    }
    return whole.timed() ? Ending::kBudgetSpent : Ending::kConverged;
  }

  /// Kicks go on until so many in a row for each variable have failed; under a time limit, until
  /// that ends. Any effort above the default buys more of them.
  void reorder(const Problem& guide, const Problem& judge, const Dataset& judged, double kicks,
               const Budget& budget) {
    const double patience = std::max(kLeastPatience, kPatiencePerRow * judged.sample_size());
    Descent descent(guide, judge, patience, budget);
    descent.go_to(graph_, order_);
    descent.descend(random_);
    const auto turn_paths = [&] {
      if (&judge == &guide) descent.turn_paths(random_);
    };
    turn_paths();
    const double effort =
        limit_.effort.value_or(1) * options_.chains.value_or(kDefaultChains) / kDefaultChains;
    const double most_idle =
        (kicks * effort + std::max(0.0, effort - 1) / 4) * std::max(guide.variables(), 20);
    for (double idle = 0; (budget.timed() || idle < most_idle) && !descent.ended();)
      idle = descent.kick(random_) ? idle / 2 : idle + 1;
    turn_paths();
    graph_ = descent.graph();
    order_ = descent.order();
  }

  /// Adds and drops parents by the score of the rows, within the ordering.
  void settle(const Problem& problem, const Budget& budget) {
    const std::vector<int> ranks = ranks_in(order_);
    share_out(budget, order_.size(), problem.threads, [&](int child, int number) {
      Worker& worker = problem.worker(number);
      Shortlist allowed;
      for (const int parent : Span(order_.data(), ranks[child])) {
        if (problem.constraints.allows(parent, child)) allowed.variables.push_back(parent);
      }
      ScoredSet& own = graph_[child];
      const FamilyScore first = problem.score->score_one({child, own.parents}, worker);
      own.score = first.score;
      Extensions steps{{}, first.work};
      while (!budget.interrupted()) {
        steps.found.clear();
        problem.score->shrink({child, own.parents}, own.score, steps, worker);
        remove_where(steps.found, [&](const Extension& by) {
          return problem.base[child].parents.contains(by.parent);
        });
        if (steps.found.empty() && problem.constraints.has_room(child, own.parents.size()) &&
            !allowed.variables.empty()) {
          const Pass pass{{child, own.parents}, own.score, problem.noise(), kInfinity, &allowed};
          problem.score->extend({&pass, 1}, &steps, worker);
        }
        keep_best(steps.found, 1);
        if (steps.found.empty() || steps.found[0].gain <= problem.noise()) break;
        const int parent = steps.found[0].parent;
        own = {own.score + steps.found[0].gain, own.parents.contains(parent)
                                                    ? own.parents.without(parent)
                                                    : own.parents.with(parent)};
      }
      return steps.work;
    });
  }

  const Options& options_;
  const SearchLimit& limit_;
  const Result* earlier_;
  Problem problem_;
  Dataset data_;
  bool is_sample_;
  SharedMoments moments_;
  Random random_;
  ScoredGraph graph_;
  std::vector<int> order_;
};

/// Searches a table without missing values, as its score and method have it.
inline Result search_table(const Dataset& data, const Options& options, const SearchLimit& limit,
                           const Result* earlier = nullptr) {
  if (!checked_score(options).has(kFlexible)) return search_data(data, options, limit, earlier);
  if (options.method == "auto" || options.method == "anneal")
    return FlexibleSearch(data, options, limit, earlier).run();
  Result result = search_data(data, options, limit, earlier);
  result.kinds = flexible_kinds(data, result.parents, options.penalty,
                                thread_count(options.threads), limit.whole);
  return result;
}

}  // namespace bnfastcore::detail
