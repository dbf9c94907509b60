// Answers for one row of evidence, region by region: exact where that can be, and else sampled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/gaussian/exact_region.hpp"
#include "bnfastcore/infer/sampling/importance_sampler.hpp"
#include "bnfastcore/model/column_writer.hpp"
#include "bnfastcore/support/function_ref.hpp"

namespace bnfastcore::detail {

/// When an answer is sampled, and how.
struct Sampling {
  double most_region_cells = 0;  ///< A region that needs larger tables is sampled.
  std::size_t samples = 0;
  /// More is drawn until the effective samples are so many. If that fails, the answer is refused.
  double fewest_effective = 0;
  std::uint64_t seed = 0;
  std::optional<int> threads = 1;  ///< For one region.
  /// A model of CPTs whose tree would be larger is sampled. Without this, it is refused.
  std::optional<double> most_tree_cells{};
};

/// Belongs to one thread.
class RegionSolver {
 public:
  RegionSolver(const CompiledModel& compiled, const Sampling& sampling,
               const Cancellation& cancellation)
      : compiled_(compiled),
        sampling_(sampling),
        region_(compiled),
        exact_(region_),
        sampler_(region_, thread_count(sampling.threads)),
        given_(compiled.model().variables()) {
    region_.cancellation = cancellation;
  }
  RegionSolver(const RegionSolver&) = delete;
  RegionSolver& operator=(const RegionSolver&) = delete;

  /// Takes each variable's state or value from `value_of(variable)`; NaN is no observation. Rows
  /// of a table are numbered from 1.
  template <class ValueOf>
  void observe(const ValueOf& value_of, std::size_t row = 0) {
    for (int variable = 0; variable < variables(); ++variable) {
      const double value = given_[variable] = value_of(variable);
      region_.query.observed[variable] = std::isnan(value) ? 0 : 1;
      if (std::isnan(value)) continue;
      const Scale* const scale = model().scale(variable).get();
      region_.row.codes[variable] = scale != nullptr ? scale->bin(value) : static_cast<int>(value);
      if (scale != nullptr) region_.row.values[variable] = scale->to_modelled(value);
    }
    row_ = row;
    random_ = Random(sampling_.seed, row);
    sampled_ = false;
    work_ = kWorkPerVariable * given_.size();
    region_.cancellation.tick(work_);
  }

  /// The evidence, with whatever `estimate` or `draw` added.
  const Assignment& values() const { return region_.row; }
  /// Whether any answer for this row was sampled.
  bool sampled() const { return sampled_; }
  Work work() const { return work_; }

  /// The logarithm of the evidence's density in the variables' own units, and its standard error.
  std::pair<double, double> log_likelihood() {
    double sum = log_observed_families();
    double variance = 0;
    for (int variable = 0; variable < variables(); ++variable) {
      if (model().continuous(variable) && !region_.unobserved(variable))
        sum += model().scale(variable)->log_jacobian(given_[variable]);
    }
    for_each_region({}, [&] {
      if (exact_.plan(sampling_.most_region_cells)) {
        sum += exact_.solve();
      } else if (sum += run_sampler({}); sum > -kInfinity) {
        variance += sampler_.summary().variance_of_logarithm();
      }
    });
    return {sum, std::sqrt(variance)};
  }

  std::vector<Posterior> marginals(const std::vector<int>& targets) {
    check_all_evidence();
    std::map<int, Posterior> found;
    std::vector<int> open;
    for (const int target : targets) {
      if (region_.unobserved(target)) {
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
    if (open.size() > 1 && sampling_.most_region_cells > 0) {
      // A target alone needs less of the model, which may be within reach when all of it is not.
      close();
      for (const int target : open) answer_exactly({target}, found);
    }
    close();
    for_each_region_of(open, [&](const std::vector<int>& inside) {
      require_agreement(run_sampler(inside));
      for (std::size_t place = 0; place < inside.size(); ++place) {
        region_.cancellation.tick(model().continuous(inside[place]) ? kWorkPerDraw * draws_ : 1);
        found[inside[place]] = sampler_.summary().marginal(place);
      }
    });
    std::vector<Posterior> posteriors;
    posteriors.reserve(targets.size());
    for (const int target : targets) posteriors.push_back(std::move(found[target]));
    return posteriors;
  }

  /// Of discrete variables, row-major.
  Posterior joint(const std::vector<int>& targets, std::size_t cells) {
    const std::vector<int>& states = model().states();
    check_all_evidence();
    const std::vector<int> open = unobserved_among(targets);
    region_.start(open);
    region_.grow(open);
    Posterior posterior;
    if (exact_.plan(sampling_.most_region_cells, open)) {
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

  /// Gives the unobserved discrete variables their jointly most probable states, and the continuous
  /// ones their means. Where those do not go together, it takes the means given the states.
  void estimate() {
    // Nats of density: a row that is a thousand times less likely than it could be.
    constexpr double kImplausible = 6.9;
    check_observed_families();
    std::vector<int> continuous, discrete;
    for (const int variable : unobserved_among(model().order()))
      (model().continuous(variable) ? continuous : discrete).push_back(variable);
    const auto choose_numbers = [&](const std::vector<int>& /*inside*/) {
      solve_then([](auto& solution) { solution.choose_numbers(); });
    };
    for_each_region_of(continuous, choose_numbers);
    Assignment with_means = region_.row;
    for_each_region_of(discrete, [&](const std::vector<int>& /*inside*/) {
      solve_then([](auto& solution) { solution.choose_states(); });
    });
    if (continuous.empty() || discrete.empty()) return;
    for (const int variable : discrete) {
      region_.query.observed[variable] = 1;
      with_means.codes[variable] = region_.row.codes[variable];
    }
    for_each_region_of(continuous, choose_numbers);
    double loss = 0;
    for (const int child : model().order())
      loss += model().log_density(child, region_.row) - model().log_density(child, with_means);
    if (loss < kImplausible) region_.row = std::move(with_means);
  }

  /// Draws the unobserved variables from their posterior.
  void draw() {
    check_observed_families();
    for_each_region({}, [&] { solve_then([&](auto& solution) { solution.draw(random_); }); });
    draw_the_rest(region_.row);
  }

  /// Rows from the posterior.
  Columns sample(std::size_t rows) {
    // The regions are solved again for so many rows, or cells.
    constexpr std::size_t kRowsAtOnce = 1 << 16;
    constexpr std::size_t kCellsAtOnce = 1 << 21;
    check_observed_families();
    std::vector<Assignment> drawn(std::min({rows, kRowsAtOnce, kCellsAtOnce / variables()}),
                                  Assignment(0));
    std::size_t used = 0;
    return write_sample(model(), rows, region_.cancellation, [&]() -> const Assignment& {
      if (used % drawn.size() == 0) draw(drawn);
      return drawn[used++ % drawn.size()];
    });
  }

 private:
  static constexpr Work kWorkPerVariable = 40;
  static constexpr Work kWorkPerUnknown = 1500;
  static constexpr Work kWorkPerDraw = 150;

  const Model& model() const { return compiled_.model(); }
  int variables() const { return static_cast<int>(given_.size()); }

  std::vector<int> unobserved_among(const std::vector<int>& listed) const {
    std::vector<int> unobserved;
    std::copy_if(listed.begin(), listed.end(), std::back_inserter(unobserved),
                 [&](int variable) { return region_.unobserved(variable); });
    return unobserved;
  }

  /// Visits every region that the targets or the evidence need.
  void for_each_region(const std::vector<int>& targets, FunctionRef<void()> visit) {
    region_.start(targets);
    for (int variable = 0; variable < variables(); ++variable) {
      if (!region_.waiting(variable)) continue;
      region_.grow({&variable, 1});
      work_ += kWorkPerUnknown * region_.variables().size();
      visit();
    }
  }

  /// Calls `visit(the targets in it)` for each region that has some of these unobserved targets.
  void for_each_region_of(std::vector<int> targets,
                          FunctionRef<void(const std::vector<int>&)> visit) {
    if (targets.empty()) return;
    region_.start(targets);
    while (!targets.empty()) {
      region_.grow({targets.data(), 1});
      std::vector<int> inside, outside;
      for (const int target : targets)
        (region_.waiting(target) ? outside : inside).push_back(target);
      visit(inside);
      targets = std::move(outside);
    }
  }

  /// Adds those of the targets that have an exact answer.
  void answer_exactly(const std::vector<int>& targets, std::map<int, Posterior>& found) {
    for_each_region_of(targets, [&](const std::vector<int>& inside) {
      if (!exact_.plan(sampling_.most_region_cells)) return;
      require_possible(exact_.solve());
      std::map<std::size_t, std::vector<int>> by_block;
      for (const int target : inside) {
        if (!model().continuous(target)) {
          found[target].probabilities = exact_.probabilities({target});
        } else if (exact_.answers(target)) {
          by_block[region_.block_of(target)].push_back(target);
        }
      }
      for (const auto& [block, members] : by_block) {
        std::vector<Mixture> mixtures = exact_.mixtures(members);
        for (std::size_t index = 0; index < members.size(); ++index) {
          found[members[index]].continuous.emplace(std::move(mixtures[index]),
                                                   model().scale(members[index]));
        }
      }
    });
  }

  /// Many rows share the work of solving each region.
  void draw(std::vector<Assignment>& rows) {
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

  /// What is no ancestor of the evidence follows from its parents.
  void draw_the_rest(Assignment& row) {
    region_.cancellation.tick(kWorkPerVariable * given_.size());
    for (const int variable : model().order()) {
      if (!region_.needed(variable)) model().draw(variable, row, random_);
    }
  }

  template <class Use>
  void solve_then(const Use& use) {
    if (exact_.plan(sampling_.most_region_cells)) {
      require_possible(exact_.solve());
      use(exact_);
    } else {
      require_agreement(run_sampler(region_.variables()));
      use(sampler_);
    }
  }

  double run_sampler(const std::vector<int>& kept, bool together = false) {
    // With too few effective samples the draws are multiplied by this, at most twice.
    constexpr std::size_t kMore = 8;
    sampled_ = true;
    for (draws_ = sampling_.samples;; draws_ *= kMore) {
      work_ += kWorkPerDraw * draws_ * region_.variables().size();
      const double log_density = sampler_.run(draws_, kept, together, random_);
      const double effective = sampler_.summary().effective_samples();
      if (effective >= sampling_.fewest_effective) return log_density;
      if (draws_ == sampling_.samples) continue;
      if (effective == 0) return log_density;
      if (draws_ == kMore * sampling_.samples && kMore * effective >= sampling_.fewest_effective)
        continue;
      fail(evidence_named(row_), " is too rare in this network to be sampled: ", draws_,
           " draws are worth ", std::lround(effective),
           " independent ones; samples= sets their number");
    }
  }

  Posterior certain(int variable) const {
    Posterior posterior;
    if (model().continuous(variable)) {
      posterior.continuous.emplace(Mixture{{1, {given_[variable], 0}}}, std::make_shared<Scale>());
    } else {
      posterior.probabilities.resize(model().states()[variable]);
      posterior.probabilities[region_.row.codes[variable]] = 1;
    }
    return posterior;
  }

  double log_observed_families() const {
    double sum = 0;
    for (int child = 0; child < variables(); ++child) {
      bool whole = true;
      region_.for_each_unobserved(child, [&](int /*member*/) { whole = false; });
      if (whole) sum += model().log_density(child, region_.row);
    }
    return sum;
  }

  void require_possible(double log_density) const { require_possible_row(log_density, row_); }

  /// Refuses evidence that some wholly observed family rules out.
  void check_observed_families() const {
    if (compiled_.has_zeros()) require_possible(log_observed_families());
  }

  /// The same, and also by any region that can be solved exactly. A query needs this since it
  /// solves only the regions of its targets.
  void check_all_evidence() {
    if (!compiled_.has_zeros()) return;
    check_observed_families();
    for_each_region({}, [&] {
      if (exact_.plan(sampling_.most_region_cells)) require_possible(exact_.solve());
    });
  }

  void require_agreement(double log_density) const {
    constexpr double kWeightsRoundedAway = -1e13;
    if (log_density > kWeightsRoundedAway) return;
    if (log_density > -kInfinity)
      fail(evidence_named(row_), " is too far in this network's tails to be sampled");
    fail<ImpossibleEvidence>("none of ", draws_, " samples agrees with ", evidence_named(row_),
                             ", which is impossible or very rare in this network");
  }

  const CompiledModel& compiled_;
  Sampling sampling_;
  Region region_;
  ExactRegion exact_;
  ImportanceSampler sampler_;
  std::vector<double> given_;  ///< In the variables' own units.
  std::size_t row_ = 0;
  Random random_{0};
  bool sampled_ = false;
  std::size_t draws_ = 0;  ///< Of the last region that was sampled.
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
