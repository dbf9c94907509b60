// The search for a PAG: chains draw plausible ADMGs, and the PAG is their consensus.
//
// No one graph deserves trust: a single sample makes several times the false claims of the
// consensus. Each chain starts from the DAG of its own half of the rows, because a hidden hub can
// turn a whole region of a DAG round, and chains that shared that start would agree on its faults.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/resample.hpp"
#include "bnfastcore/learn/gaussian_admg_chain.hpp"
#include "bnfastcore/learn/goal.hpp"
#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/learn/learn_pag.hpp"
#include "bnfastcore/learn/missing_values.hpp"
#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/learn/setup.hpp"
#include "bnfastcore/search/hidden/admg_chain.hpp"
#include "bnfastcore/search/hidden/consensus.hpp"
#include "bnfastcore/support/linkage.hpp"

namespace bnfastcore {
namespace detail {

/// Each observation with probability one half; or all of them, if that leaves too few.
inline Dataset random_half(const Dataset& data, Random& random) {
  constexpr std::size_t kFewestRows = 4;
  std::vector<std::uint32_t> counts(data.rows());
  std::size_t rows = 0;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    counts[row] = static_cast<std::uint32_t>(binomial(count_of(data, row), 0.5, random));
    if (counts[row] > 0 && weight_of(data, row) > 0) ++rows;
  }
  return rows < kFewestRows ? data : with_counts(data, std::move(counts));
}

inline void check_for_pag(const Dataset& data, const Options& options) {
  const auto refuse = [](bool given, const char* name) {
    if (given) fail(name, "= does not apply to a PAG");
  };
  refuse(options.method != "auto", "method");
  refuse(!options.method_options.empty(), "method_options");
  refuse(!options.start.empty(), "start");
  refuse(options.treewidth.has_value(), "treewidth");
  refuse(options.max_parents.has_value(), "max_parents");
  refuse(options.time_limit.has_value(), "time_limit");
  refuse(options.memory_limit.has_value(), "memory_limit");
  refuse(!data.interventions().empty(), "interventions");
  check_pag_size(data.variables());
}

class PagSearch {
 public:
  PagSearch(const Dataset& data, const Options& options)
      : options_(options),
        problem_(constrained_problem(options, data.variables(), &data)),
        monitor_(options.progress),
        budget_(monitor_),
        table_(completed(with_missing_rule(data, options))) {}

  Pag run() {
    monitor_.enter("drawing graphs");
    const std::vector<Parents> starts = dags_of_halves();
    const std::vector<Admg> samples =
        is_linear() ? linear_samples(starts) : general_samples(starts);
    monitor_.enter("finding their consensus");
    Consensus consensus(samples, problem_.constraints);
    const int sweeps = scaled(std::clamp(kConsensusTurns / table_.variables(), 8, 60));
    MarkedGraph mag = consensus.best_mag(Admg(required_parents(options_, table_.variables())),
                                         sweeps, Random(options_.seed), Cancellation(budget_));
    Arcs unsettled = consensus.left_out(mag);
    return Pag(std::move(mag),
               {options_.tiers, options_.required, options_.forbidden, {}, options_.roots},
               std::move(unsettled));
  }

 private:
  /// Each round cools a chain from `hottest` to `coolest`, where it gives a sample.
  struct Schedule {
    int chains, rounds, sweeps;
    double hottest, coolest;
  };
  /// A Gaussian sweep weighs all of a variable's edges, and a general one tries one change. So a
  /// general chain mixes less, and must be hotter to show as much doubt. It also stays nearer to
  /// its start, so more of them are needed.
  static constexpr Schedule kLinear{8, 4, 10, 3, 1}, kGeneral{12, 4, 200, 12, 1.3};
  /// Of a chain's search for its start, as a share of the default.
  static constexpr double kEffortOfStart = 0.1;
  /// Sweeps times variables. A sweep takes time as the square of those, so wide tables get few.
  static constexpr int kConsensusTurns = 2000;

  int scaled(int sweeps) const {
    constexpr double kMostSweeps = 1e6;
    return static_cast<int>(
        std::clamp(std::ceil(sweeps * options_.effort.value_or(1)), 1.0, kMostSweeps));
  }

  Result learn_dag(const Dataset& data, std::uint64_t seed, int threads) const {
    Options options = options_;
    options.effort = kEffortOfStart * options_.effort.value_or(1);
    options.chains = 1;
    options.seed = seed;
    options.threads = threads;
    options.progress = [&](const Progress& /*progress*/) { return !budget_.interrupted(); };
    Result result = learn(data, options);
    Cancellation(budget_).check();
    return result;
  }

  /// Missing values are filled once, by structural EM.
  Dataset completed(const Dataset& data) const {
    if (!data.has_missing()) return data;
    return learn_dag(data, options_.seed, problem_.threads).completed.value_or(data);
  }

  std::vector<Parents> dags_of_halves() const {
    std::vector<Parents> dags(options_.chains.value_or((is_linear() ? kLinear : kGeneral).chains));
    parallel_for(dags.size(), problem_.threads, [&](int chain, int /*worker*/) {
      Random random(options_.seed, 2 * chain + 1);
      const Dataset half = random_half(table_, random);
      dags[chain] = learn_dag(half, random.next(), 1).parents;
    });
    return dags;
  }

  /// Whether the score is a penalised likelihood of linear regressions, on independent rows.
  bool is_linear() const {
    const auto metric = checked_score(options_).gaussian;
    return static_cast<int>(continuous_variables(table_).size()) == table_.variables() &&
           table_.groups().empty() &&
           (metric == make_gaussian_likelihood || metric == make_corrected_likelihood);
  }

  std::vector<Admg> linear_samples(const std::vector<Parents>& starts) const {
    Correlations correlations(table_, indices(table_.variables()));
    correlations.build(problem_.threads, budget_);
    Cancellation(budget_).check();
    const double edge_cost = score_settings(options_, table_.sample_size()).per_parameter +
                             cost_of_arc(options_, table_.variables());
    return of_all_chains(starts, [&](const Parents& start, Random random, int /*worker*/) {
      GaussianAdmgChain chain(start, correlations, table_.sample_size(), edge_cost,
                              problem_.constraints, random);
      return samples_of(chain, kLinear);
    });
  }

  std::vector<Admg> general_samples(const std::vector<Parents>& starts) const {
    const std::unique_ptr<LocalScore> local =
        score_for(table_, options_, problem_.threads, budget_);
    std::vector<std::optional<HeadScore>> scores(problem_.threads);
    Adjacency likely(table_.variables());
    const auto add_edges_of = [&](const Admg& dag) {
      for (int variable = 0; variable < dag.variables(); ++variable)
        dag.list_neighbours(variable, likely[variable]);
    };
    for (const Parents& start : starts) add_edges_of(Admg(start));
    add_edges_of(Admg(learn_dag(table_, options_.seed, problem_.threads).parents));
    for (std::vector<int>& list : likely) {
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    return of_all_chains(starts, [&](const Parents& start, Random random, int worker) {
      if (!scores[worker]) scores[worker].emplace(*local);
      AdmgChain chain(Admg(start), likely, *scores[worker], problem_.constraints, random);
      return samples_of(chain, kGeneral);
    });
  }

  std::vector<Admg> of_all_chains(
      const std::vector<Parents>& starts,
      FunctionRef<std::vector<Admg>(const Parents&, Random, int)> draw) const {
    std::vector<std::vector<Admg>> by_chain(starts.size());
    parallel_for(by_chain.size(), problem_.threads, [&](int chain, int worker) {
      by_chain[chain] = draw(starts[chain], Random(options_.seed, 2 * chain + 2), worker);
    });
    std::vector<Admg> all;
    for (const std::vector<Admg>& samples : by_chain)
      all.insert(all.end(), samples.begin(), samples.end());
    return all;
  }

  template <class Chain>
  std::vector<Admg> samples_of(Chain& chain, const Schedule& schedule) const {
    std::vector<Admg> samples;
    const int sweeps = scaled(schedule.sweeps);
    for (int round = 0; round < schedule.rounds; ++round) {
      for (int left = sweeps - 1; left >= 0; --left) {
        Cancellation(budget_).check();
        const double share = static_cast<double>(left) / sweeps;
        chain.sweep(schedule.coolest * std::pow(schedule.hottest / schedule.coolest, share));
      }
      samples.push_back(chain.graph());
    }
    return samples;
  }

  const Options& options_;
  Problem problem_;
  ProgressMonitor monitor_;
  Budget budget_;
  Dataset table_;
};

}  // namespace detail

BNFASTCORE_DETAIL_API Options pag_options(const Dataset& data, Options options) {
  detail::check_pag_size(data.variables());
  if (data.has_continuous()) return detail::for_structure(data, std::move(options), "adaptive");
  // The adaptive score of counts tells equivalent graphs apart, by a prior that a hidden cause
  // breaks. BDeu does not. It is also slow to admit a weak edge, and a false independence gives
  // false marks, so an edge costs half of what it would in a DAG.
  constexpr double kPriorWeight = 5;
  options.equivalent_sample_size = kPriorWeight;
  options = detail::for_structure(data, std::move(options), "bdeu");
  const int variables = data.variables();
  detail::set_cost_of_arc(options, variables, detail::cost_of_arc(options, variables) / 2);
  return options;
}

BNFASTCORE_DETAIL_API Pag learn_pag(const Dataset& data, const Options& options) {
  detail::check_for_pag(data, options);
  return detail::PagSearch(data, options).run();
}

}  // namespace bnfastcore
