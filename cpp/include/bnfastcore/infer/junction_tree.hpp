// Exact inference in a discrete model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/model/column_writer.hpp"

namespace bnfastcore {

/// Pairs of a variable and its observed state.
using Evidence = std::vector<std::pair<int, int>>;

struct BatchOptions {
  std::optional<int> threads;  ///< By default, the cores that this process may use.
  ProgressCallback progress;   ///< Cancelling throws Cancelled.
};

/// Threads may share one. Impossible evidence throws Error, and a query that needs too much
/// memory throws TooLargeError before allocating it. A progress callback that cancels a query
/// makes it throw Cancelled.
class JunctionTree {
 public:
  /// Pass the elimination order of a bounded result: no tree is then larger than that order's.
  explicit JunctionTree(const Model& model, const std::vector<int>& elimination_order = {})
      : shared_(std::make_shared<Shared>(model, elimination_order)) {
    if (model.has_continuous())
      detail::fail("a junction tree needs a discrete model; use MixedInference for this one");
    if (!elimination_order.empty()) detail::check_order(elimination_order, model.variables());
  }

  const Model& model() const { return shared_->compiled.model(); }

  /// Each target's posterior.
  std::vector<std::vector<double>> marginals(const std::vector<int>& targets,
                                             const Evidence& evidence = {},
                                             const ProgressCallback& progress = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    std::size_t states = 0;
    for (const int target : targets) states += model().states()[target];
    std::vector<double> all(states);
    ask(evidence, progress,
        [&](detail::Inference& inference, const detail::Cancellation& /*cancellation*/) {
          inference.marginals(targets, all.data());
        });
    std::vector<std::vector<double>> posteriors;
    posteriors.reserve(targets.size());
    auto next = all.begin();
    for (const int target : targets) {
      posteriors.emplace_back(next, next + model().states()[target]);
      next += model().states()[target];
    }
    return posteriors;
  }

  /// The targets' joint posterior, row-major in their order.
  std::vector<double> joint(const std::vector<int>& targets, const Evidence& evidence = {},
                            const ProgressCallback& progress = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    double cells = 1;
    for (const int target : targets) cells *= model().states()[target];
    const std::size_t size = detail::checked_answer_size(cells);
    return ask(evidence, progress,
               [&](detail::Inference& inference, const detail::Cancellation& cancellation) {
                 return inference.joint(targets, size, cancellation);
               });
  }

  /// The most probable state of all variables together.
  std::vector<int> most_probable(const Evidence& evidence = {},
                                 const ProgressCallback& progress = {}) const {
    return ask(evidence, progress,
               [&](detail::Inference& inference, const detail::Cancellation& /*cancellation*/) {
                 inference.maximise();
                 return inference.values();
               });
  }

  /// Independent rows from the posterior.
  Dataset sample(std::size_t rows, const Evidence& evidence, std::uint64_t seed = 0,
                 const ProgressCallback& progress = {}) const {
    const detail::Conditionals locals(model());
    detail::Assignment row(model().variables());
    detail::Random random(seed);
    return ask(evidence, progress,
               [&](detail::Inference& inference, const detail::Cancellation& cancellation) {
                 inference.prepare_draws(detail::Needs::kAncestors);
                 const auto next = [&]() -> const detail::Assignment& {
                   inference.draw_again(random);
                   row.codes = inference.values();
                   for (const int variable : locals.order()) {
                     if (!inference.sets(variable)) locals.draw(variable, row, random);
                   }
                   return row;
                 };
                 return detail::DatasetAccess::make(
                     detail::write_sample(locals, rows, cancellation, next), {});
               });
  }

  /// For each row, the logarithm of the probability of the values that it has.
  std::vector<double> log_likelihood(const Dataset& data, const BatchOptions& options = {}) const {
    std::vector<double> logarithms(data.rows());
    ask_each_row(data, options, [&](detail::Inference& inference, std::size_t row, int /*part*/) {
      logarithms[row] = inference.log_likelihood();
    });
    return logarithms;
  }

  /// [row][state]: the target's posterior given the rest of each row. Its own column is ignored.
  std::vector<double> posteriors(const Dataset& data, int target,
                                 const BatchOptions& options = {}) const {
    detail::check_same_states(model(), data);
    detail::check_variable(target, model().variables());
    const int states = model().states()[target];
    std::vector<double> table(
        detail::checked_answer_size(static_cast<double>(data.rows()) * states));
    detail::Columns columns = detail::DatasetAccess::columns(data);
    columns[target] = std::make_shared<detail::Column>(data.rows(), states,
                                                       [&](std::size_t /*row*/) { return states; });
    const std::vector<int> targets{target};
    ask_each_row(detail::DatasetAccess::make(columns, {}), options,
                 [&](detail::Inference& inference, std::size_t row, int /*part*/) {
                   inference.marginals(targets, &table[row * states]);
                 });
    return table;
  }

  /// The table with each row's missing values filled by their jointly most probable values.
  Dataset impute(const Dataset& data, const BatchOptions& options = {}) const {
    return fill(data, options,
                [](detail::Inference& inference, std::size_t /*row*/) { inference.maximise(); });
  }

  /// The table with each row's missing values drawn from their joint posterior.
  Dataset draw_missing(const Dataset& data, std::uint64_t seed = 0,
                       const BatchOptions& options = {}) const {
    return fill(data, options, [=](detail::Inference& inference, std::size_t row) {
      detail::Random random(seed, row);
      inference.draw(random);
    });
  }

 private:
  struct Shared {
    Shared(const Model& model, const std::vector<int>& order)
        : compiled(model, order), inference(compiled) {}
    detail::CompiledModel compiled;
    /// Kept so that the next query with the same variables observed reuses the tree.
    detail::Inference inference;
    std::mutex inference_in_use;
  };

  template <class Answer>
  std::invoke_result_t<Answer, detail::Inference&, detail::Cancellation> ask(
      const Evidence& evidence, const ProgressCallback& progress, const Answer& answer) const {
    std::vector<int> codes(model().variables(), kMissing);
    for (const auto& [variable, state] : evidence) {
      detail::check_variable(variable, codes.size());
      if (state < 0 || state >= model().states()[variable])
        detail::fail(detail::Named{variable}, " has no state ", state);
      if (std::exchange(codes[variable], state) != kMissing)
        detail::fail(detail::Named{variable}, " is in the evidence twice");
    }
    const std::unique_lock<std::mutex> lock(shared_->inference_in_use, std::try_to_lock);
    std::optional<detail::Inference> own;
    detail::Inference& inference = lock ? shared_->inference : own.emplace(shared_->compiled);
    inference.observe([&](int variable) { return codes[variable]; });
    return detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
      inference.obey(cancellation);
      return answer(inference, cancellation);
    });
  }

  template <class Answer>
  void ask_each_row(const Dataset& data, const BatchOptions& options, const Answer& answer) const {
    detail::ProgressMonitor monitor(options.progress);
    if (!detail::for_each_row(shared_->compiled, data, detail::thread_count(options.threads),
                              detail::Budget(monitor), answer)) {
      throw Cancelled();
    }
  }

  template <class Fill>
  Dataset fill(const Dataset& data, const BatchOptions& options, const Fill& fill_row) const {
    detail::ProgressMonitor monitor(options.progress);
    const std::optional<Dataset> filled =
        detail::fill_missing(shared_->compiled, data, detail::thread_count(options.threads),
                             detail::Budget(monitor), fill_row);
    if (!filled) throw Cancelled();
    return *filled;
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace bnfastcore
