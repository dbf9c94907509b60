// Answers for one row of evidence at a time, by whichever method the model allows, and the loop
// that runs them over a table.
//
// A model of CPTs alone goes to a junction tree. Any other is split into regions, which are solved
// exactly where they can be and sampled elsewhere.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/region_solver.hpp"
#include "bnfastcore/infer/tree/tree_solver.hpp"
#include "bnfastcore/model/column_writer.hpp"
#include "bnfastcore/support/function_ref.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread. Trees and memory carry over from row to row.
class Solver {
 public:
  explicit Solver(const CompiledModel& compiled) : compiled_(compiled) {
    if (compiled.model().all_tables()) tree_.emplace(compiled);
  }

  /// Comes before any evidence. Answers throw Cancelled when the cancellation does.
  void configure(const Sampling& sampling, const Cancellation& cancellation) {
    sampling_ = sampling;
    cancellation_ = cancellation;
    regions_.reset();
    if (tree_) tree_->obey(cancellation, sampling.most_tree_cells.value_or(kMaxModelCells));
  }

  /// Takes each variable's state or value; NaN is no observation.
  void observe(const std::vector<double>& values) {
    start([&](int variable) { return values[variable]; },
          [&](int variable) {
            return std::isnan(values[variable]) ? kMissing : static_cast<int>(values[variable]);
          },
          0);
  }

  void observe(const Dataset& data, std::size_t row) {
    const Columns& columns = DatasetAccess::columns(data);
    const auto value_of = [&](int variable) -> double {
      const Column& column = *columns[variable];
      if (column.continuous()) return column.measured()[row];
      return column[row] < column.states() ? column[row] : std::nan("");
    };
    start(value_of, [&](int variable) { return (*columns[variable])[row]; }, row + 1);
  }

  /// The evidence, with whatever `estimate` or `draw` added.
  const Assignment& values() const { return on_tree_ ? tree_->values() : regions_->values(); }
  /// Whether any answer for this evidence was sampled.
  bool sampled() const { return !on_tree_ && regions_->sampled(); }
  Work work() const { return on_tree_ ? tree_->work() : regions_->work(); }
  /// For a model of CPTs alone.
  TreeSolver& tree() { return tree_.value(); }

  /// The logarithm of the evidence's density in the variables' own units, and its standard error.
  std::pair<double, double> log_likelihood() {
    double exact = 0;
    if (tried_tree([&] { exact = tree_->log_likelihood(); })) return {exact, 0};
    return regions_->log_likelihood();
  }

  std::vector<Posterior> marginals(const std::vector<int>& targets) {
    const std::vector<int>& states = compiled_.model().states();
    std::vector<Posterior> posteriors(targets.size());
    const auto room_for = [&](std::size_t place) {
      posteriors[place].probabilities.resize(states[targets[place]]);
      return posteriors[place].probabilities.data();
    };
    if (tried_tree([&] { tree_->marginals(targets, room_for); })) return posteriors;
    return regions_->marginals(targets);
  }

  /// For one target, unobserved: writes what `Inference::posteriors` gives a row, and returns its
  /// standard error.
  double summarise(const std::vector<int>& target, const std::vector<double>& levels, double* out) {
    if (tried_tree([&] { tree_->marginals(target, [=](std::size_t) { return out; }); })) return 0;
    const Posterior posterior = std::move(regions_->marginals(target).front());
    std::copy(posterior.probabilities.begin(), posterior.probabilities.end(), out);
    if (posterior.continuous) {
      *out++ = posterior.continuous->mean();
      *out++ = posterior.continuous->sd();
      for (const double level : levels) *out++ = posterior.continuous->quantile(level);
    }
    const std::vector<double>& errors = posterior.standard_errors;
    return errors.empty() ? 0 : errors[mode_of(errors)];
  }

  /// Of discrete variables, row-major.
  Posterior joint(const std::vector<int>& targets) {
    const std::size_t cells = checked_answer_size(cells_of(targets, compiled_.model().states()));
    Posterior exact;
    if (tried_tree([&] { exact.probabilities = tree_->joint(targets, cells, cancellation_); }))
      return exact;
    return regions_->joint(targets, cells);
  }

  /// Gives the unobserved discrete variables their jointly most probable states, and the continuous
  /// ones their means.
  void estimate() {
    if (!tried_tree([&] { tree_->maximise(); })) regions_->estimate();
  }

  /// Draws the unobserved variables from their posterior.
  void draw() {
    Random random(sampling_.seed, row_ - 1);
    if (!tried_tree([&] { tree_->draw(random); })) regions_->draw();
  }

  /// Rows from the posterior.
  Columns sample(std::size_t rows) {
    Random random(sampling_.seed);
    if (!tried_tree([&] { tree_->prepare_draws(Needs::kAncestors); }))
      return regions_->sample(rows);
    return write_sample(compiled_.model(), rows, cancellation_,
                        [&]() -> const Assignment& { return tree_->draw_all_again(random); });
  }

 private:
  /// Rows of a table are numbered from 1, and 0 is evidence outside a table.
  template <class ValueOf, class CodeOf>
  void start(const ValueOf& value_of, const CodeOf& code_of, std::size_t row) {
    row_ = row;
    on_tree_ = tree_.has_value();
    if (on_tree_) {
      tree_->observe(code_of, row);
    } else {
      regions().observe(value_of, row);
    }
  }

  RegionSolver& regions() {
    return regions_ ? *regions_ : regions_.emplace(compiled_, sampling_, cancellation_);
  }

  /// Whether the tree gave the answer. If not, the regions have the evidence.
  bool tried_tree(FunctionRef<void()> answer) {
    if (!on_tree_) return false;
    try {
      if (sampling_.most_tree_cells != 0) {
        answer();
        return true;
      }
    } catch (const TooLargeError&) {
      if (!sampling_.most_tree_cells) throw;
    }
    on_tree_ = false;
    regions().observe([&](int variable) { return tree_->evidence(variable); }, row_);
    return false;
  }

  const CompiledModel& compiled_;
  Sampling sampling_;
  Cancellation cancellation_;
  std::optional<TreeSolver> tree_;
  std::optional<RegionSolver> regions_;
  bool on_tree_ = false;
  std::size_t row_ = 0;
};

/// Answers the rows of a table on several threads. Each row has its own random numbers, so no
/// answer depends on the threads. Throws Cancelled if the budget is interrupted.
struct TableSolver {
  /// Enough parts of a table for many threads to finish at about the same time.
  static constexpr std::size_t kParts = 1024;

  const CompiledModel& compiled;
  Sampling sampling;
  int threads;
  const Budget& budget;

  /// Calls `answer(solver, row, part)` with each row observed, and returns the number of rows that
  /// were sampled. One thread answers a part, in order, so sums by part are reproducible.
  std::size_t for_each_row(const Dataset& data, FunctionRef<void(Solver&, std::size_t, int)> answer,
                           std::size_t parts = kParts) const {
    check_same_states(compiled.model(), data);
    parts = std::min(parts, data.rows());
    std::vector<std::optional<Solver>> by_worker(threads);
    std::atomic<std::size_t> sampled{0};
    parallel_for(parts, threads, [&](int part, int worker) {
      std::optional<Solver>& own = by_worker[worker];
      if (!own) own.emplace(compiled).configure(sampling, Cancellation(budget));
      Work work = 0;
      for (std::size_t row = data.rows() * part / parts; row < data.rows() * (part + 1) / parts;
           ++row) {
        own->observe(data, row);
        answer(*own, row, part);
        work += own->work();
        if (own->sampled()) ++sampled;
      }
      budget.spend(work);
    });
    return sampled;
  }

  /// The table with its missing values filled by `Solver::estimate` or `Solver::draw`.
  Imputation filled(const Dataset& data, void (Solver::*fill)()) const {
    check_same_states(compiled.model(), data);
    Columns columns = DatasetAccess::columns(data);
    std::vector<ColumnWriter> writers;
    for (int variable = 0; variable < data.variables(); ++variable) {
      if (columns[variable]->missing() > 0)
        writers.emplace_back(compiled.model(), variable, *columns[variable]);
    }
    const std::size_t sampled = for_each_row(data, [&](Solver& solver, std::size_t row, int) {
      (solver.*fill)();
      for (ColumnWriter& writer : writers) writer.fill(row, solver.values());
    });
    for (ColumnWriter& writer : writers) {
      const int variable = writer.variable();
      columns[variable] = std::move(writer).finish();
    }
    return {DatasetAccess::make(std::move(columns), DatasetAccess::counts(data)), sampled};
  }
};

}  // namespace bnfastcore::detail
