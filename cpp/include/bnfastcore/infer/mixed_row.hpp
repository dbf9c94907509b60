// Answers for one row of evidence on a mixed model, and the loop that runs them over a table.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/exact_region.hpp"
#include "bnfastcore/infer/importance_sampler.hpp"
#include "bnfastcore/model/column_writer.hpp"

namespace bnfastcore::detail {

/// When a region is sampled, and how.
struct Sampling {
  double most_exact_cells;  ///< With 0, every region is sampled.
  std::size_t samples;
  std::uint64_t seed;
  int threads = 1;  ///< For one region.
};

/// Belongs to one thread.
class MixedRow {
 public:
  MixedRow(const CompiledMixedModel& compiled, const Sampling& sampling,
           const Cancellation& cancellation)
      : compiled_(compiled),
        sampling_(sampling),
        region_(compiled),
        exact_(region_),
        sampler_(region_, sampling.threads),
        given_(compiled.rank.size()) {
    region_.cancellation = cancellation;
  }
  MixedRow(const MixedRow&) = delete;
  MixedRow& operator=(const MixedRow&) = delete;

  /// Takes each variable's state or value from `value_of(variable)`; NaN is no observation. Rows
  /// of a table are numbered from 1.
  template <class ValueOf>
  void observe(const ValueOf& value_of, std::size_t row = 0) {
    for (int variable = 0; variable < variables(); ++variable) {
      const double value = given_[variable] = value_of(variable);
      region_.query.observed[variable] = std::isnan(value) ? 0 : 1;
      if (std::isnan(value)) continue;
      const Scale* const scale = locals().scale(variable).get();
      region_.row.codes[variable] = scale != nullptr ? scale->bin(value) : static_cast<int>(value);
      if (scale != nullptr) region_.row.values[variable] = scale->to_modelled(value);
    }
    row_ = row;
    random_ = Random(sampling_.seed, row);
    sampled_ = false;
    work_ = kWorkPerVariable * given_.size();
    region_.cancellation.tick(work_);
  }

  void forget(int variable) { region_.query.observed[variable] = 0; }

  /// The evidence, with whatever `estimate` or `draw` added.
  const Assignment& values() const { return region_.row; }
  /// Whether any answer for this row was sampled.
  bool sampled() const { return sampled_; }
  Work work() const { return work_; }
  const Cancellation& cancellation() const { return region_.cancellation; }

  /// The logarithm of the evidence's density in the variables' own units, and its standard error.
  std::pair<double, double> log_likelihood() {
    double sum = log_observed_families();
    double variance = 0;
    for (int variable = 0; variable < variables(); ++variable) {
      if (locals().continuous(variable) && !region_.hidden(variable))
        sum += locals().scale(variable)->log_jacobian(given_[variable]);
    }
    for_each_region({}, [&] {
      if (exact_.plan(sampling_.most_exact_cells)) {
        sum += exact_.solve();
      } else if (sum += run_sampler({}); sum > -kInfinity) {
        variance += sampler_.summary().variance_of_logarithm();
      }
    });
    return {sum, std::sqrt(variance)};
  }

  std::vector<Posterior> marginals(const std::vector<int>& targets) {
    check_observed_families();
    std::map<int, Posterior> found;
    std::vector<int> open;
    for (const int target : targets) {
      if (region_.hidden(target)) {
        open.push_back(target);
      } else {
        found[target] = certain(target);
      }
    }
    const auto close = [&] {
      const auto is_found = [&](int target) { return found.count(target) > 0; };
      open.erase(std::remove_if(open.begin(), open.end(), is_found), open.end());
    };
    answer_exactly(open, found);
    if (open.size() > 1 && sampling_.most_exact_cells > 0) {
      // A target alone needs less of the model, which may be within reach when all of it is not.
      close();
      for (const int target : open) answer_exactly({target}, found);
    }
    close();
    for_each_region_of(open, [&](const std::vector<int>& inside) {
      require_agreement(run_sampler(inside));
      for (std::size_t place = 0; place < inside.size(); ++place) {
        region_.cancellation.tick(
            locals().continuous(inside[place]) ? kWorkPerDraw * sampling_.samples : 1);
        found[inside[place]] = sampler_.summary().marginal(place);
      }
    });
    std::vector<Posterior> posteriors;
    posteriors.reserve(targets.size());
    for (const int target : targets) posteriors.push_back(std::move(found[target]));
    return posteriors;
  }

  /// Of discrete variables, row-major.
  Posterior joint(const std::vector<int>& targets) {
    const std::vector<int>& states = locals().states();
    const std::size_t cells = checked_answer_size(cells_of(targets, states));
    check_observed_families();
    const std::vector<int> open = hidden_among(targets);
    region_.start(open);
    region_.grow(open);
    Posterior posterior;
    if (exact_.plan(sampling_.most_exact_cells, open)) {
      require_possible(exact_.solve());
      posterior.probabilities = exact_.probabilities(open);
    } else {
      require_agreement(run_sampler(open, true));
      posterior = sampler_.summary().joint();
    }
    // The observed targets take their places among the others.
    for (std::vector<double>* table : {&posterior.probabilities, &posterior.standard_errors}) {
      if (table->empty()) continue;
      const std::vector<double> of_open = std::exchange(*table, region_.cancellation.zeros(cells));
      for_each_configuration(open, states, region_.row.codes, [&](std::size_t entry) {
        region_.cancellation.tick(targets.size());
        (*table)[entry_of(targets, states, region_.row.codes)] = of_open[entry];
      });
    }
    return posterior;
  }

  /// Gives each unobserved variable its most probable state, or its mean on the modelled scale.
  void estimate() {
    check_observed_families();
    for_each_region(hidden_among(locals().order()),
                    [&] { solve_then([](auto& solution) { solution.estimate(); }); });
  }

  /// Draws the unobserved variables from their posterior.
  void draw() {
    for_each_region({}, [&] { solve_then([&](auto& solution) { solution.draw(random_); }); });
    draw_the_rest(region_.row);
  }

  /// The same for many rows, which share the work of solving each region.
  void draw(std::vector<Assignment>& rows) {
    check_observed_families();
    std::fill(rows.begin(), rows.end(), region_.row);
    for_each_region({}, [&] {
      solve_then([&](auto& solution) {
        for (Assignment& row : rows) {
          region_.cancellation.tick(kWorkPerDraw * region_.variables().size());
          solution.draw(random_);
          for (const int variable : region_.variables()) {
            row.codes[variable] = region_.row.codes[variable];
            row.values[variable] = region_.row.values[variable];
          }
        }
      });
    });
    for (Assignment& row : rows) draw_the_rest(row);
  }

  /// Refuses evidence that some wholly observed family rules out.
  void check_observed_families() const {
    if (compiled_.graph.has_zeros()) require_possible(log_observed_families());
  }

 private:
  static constexpr Work kWorkPerVariable = 40;
  static constexpr Work kWorkPerUnknown = 1500;
  static constexpr Work kWorkPerDraw = 150;

  const Conditionals& locals() const { return compiled_.locals; }
  int variables() const { return static_cast<int>(given_.size()); }

  std::vector<int> hidden_among(const std::vector<int>& listed) const {
    std::vector<int> hidden;
    std::copy_if(listed.begin(), listed.end(), std::back_inserter(hidden),
                 [&](int variable) { return region_.hidden(variable); });
    return hidden;
  }

  /// Visits every region that the targets or the evidence need.
  template <class Visit>
  void for_each_region(const std::vector<int>& targets, const Visit& visit) {
    region_.start(targets);
    for (int variable = 0; variable < variables(); ++variable) {
      if (!region_.waiting(variable)) continue;
      region_.grow({&variable, 1});
      work_ += kWorkPerUnknown * region_.variables().size();
      visit();
    }
  }

  /// Calls `visit(the targets in it)` for each region that has some of these unobserved targets.
  template <class Visit>
  void for_each_region_of(std::vector<int> targets, const Visit& visit) {
    if (targets.empty()) return;
    region_.start(targets);
    while (!targets.empty()) {
      region_.grow({targets.data(), 1});
      const auto inside = std::stable_partition(
          targets.begin(), targets.end(), [&](int target) { return region_.waiting(target); });
      visit(std::vector<int>(inside, targets.end()));
      targets.erase(inside, targets.end());
    }
  }

  /// Adds those of the targets that have an exact answer.
  void answer_exactly(const std::vector<int>& targets, std::map<int, Posterior>& found) {
    for_each_region_of(targets, [&](const std::vector<int>& inside) {
      if (!exact_.plan(sampling_.most_exact_cells)) return;
      require_possible(exact_.solve());
      std::map<std::size_t, std::vector<int>> by_block;
      for (const int target : inside) {
        if (!locals().continuous(target)) {
          found[target].probabilities = exact_.probabilities({target});
        } else if (exact_.answers(target)) {
          by_block[region_.block_of(target)].push_back(target);
        }
      }
      for (const auto& [block, members] : by_block) {
        std::vector<Mixture> mixtures = exact_.mixtures(members);
        for (std::size_t index = 0; index < members.size(); ++index) {
          found[members[index]].continuous.emplace(std::move(mixtures[index]),
                                                   locals().scale(members[index]));
        }
      }
    });
  }

  /// What is no ancestor of the evidence follows from its parents.
  void draw_the_rest(Assignment& row) {
    region_.cancellation.tick(kWorkPerVariable * given_.size());
    for (const int variable : locals().order()) {
      if (!region_.needed(variable)) locals().draw(variable, row, random_);
    }
  }

  template <class Use>
  void solve_then(const Use& use) {
    if (exact_.plan(sampling_.most_exact_cells)) {
      require_possible(exact_.solve());
      use(exact_);
    } else {
      require_agreement(run_sampler(region_.variables()));
      use(sampler_);
    }
  }

  double run_sampler(const std::vector<int>& kept, bool together = false) {
    sampled_ = true;
    work_ += kWorkPerDraw * sampling_.samples * region_.variables().size();
    return sampler_.run(sampling_.samples, kept, together, random_);
  }

  Posterior certain(int variable) const {
    Posterior posterior;
    if (locals().continuous(variable)) {
      posterior.continuous.emplace(Mixture{{1, {given_[variable], 0}}}, std::make_shared<Scale>());
    } else {
      posterior.probabilities.resize(locals().states()[variable]);
      posterior.probabilities[region_.row.codes[variable]] = 1;
    }
    return posterior;
  }

  double log_observed_families() const {
    double sum = 0;
    for (int child = 0; child < variables(); ++child) {
      bool whole = true;
      region_.for_each_hidden(child, [&](int /*member*/) { whole = false; });
      if (whole) sum += locals().log_density(child, region_.row);
    }
    return sum;
  }

  void require_possible(double log_density) const { require_possible_row(log_density, row_); }

  void require_agreement(double log_density) const {
    if (log_density > -kInfinity) return;
    fail("none of ", sampling_.samples, " samples agrees with ", evidence_named(row_),
         ", which is impossible or very rare in this network");
  }

  const CompiledMixedModel& compiled_;
  Sampling sampling_;
  Region region_;
  ExactRegion exact_;
  ImportanceSampler sampler_;
  std::vector<double> given_;  ///< In the variables' own units.
  std::size_t row_ = 0;
  Random random_{0};
  bool sampled_ = false;
  Work work_ = 0;
};

/// Calls `answer(inference, row)` with each row observed. Each row has its own random numbers, so
/// answers do not depend on `threads`. Returns the number of rows for which it sampled, and throws
/// Cancelled if the budget is interrupted.
template <class Answer>
std::size_t for_each_mixed_row(const CompiledMixedModel& compiled, const Dataset& data,
                               const Sampling& sampling, int threads, const Budget& budget,
                               const Answer& answer) {
  check_same_states(compiled.locals.model(), data);
  const Columns& columns = DatasetAccess::columns(data);
  const std::size_t parts = std::min(kRowParts, data.rows());
  std::vector<std::optional<MixedRow>> by_worker(threads);
  std::atomic<std::size_t> sampled{0};
  parallel_for(parts, threads, [&](int part, int worker) {
    std::optional<MixedRow>& own = by_worker[worker];
    if (!own) own.emplace(compiled, sampling, Cancellation(budget));
    Work work = 0;
    for (std::size_t row = data.rows() * part / parts; row < data.rows() * (part + 1) / parts;
         ++row) {
      const auto value_of = [&](int variable) -> double {
        const Column& column = *columns[variable];
        if (column.continuous()) return column.measured()[row];
        return column[row] < column.states() ? column[row] : std::nan("");
      };
      own->observe(value_of, row + 1);
      answer(*own, row);
      work += own->work();
      if (own->sampled()) ++sampled;
    }
    budget.spend(work);
  });
  return sampled;
}

/// The table with its missing values filled by `fill(inference)`, and the number of rows sampled.
template <class Fill>
std::pair<Dataset, std::size_t> fill_mixed(const CompiledMixedModel& compiled, const Dataset& data,
                                           const Sampling& sampling, int threads,
                                           const Budget& budget, const Fill& fill) {
  check_same_states(compiled.locals.model(), data);
  Columns columns = DatasetAccess::columns(data);
  std::vector<ColumnWriter> writers;
  for (int variable = 0; variable < data.variables(); ++variable) {
    if (columns[variable]->missing() > 0)
      writers.emplace_back(compiled.locals, variable, *columns[variable]);
  }
  const std::size_t sampled = for_each_mixed_row(
      compiled, data, sampling, threads, budget, [&](MixedRow& inference, std::size_t row) {
        fill(inference);
        for (ColumnWriter& writer : writers) {
          const Column& column = *columns[writer.variable()];
          if (column[row] == column.states()) writer.write(row, inference.values());
        }
      });
  for (ColumnWriter& writer : writers) {
    const int variable = writer.variable();
    columns[variable] = std::move(writer).finish();
  }
  return {DatasetAccess::make(std::move(columns), DatasetAccess::counts(data)), sampled};
}

}  // namespace bnfastcore::detail
