// Exact answers for one row of evidence on a model of CPTs, by junction trees.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/infer/tree/propagator.hpp"
#include "bnfastcore/support/function_ref.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread. Trees and memory carry over from row to row.
class TreeSolver {
 public:
  explicit TreeSolver(const CompiledModel& compiled)
      : compiled_(&compiled),
        main_(compiled),
        checker_(compiled),
        row_(compiled.model().variables()) {
    query_.observed.resize(row_.codes.size());
  }

  /// Answers throw Cancelled when `cancellation` does, and TooLargeError if their tree would
  /// have more than so many entries.
  void obey(const Cancellation& cancellation, double most_cells = kMaxModelCells) {
    most_cells_ = most_cells;
    main_.obey(cancellation);
    checker_.obey(cancellation);
  }

  /// Takes the evidence from `code_of(variable)`; any code past the states is no observation.
  template <class CodeOf>
  void observe(const CodeOf& code_of, std::size_t row_number = 0) {
    const int* const states = compiled_->model().states().data();
    for (std::size_t variable = 0; variable < row_.codes.size(); ++variable) {
      const int code = row_.codes[variable] = code_of(static_cast<int>(variable));
      query_.observed[variable] = code >= 0 && code < states[variable] ? 1 : 0;
    }
    row_number_ = row_number;
    planned_ = false;
  }

  /// A variable's observed state, or NaN.
  double evidence(int variable) const {
    return query_.observed[variable] != 0 ? row_.codes[variable] : std::nan("");
  }

  /// The evidence, with whatever `maximise` or `draw` added.
  const Assignment& values() const { return row_; }

  /// Minus infinity for evidence that is impossible.
  double log_likelihood() {
    plan_or_refuse({}, Needs::kAncestors);
    return main_.collect(row_.codes.data());
  }

  /// Writes each target's posterior where `room_for(its place among the targets)` points.
  void marginals(const std::vector<int>& targets, FunctionRef<double*(std::size_t)> room_for) {
    // Many local queries can be within reach when the one tree for all of them is not.
    const bool together =
        targets.size() == 1 || plan(main_, targets, Needs::kNearby) <= most_cells_;
    if (together) {
      find_posteriors(targets, false);
    } else {
      refuse_any_too_wide(targets);
    }
    for (std::size_t place = 0; place < targets.size(); ++place) {
      if (!together) find_posteriors({targets[place]}, false);
      main_.marginal(targets[place], room_for(place));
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
    require_possible(main_.collect(row_.codes.data(), Combine::kMax));
    main_.complete(row_.codes.data(), [](int states, const auto& weight) {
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
    require_possible(main_.collect(row_.codes.data()));
  }

  void draw_again(Random& random) {
    main_.complete(row_.codes.data(), [&](int states, const auto& weight) {
      double total = 0;
      for (int state = 0; state < states; ++state) total += weight(state);
      return random.weighted(states, total, weight);
    });
  }

  /// After `prepare_draws`: draws those, and then the other variables from their parents.
  const Assignment& draw_all_again(Random& random) {
    draw_again(random);
    for (const int variable : compiled_->model().order()) {
      if (query_.observed[variable] == 0 && main_.tree().clique_of(variable) == CliquePlan::kNone)
        compiled_->model().draw(variable, row_, random);
    }
    return row_;
  }

  /// The E-step for one row. A row whose tree would pass `most_cells` adds only its wholly observed
  /// families.
  void add_expected_counts(std::vector<std::vector<double>>& counts, double weight,
                           double most_cells) {
    if (plan(main_, {}, Needs::kAncestors) > most_cells) {
      for_each_observed_family(
          [&](int child, std::size_t entry) { counts[child][entry] += weight; });
      return;
    }
    require_possible(main_.collect(row_.codes.data()));
    main_.distribute();
    main_.add_expected_counts(counts, weight);
  }

  /// The work of the last row, whatever rows came before it.
  Work work() const {
    const double on_tree = 300 * main_.tree().cliques() + 6 * std::min(main_.tree().cells(), 1e6);
    return 40 * row_.codes.size() + (planned_ ? static_cast<Work>(on_tree) : 0);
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
    if (cells <= most_cells_) return;
    fail<TooLargeError>("exact inference for this query needs tables of ",
                        readable_bytes(cells * sizeof(double)), ", at width ", main_.tree().width(),
                        "; the limit is ", readable_bytes(kMaxModelCells * sizeof(double)),
                        ". Learn the network with treewidth=, or observe more variables",
                        needs == Needs::kEverything ? "" : "; or samples= gives an estimate");
  }

  /// Descendants come first, since their trees hold their ancestors'.
  void refuse_any_too_wide(std::vector<int> targets) {
    std::sort(targets.begin(), targets.end(),
              [&](int a, int b) { return compiled_->rank(a) > compiled_->rank(b); });
    for (const int target : targets) plan_or_refuse({target}, Needs::kNearby);
  }

  void require_possible(double log_probability) const {
    require_possible_row(log_probability, row_number_);
  }

  void find_posteriors(const std::vector<int>& targets, bool joint) {
    plan_or_refuse(targets, Needs::kNearby, joint);
    require_possible(main_.collect(row_.codes.data()));
    main_.distribute();
    if (!compiled_->has_zeros()) return;
    // CPTs that were left out do not change the answer, unless one of them rules the evidence
    // out.
    for_each_observed_family([&](int child, std::size_t entry) {
      if (compiled_->table(child)[entry] == 0) require_possible(-kInfinity);
    });
    if (main_.tree().cliques() < std::count(query_.observed.begin(), query_.observed.end(), 0) &&
        plan(checker_, {}, Needs::kAncestors) <= kCellsToCheck && checker_.tree().cliques() > 0) {
      require_possible(checker_.collect(row_.codes.data()));
    }
  }

  /// Visits each family that is wholly observed, with the entry of its CPT that was.
  template <class Visit>
  void for_each_observed_family(const Visit& visit) const {
    for (int child = 0; child < compiled_->model().variables(); ++child) {
      if (query_.observed[child] == 0) continue;
      std::size_t entry = 0;
      bool whole = true;
      compiled_->for_each_axis(child, [&](int member, std::size_t stride) {
        whole = whole && query_.observed[member] != 0;
        entry += stride * row_.codes[member];
      });
      if (whole) visit(child, entry);
    }
  }

  const CompiledModel* compiled_;
  Propagator main_, checker_;
  Assignment row_;
  double most_cells_ = kMaxModelCells;
  Query query_;
  std::size_t row_number_ = 0;  ///< From 1, for messages; 0 outside a table.
  bool planned_ = false;        ///< Whether the evidence has had a query.
};

}  // namespace bnfastcore::detail
