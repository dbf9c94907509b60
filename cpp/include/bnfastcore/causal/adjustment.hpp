// What to adjust for, to find one variable's effect on another, in each graph of a class.
//
// A cause's parents are an adjustment set (Pearl 2009), and the effect differs within a class only
// by the edges at the cause that may begin a directed path to the outcome (Perković 2020). So those
// edges alone are tried both ways, as in Guo and Perković (2021).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "bnfastcore/graph/cpdag.hpp"
#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/support/function_ref.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {

/// Nothing where no directed path leads from the cause to the outcome, so that there is no effect.
using Adjustment = std::optional<std::vector<int>>;

namespace detail {

/// Whether some graph of the class has a directed path from here to a goal, through nothing that is
/// barred. A shortest one has no chord, and along a chordless path the direction of the first edge
/// compels the rest.
inline bool may_lead(const Pdag& pdag, int start, FunctionRef<bool(int)> is_goal,
                     const std::vector<int>& barred, const Cancellation& cancellation) {
  constexpr Work kWorkPerNeighbour = 200;
  std::set<std::pair<int, int>> seen;
  Arcs stack{{start, start}};
  while (!stack.empty()) {
    const auto [before, variable] = stack.back();
    stack.pop_back();
    if (is_in(variable, barred)) continue;
    if (is_goal(variable)) return true;
    cancellation.tick(kWorkPerNeighbour * pdag.neighbours(variable).size());
    for (const int next : pdag.neighbours(variable)) {
      const bool chord = before != variable && (next == before || pdag.adjacent(before, next));
      if (!chord && !pdag.directed(next, variable) && seen.emplace(variable, next).second)
        stack.emplace_back(variable, next);
    }
  }
  return false;
}

class AdjustmentSearch {
 public:
  AdjustmentSearch(const Parents& dag, int cause, int outcome, const Cancellation& cancellation)
      : dag_(dag),
        children_(children_of(dag)),
        cause_(cause),
        outcome_(outcome),
        cancellation_(cancellation) {}

  /// Splits the class into parts whose graphs agree on the effect. The graph's own comes first,
  /// since each edge is first tried as the graph has it. In a part, every edge at the cause is
  /// directed: those that make no difference point away from it.
  void for_each_part(Pdag whole, FunctionRef<void(const Pdag&, bool has_path)> visit) const {
    std::vector<Pdag> stack{std::move(whole)};
    for (std::size_t classes = 1; !stack.empty();) {
      Pdag pdag = std::move(stack.back());
      stack.pop_back();
      const std::optional<int> sibling = deciding_sibling(pdag);
      if (!sibling) {
        const bool has_path = may_lead_to_outcome(pdag, cause_);
        for (const int other : pdag.neighbours(cause_)) {
          if (pdag.undirected(cause_, other)) pdag.orient({{cause_, other}}, cancellation_);
        }
        visit(pdag, has_path);
        continue;
      }
      if (++classes > kMostClasses) {
        fail<TooLargeError>("the undirected edges at ", Named{cause_}, " allow more than ",
                            kMostClasses, " effects on ", Named{outcome_},
                            ". Direct some by learning with tiers=, required= or forbidden=");
      }
      const bool own = is_in(*sibling, dag_[cause_]);
      stack.push_back(with_edge(pdag, *sibling, !own));
      stack.push_back(with_edge(pdag, *sibling, own));
    }
  }

  /// Whether the variable bears on the outcome only through the cause and these others.
  bool is_instrument(int variable, std::vector<int> others) const {
    others.push_back(cause_);
    return d_separated(dag_, children_, {variable}, {outcome_}, others);
  }

  /// A member drops out of the adjustment formula if, given the others, it is independent of the
  /// cause, or of the outcome given the cause too.
  std::vector<int> reduced(std::vector<int> set) const {
    for (std::size_t index = 0; index < set.size();) {
      cancellation_.tick(kWorkPerVariable * dag_.size());
      std::vector<int> others = set;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
      if (d_separated(dag_, children_, {set[index]}, {cause_}, others) ||
          is_instrument(set[index], others)) {
        set = std::move(others);
        index = 0;
      } else {
        ++index;
      }
    }
    return set;
  }

 private:
  /// Each may cost a query. Twelve variables that are all linked to each other still fit.
  static constexpr std::size_t kMostClasses = 2048;
  static constexpr Work kWorkPerVariable = 200;

  Pdag with_edge(Pdag pdag, int sibling, bool into_cause) const {
    cancellation_.tick(kWorkPerVariable * dag_.size());
    pdag.orient({into_cause ? std::pair{sibling, cause_} : std::pair{cause_, sibling}},
                cancellation_);
    return pdag;
  }

  /// A neighbour whose undirected edge begins a directed path to the outcome in some graph.
  std::optional<int> deciding_sibling(const Pdag& pdag) const {
    // A cheap test first: whether it reaches the outcome at all without going against an arc.
    std::vector<std::uint8_t> seen(dag_.size());
    seen[cause_] = seen[outcome_] = 1;
    std::vector<int> queue{outcome_};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const int variable = queue[next];
      if (pdag.undirected(cause_, variable) &&
          may_lead_to_outcome(with_edge(pdag, variable, false), variable))
        return variable;
      for (const int before : pdag.neighbours(variable)) {
        if (!pdag.directed(variable, before) && std::exchange(seen[before], 1) == 0)
          queue.push_back(before);
      }
    }
    return std::nullopt;
  }

  bool may_lead_to_outcome(const Pdag& pdag, int start) const {
    return may_lead(
        pdag, start, [&](int variable) { return variable == outcome_; }, {}, cancellation_);
  }

  const Parents& dag_;
  Adjacency children_;
  int cause_, outcome_;
  const Cancellation& cancellation_;
};

}  // namespace detail

/// An adjustment for each effect that a graph of the class may give, this graph's first. There is
/// just one if the effect is identified. A progress callback that cancels makes it throw Cancelled.
inline std::vector<Adjustment> adjustments(const Parents& parents, int cause, int outcome,
                                           const Knowledge& knowledge = {},
                                           const ProgressCallback& progress = {}) {
  detail::check_graph(parents, parents.size());
  detail::check_distinct({cause, outcome}, parents.size(), "as the cause and the outcome");
  return detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
    const detail::AdjustmentSearch search(parents, cause, outcome, cancellation);
    std::vector<Adjustment> found;
    const auto add = [&](const detail::Pdag& part, bool has_path) {
      const Adjustment set =
          has_path ? Adjustment(search.reduced(part.parents(cause))) : std::nullopt;
      if (!detail::is_in(set, found)) found.push_back(set);
    };
    search.for_each_part({parents, knowledge, cancellation}, add);
    return found;
  });
}

}  // namespace bnfastcore
