// What to adjust for when an effect is estimated from rows.
//
// A score drops weak arcs that still matter to an effect, so a learned graph's least adjustment set
// is too small. Any set will do that has the cause's parents and none of its descendants. This one
// adds the other causes of the outcome and of the mediators, which also narrow the interval
// (Henckel, Perković and Maathuis 2022), and all that the tiers put before the cause.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/adjustment.hpp"

namespace bnfastcore {

struct Covariates {
  /// Those that the graph calls for. A row that lacks one cannot be used.
  std::vector<int> needed;
  /// The others, in which a missing value is only one more state.
  std::vector<int> optional{};

  bool operator==(const Covariates& other) const {
    return needed == other.needed && optional == other.optional;
  }
};

struct CovariateOptions {
  Knowledge knowledge{};
  /// Whether a missing arc is known to be absent, as in a graph that a person drew.
  bool complete = false;
  /// The variables by which the rows are chosen. The cause must not affect them.
  std::vector<int> subgroup{};
  /// Whether to add what the rows would say if a search was wrong to put the outcome first.
  bool doubts_reverse = false;
  ProgressCallback progress{};
};

namespace detail {

class CovariateChoice {
 public:
  CovariateChoice(std::size_t variables, int cause, int outcome, const CovariateOptions& options)
      : cause_(cause),
        outcome_(outcome),
        options_(options),
        tier_(variables, -1),
        is_root_(variables) {
    for (const int root : options.knowledge.roots) is_root_[root] = 1;
    for (std::size_t tier = 0; tier < options.knowledge.tiers.size(); ++tier) {
      for (const int member : options.knowledge.tiers[tier]) tier_[member] = static_cast<int>(tier);
    }
  }

  /// Whether knowledge rules out that the first variable causes the second.
  bool cannot_cause(int from, int to) const {
    return is_root_[to] != 0 || (tier_[to] >= 0 && tier_[from] > tier_[to]);
  }

  /// Whether an arc from the outcome to the cause may have been missed.
  bool may_be_reversed() const {
    const Arcs& forbidden = options_.knowledge.forbidden;
    return !options_.complete && !cannot_cause(outcome_, cause_) &&
           !is_in(std::pair{outcome_, cause_}, forbidden);
  }

  /// Whether only a search says that the outcome comes first, and no knowledge or experiment.
  bool is_order_learned() const {
    const Knowledge& known = options_.knowledge;
    const auto sets_either = [&](const std::vector<int>& set) {
      return is_in(cause_, set) || is_in(outcome_, set);
    };
    return !options_.complete && !cannot_cause(cause_, outcome_) &&
           !is_in(std::pair{outcome_, cause_}, known.required) &&
           !is_in(std::pair{cause_, outcome_}, known.forbidden) &&
           !any_of(known.interventions, sets_either);
  }

  bool outcome_comes_first(const Pdag& part) const {
    const auto is_arc_to = [&](int child, int other) { return part.directed(other, child); };
    return cannot_cause(cause_, outcome_) || reached(part, {cause_}, is_arc_to)[outcome_] != 0;
  }

  Covariates choose(const Pdag& part, const AdjustmentSearch& search) const {
    const std::vector<int>& parents = part.parents(cause_);
    std::vector<int> later{cause_, outcome_};
    std::vector<int> earlier;
    for (int variable = 0; variable < part.variables(); ++variable) {
      if (cannot_cause(cause_, variable)) {
        earlier.push_back(variable);
      } else if (cannot_cause(variable, cause_)) {
        later.push_back(variable);
      }
    }
    const bool is_reversed = outcome_comes_first(part);
    const auto may_follow = reached(part, later, [&](int from, int next) {
      return !part.directed(next, from) && (is_reversed || !is_in(next, parents));
    });
    for (const int variable : options_.subgroup) {
      if (may_follow[variable] == 0) continue;
      fail(Named{cause_}, " may affect ", Named{variable},
           ", so that cannot define a subgroup; if it comes first, say so in tiers=");
    }
    std::vector<std::uint8_t> chosen = reached(part, {outcome_}, [&](int to, int before) {
      return to != cause_ && may_follow[to] != 0 && !part.directed(to, before);
    });
    const auto choose_all = [&](const std::vector<int>& variables) {
      for (const int variable : variables) chosen[variable] = 1;
    };
    choose_all(parents);
    if (!options_.complete && earlier.size() <= kMostEarlier) choose_all(earlier);
    choose_all(options_.subgroup);
    std::vector<int> all = indices(chosen.size());
    remove_where(all,
                 [&](int variable) { return chosen[variable] == 0 || may_follow[variable] != 0; });
    // A cause of the cause alone only widens the interval, if it is sure to be that.
    for (const int parent : options_.complete ? parents : std::vector<int>{}) {
      std::vector<int> others = all;
      remove_where(others, [&](int variable) { return variable == parent; });
      if (!is_in(parent, options_.subgroup) && search.is_instrument(parent, others)) all = others;
    }
    Covariates result;
    const std::vector<int> least = search.reduced(parents);
    for (const int variable : all)
      (is_in(variable, least) ? result.needed : result.optional).push_back(variable);
    return result;
  }

 private:
  /// Past so many, adjusting for all costs more than the weak arcs among them would.
  static constexpr std::size_t kMostEarlier = 100;

  static std::vector<std::uint8_t> reached(const Pdag& part, std::vector<int> stack,
                                           FunctionRef<bool(int, int)> may_step) {
    std::vector<std::uint8_t> seen(part.variables());
    for (const int start : stack) seen[start] = 1;
    while (!stack.empty()) {
      const int variable = stack.back();
      stack.pop_back();
      for (const int next : part.neighbours(variable)) {
        if (may_step(variable, next) && std::exchange(seen[next], 1) == 0) stack.push_back(next);
      }
    }
    return seen;
  }

  int cause_, outcome_;
  const CovariateOptions& options_;
  std::vector<int> tier_;  ///< -1 for none.
  std::vector<std::uint8_t> is_root_;
};

}  // namespace detail

/// The covariates for each effect that a graph of the class may give. Nothing stands for the graphs
/// in which the outcome comes first, so that there is no effect.
inline std::vector<std::optional<Covariates>> covariates_for(const Parents& parents, int cause,
                                                             int outcome,
                                                             const CovariateOptions& options = {}) {
  detail::check_graph(parents, parents.size());
  std::vector<int> named = options.subgroup;
  named.insert(named.end(), {cause, outcome});
  detail::check_distinct(named, parents.size(), "as the cause, the outcome and the subgroup");
  return detail::with_cancellation(options.progress, [&](const detail::Cancellation& cancellation) {
    detail::Pdag whole(parents, options.knowledge, cancellation);
    const detail::AdjustmentSearch search(parents, cause, outcome, cancellation);
    const detail::CovariateChoice choice(parents.size(), cause, outcome, options);
    std::vector<std::optional<Covariates>> found;
    const auto add = [&](const std::optional<Covariates>& set) {
      if (!detail::is_in(set, found)) found.push_back(set);
    };
    std::optional<detail::Pdag> reversed;
    search.for_each_part(std::move(whole), [&](const detail::Pdag& part, bool has_path) {
      const bool is_first = !has_path && choice.outcome_comes_first(part);
      if (!is_first) add(choice.choose(part, search));
      if (is_first && !reversed) reversed = part;
      if (is_first || (!has_path && choice.may_be_reversed())) add(std::nullopt);
    });
    if (found.size() == 1 && reversed && options.doubts_reverse && choice.is_order_learned())
      add(choice.choose(*reversed, search));
    return found;
  });
}

}  // namespace bnfastcore
