// What goes into `learn`, and what comes out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/local/prior.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/search/exact/linear_solver.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore {

/// A parent, and its child.
using Arc = std::pair<int, int>;

/// `learn` throws Error for an option that its method cannot honour.
struct Options {
  /// auto, anneal, exact, asobs-rpgw, asobs-random, k-greedy, k-astar, k-max or a-kg.
  std::string method = "auto";
  /// bic, aic, bdeu, bge, qnml, adaptive or flexible.
  std::string score = "bic";
  double equivalent_sample_size = 1;
  std::optional<int> treewidth;
  std::optional<int> max_parents;

  /// Wall seconds, for parent sets and search together.
  std::optional<double> time_limit;
  /// Instead of a time limit: a reproducible amount of work, as a multiple of the default.
  std::optional<double> effort;
  /// Bytes for caches and memos.
  std::optional<std::size_t> memory_limit;
  std::uint64_t seed = 0;
  /// Only how fast. By default, the cores that this process may use.
  std::optional<int> threads;

  std::vector<Arc> required;
  std::vector<Arc> forbidden;
  /// No arc goes from a later tier to an earlier one. Variables in no tier are free.
  std::vector<std::vector<int>> tiers;
  /// A graph to improve on; the result never scores below it.
  Parents start;
  /// With `treewidth`, an elimination order that shows `start` to fit, if one is known.
  std::vector<int> start_order;

  /// em (structural EM), state (one more state for each column with missing values), drop or error.
  std::string missing = "em";
  /// One method's own settings: `coin`, the share of random orderings in asobs-rpgw.
  std::map<std::string, double> method_options;
  ProgressCallback progress;
  /// How much search: the work is in proportion. Under a time limit, by default one a thread.
  std::optional<int> chains;
  /// A multiple of the penalty of bic, aic or flexible.
  double penalty = 1;
  /// With one, exact search goes past the dynamic programme's reach, by branch and cut.
  std::shared_ptr<LinearSolver> linear_solver;
  /// Nats that any score charges for each arc, beyond its own penalty.
  double arc_cost = 0;
  /// For `Result::model`, and to be passed on to `fit`.
  Prior prior = detail::kDefaultPrior;
  /// The variables that may have no parents.
  std::vector<int> roots;
};

struct Report {
  /// The method that ran; never auto.
  std::string method;
  double seconds = 0;
  /// Counted operations, in units of about a nanosecond of one core.
  double work = 0;
  /// The seconds and score of each improvement.
  std::vector<std::pair<double, double>> trace;
  /// optimal, converged, finished, effort, time_limit, time_limit_in_first_pass, memory_limit or
  /// interrupted.
  std::string stop_reason;
  /// Whether the network is proven the best that the options allow.
  bool optimal = false;
  /// Rounds of structural EM; 0 where it did not run.
  int em_rounds = 0;
  /// The part of `work` that more threads could not have shortened.
  double serial_work = 0;
  /// No network that the options allow scores above this. It needs complete parent sets.
  std::optional<double> upper_bound{};
  /// That, less the network's score; 0 once it is proven optimal.
  std::optional<double> gap{};
  /// The seconds and value of the upper bound as it fell.
  std::vector<std::pair<double, double>> bounds{};
  /// Where a time limit left the flexible score room for only a sample: the rows that it scored.
  std::optional<std::size_t> sampled_rows{};
};

struct Result {
  Parents parents;
  /// In natural logs; higher is better. After structural EM, the score on `completed`.
  double score = 0;
  /// With `treewidth`, an order that proves the bound. Empty otherwise.
  std::vector<int> elimination_order;
  Report report;
  /// After structural EM: the table as last completed, and parameters fitted by EM.
  std::optional<Dataset> completed;
  std::optional<Model> model;
  /// By variable, the kind of distribution that suits its family best; for `FitOptions::kinds`.
  /// An empty name is the default. There are none if there was no table.
  std::vector<std::string> kinds;
};

}  // namespace bnfastcore
