// Exact answers for one row of evidence at a time, and the loop that runs them over a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/infer/propagator.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

inline std::size_t checked_answer_size(double cells) {
  if (cells > kMaxModelCells) {
    fail<TooLargeError>("the answer would take ", readable_bytes(cells * sizeof(double)),
                        "; the limit is ", readable_bytes(kMaxModelCells * sizeof(double)),
                        ". Ask for less at a time");
  }
  return static_cast<std::size_t>(cells);
}

/// For messages. Rows are numbered from 1, and 0 is evidence outside a table.
inline std::string evidence_named(std::size_t row) {
  return row == 0 ? "the evidence" : "row " + std::to_string(row);
}

inline void require_possible_row(double log_probability, std::size_t row) {
  if (!(log_probability > -kInfinity))
    fail(evidence_named(row), " has probability 0 in this network");
}

/// Belongs to one thread. Trees and memory carry over from row to row.
class Inference {
 public:
  explicit Inference(const CompiledModel& compiled)
      : compiled_(&compiled),
        main_(compiled),
        checker_(compiled),
        values_(compiled.model().variables()) {
    query_.observed.resize(values_.size());
  }

  /// Answers throw Cancelled when `cancellation` does.
  void obey(const Cancellation& cancellation) {
    main_.obey(cancellation);
    checker_.obey(cancellation);
  }

  /// Takes the evidence from `code_of(variable)`; any code past the states is no observation.
  template <class CodeOf>
  void observe(const CodeOf& code_of) {
    const int* const states = compiled_->model().states().data();
    for (std::size_t variable = 0; variable < values_.size(); ++variable) {
      const int code = values_[variable] = code_of(static_cast<int>(variable));
      query_.observed[variable] = code >= 0 && code < states[variable] ? 1 : 0;
    }
    row_ = 0;
    planned_ = false;
  }

  void observe(const Dataset& data, std::size_t row) {
    const Columns& columns = DatasetAccess::columns(data);
    observe([&](int variable) { return (*columns[variable])[row]; });
    row_ = row + 1;
  }

  /// The evidence, with whatever `maximise` or `draw` added.
  const std::vector<int>& values() const { return values_; }

  /// Minus infinity for evidence that is impossible.
  double log_likelihood() {
    plan_or_refuse({}, Needs::kAncestors);
    return main_.collect(values_.data());
  }

  /// Writes the targets' posteriors one after another.
  void marginals(const std::vector<int>& targets, double* out) {
    // Many local queries can be within reach when the one tree for all of them is not.
    const bool together =
        targets.size() == 1 || plan(main_, targets, Needs::kNearby) <= kMaxModelCells;
    if (together) {
      find_posteriors(targets, false);
    } else {
      refuse_any_too_wide(targets);
    }
    for (const int target : targets) {
      if (!together) find_posteriors({target}, false);
      main_.marginal(target, out);
      out += compiled_->model().states()[target];
    }
  }

  /// The targets' joint posterior, as a row-major table of so many cells.
  std::vector<double> joint(const std::vector<int>& targets, std::size_t cells,
                            const Cancellation& cancellation) {
    find_posteriors(targets, true);
    std::vector<double> table = cancellation.zeros(cells);
    main_.add_joint(targets, table.data());
    return table;
  }

  /// Gives the unobserved variables their jointly most probable values.
  void maximise() {
    plan_or_refuse({}, Needs::kEverything);
    require_possible(main_.collect(values_.data(), Combine::kMax));
    main_.complete(values_.data(), [](int states, const auto& weight) {
      int best = 0;
      for (int state = 1; state < states; ++state)
        best = weight(state) > weight(best) ? state : best;
      return best;
    });
  }

  /// Draws the unobserved variables from their posterior.
  void draw(Random& random) {
    prepare_draws(Needs::kEverything);
    draw_again(random);
  }

  /// Does the work that many draws share. They then set the unobserved variables that are needed.
  void prepare_draws(Needs needs) {
    plan_or_refuse({}, needs);
    require_possible(main_.collect(values_.data()));
  }

  /// After `prepare_draws`: whether the evidence or a draw gives the variable its value.
  bool sets(int variable) const {
    return query_.observed[variable] != 0 || main_.tree().clique_of(variable) != CliquePlan::kNone;
  }

  void draw_again(Random& random) {
    main_.complete(values_.data(), [&](int states, const auto& weight) {
      double total = 0;
      for (int state = 0; state < states; ++state) total += weight(state);
      return random.weighted(states, total, weight);
    });
  }

  /// The E-step for one row; returns its log-likelihood. A row whose tree would pass `most_cells`
  /// adds only its wholly observed families, and returns 0.
  double add_expected_counts(std::vector<std::vector<double>>& counts, double weight,
                             double most_cells) {
    if (plan(main_, {}, Needs::kAncestors) > most_cells) {
      for_each_observed_family(
          [&](int child, std::size_t entry) { counts[child][entry] += weight; });
      return 0;
    }
    const double log_likelihood = main_.collect(values_.data());
    require_possible(log_likelihood);
    main_.distribute();
    main_.add_expected_counts(counts, weight);
    return log_likelihood;
  }

  /// The work of the last row, whatever rows came before it.
  Work work() const {
    const double on_tree = 300 * main_.tree().cliques() + 6 * std::min(main_.tree().cells(), 1e6);
    return 40 * values_.size() + (planned_ ? static_cast<Work>(on_tree) : 0);
  }

 private:
  /// Evidence far from the targets is checked for being possible if its tree is no larger than
  /// this.
  static constexpr double kCellsToCheck = 1 << 22;

  double plan(Propagator& propagator, const std::vector<int>& targets, Needs needs,
              bool joint = false) {
    query_.targets = targets;
    query_.needs = needs;
    query_.joint = joint;
    planned_ = true;
    return propagator.plan(query_);
  }

  void plan_or_refuse(const std::vector<int>& targets, Needs needs, bool joint = false) {
    const double cells = plan(main_, targets, needs, joint);
    if (cells <= kMaxModelCells) return;
    fail<TooLargeError>("exact inference for this query needs tables of ",
                        readable_bytes(cells * sizeof(double)), ", at width ", main_.tree().width(),
                        "; the limit is ", readable_bytes(kMaxModelCells * sizeof(double)),
                        ". Learn the network with treewidth=, or observe more variables",
                        needs == Needs::kEverything ? "" : "; or samples= gives an estimate");
  }

  /// Descendants come first, since their trees hold their ancestors'.
  void refuse_any_too_wide(std::vector<int> targets) {
    const std::vector<int> rank =
        ranks_in(topological_order(compiled_->model().parents(), indices(values_.size())));
    std::sort(targets.begin(), targets.end(), [&](int a, int b) { return rank[a] > rank[b]; });
    for (const int target : targets) plan_or_refuse({target}, Needs::kNearby);
  }

  void require_possible(double log_probability) const {
    require_possible_row(log_probability, row_);
  }

  void find_posteriors(const std::vector<int>& targets, bool joint) {
    plan_or_refuse(targets, Needs::kNearby, joint);
    require_possible(main_.collect(values_.data()));
    main_.distribute();
    if (!compiled_->has_zeros()) return;
    // CPTs that were left out do not change the answer, unless one of them rules the evidence
    // out.
    for_each_observed_family([&](int child, std::size_t entry) {
      if (compiled_->model().table(child)[entry] == 0) require_possible(-kInfinity);
    });
    if (main_.tree().cliques() < std::count(query_.observed.begin(), query_.observed.end(), 0) &&
        plan(checker_, {}, Needs::kAncestors) <= kCellsToCheck && checker_.tree().cliques() > 0) {
      require_possible(checker_.collect(values_.data()));
    }
  }

  /// Visits each family that is wholly observed, with the entry of its CPT that was.
  template <class Visit>
  void for_each_observed_family(const Visit& visit) const {
    for (int child = 0; child < compiled_->model().variables(); ++child) {
      if (query_.observed[child] == 0) continue;
      std::size_t entry = 0;
      bool whole = true;
      for_each_axis(compiled_->model(), child, [&](int member, std::size_t stride) {
        whole = whole && query_.observed[member] != 0;
        entry += stride * values_[member];
      });
      if (whole) visit(child, entry);
    }
  }

  const CompiledModel* compiled_;
  Propagator main_, checker_;
  std::vector<int> values_;
  Query query_;
  std::size_t row_ = 0;   ///< From 1, for messages; 0 outside a table.
  bool planned_ = false;  ///< Whether the evidence has had a query.
};

/// Enough parts of a table for many threads to finish at about the same time.
inline constexpr std::size_t kRowParts = 1024;

/// Calls `answer(inference, row, part)` with each row observed. The table is cut into `parts`, and
/// each is answered in order by one thread, so sums by part do not depend on `threads`. Returns
/// false if the budget interrupted it.
template <class Answer>
bool for_each_row(const CompiledModel& compiled, const Dataset& data, int threads,
                  const Budget& budget, const Answer& answer, std::size_t parts = kRowParts) {
  check_same_states(compiled.model(), data);
  parts = std::min(parts, data.rows());
  std::vector<std::optional<Inference>> by_worker(threads);
  try {
    parallel_for(parts, threads, [&](int part, int worker) {
      std::optional<Inference>& own = by_worker[worker];
      if (!own) own.emplace(compiled).obey(Cancellation(budget));
      Work work = 0;
      for (std::size_t row = data.rows() * part / parts; row < data.rows() * (part + 1) / parts;
           ++row) {
        own->observe(data, row);
        answer(*own, row, part);
        work += own->work();
      }
      budget.spend(work);
    });
  } catch (const Cancelled&) {
    return false;
  }
  return true;
}

/// The table with its missing values filled by `fill(inference, row)`; nothing if the budget
/// interrupted it.
template <class Fill>
std::optional<Dataset> fill_missing(const CompiledModel& compiled, const Dataset& data, int threads,
                                    const Budget& budget, const Fill& fill) {
  Columns columns = DatasetAccess::columns(data);
  std::vector<std::pair<int, std::vector<std::uint16_t>>> filled;
  for (int variable = 0; variable < data.variables(); ++variable) {
    if (columns[variable]->missing() > 0) filled.emplace_back(variable, data.rows());
  }
  const bool whole = for_each_row(
      compiled, data, threads, budget, [&](Inference& inference, std::size_t row, int /*part*/) {
        fill(inference, row);
        for (auto& [variable, codes] : filled)
          codes[row] = static_cast<std::uint16_t>(inference.values()[variable]);
      });
  if (!whole) return std::nullopt;
  for (const auto& column : filled) {
    columns[column.first] =
        std::make_shared<Column>(data.rows(), data.states(column.first),
                                 [&](std::size_t row) { return column.second[row]; });
  }
  return DatasetAccess::make(std::move(columns), DatasetAccess::counts(data));
}

}  // namespace bnfastcore::detail
