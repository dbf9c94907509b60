// The one thing that searches know of the data: a score that is a sum over families.
//
// A score must define `score`. Everything else has a safe default, and overriding it makes searches
// faster. Higher is better; nothing is assumed about sign or scale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "bnfastcore/graph/constraints.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

struct Family {
  int child;
  ParentSet parents;
};

struct FamilyScore {
  double score = -kInfinity;          ///< Minus infinity for a family that cannot be had.
  double superset_bound = kInfinity;  ///< No proper superset of the parents scores above this.
  Work work = 200;
};

/// A few possible parents, in whatever form makes a score's passes over them cheap.
struct Shortlist {
  virtual ~Shortlist() = default;
  std::vector<int> variables;
  Work work = 0;  ///< Of making it.
};

/// Asks what a family would gain from each further parent.
struct Pass {
  Family family;
  double score;      ///< The family's own.
  double floor = 0;  ///< Only gains above this are wanted.
  /// Gains may be approximate, but one that is truly above this is not reported below it.
  double to_beat = kInfinity;
  const Shortlist* among = nullptr;  ///< Null for all variables.
  /// For a symmetric score and no parents: each pair need only come from one of its two ends.
  bool each_pair_once = false;
};

struct Extension {
  double gain;
  Variable parent;
  bool exact = false;  ///< But for rounding, so the larger family need not be scored.
};

struct Extensions {
  std::vector<Extension> found;  ///< In no order.
  Work work = 0;
};

/// Puts the best `count` first, in order, and drops the rest.
inline void keep_best(std::vector<Extension>& extensions, std::size_t count) {
  const auto better = [](const Extension& a, const Extension& b) {
    return a.gain != b.gain ? a.gain > b.gain : a.parent < b.parent;
  };
  if (extensions.size() > count) {
    std::nth_element(extensions.begin(), extensions.begin() + static_cast<std::ptrdiff_t>(count),
                     extensions.end(), better);
    extensions.resize(count);
  }
  std::sort(extensions.begin(), extensions.end(), better);
}

/// One thread's scratch memory.
struct alignas(kCacheLine) Worker {
  virtual ~Worker() = default;
};

/// Which parent sets are wanted, and the means for finding them.
struct SearchSpace {
  explicit SearchSpace(int variables) : constraints(variables) {}

  int variables() const { return constraints.variables(); }

  Constraints constraints;
  /// Each variable's base set with its score: the graph with only the required arcs.
  ScoredGraph base;
  int threads = 1;
  double memory = 0;  ///< Bytes for caches and memos.
};

struct FoundSets {
  Caches caches;
  bool complete = false;        ///< Every set that is not dominated is there.
  bool first_pass_done = true;  ///< Every single parent was scored.
  bool overflowed = false;      ///< An exhaustive search found more sets than memory allows.
};

/// Immutable, and shared by all threads. An answer, and its work, must not depend on the worker or
/// on what else is in the batch: that is why the number of threads cannot change a network.
class LocalScore {
 public:
  explicit LocalScore(int variables) : variables_(variables) {}
  LocalScore(const LocalScore&) = delete;
  LocalScore& operator=(const LocalScore&) = delete;
  virtual ~LocalScore() = default;

  int variables() const { return variables_; }
  virtual std::unique_ptr<Worker> worker() const { return std::make_unique<Worker>(); }

  /// The exact score of each family.
  virtual void score(Span<Family> batch, FamilyScore* out, Worker& worker) const = 0;

  FamilyScore score_one(const Family& family, Worker& worker) const {
    FamilyScore out;
    score({&family, 1}, &out, worker);
    return out;
  }

  /// Answers each pass, into empty `Extensions`. A parent may be left out if the family would not
  /// be admissible, or if it cannot pay, now or after any further parents.
  virtual void extend(Span<Pass> batch, Extensions* out, Worker& worker) const {
    for (const Pass& pass : batch) {
      const int end = pass.each_pair_once ? pass.family.child : variables_;
      for (const int parent : pass.among != nullptr ? pass.among->variables : indices(end)) {
        extend_by(parent, pass, *out, worker);
      }
      ++out;
    }
  }

  /// Lists the parents whose removal gains, into empty `Extensions`. `own` is the family's score.
  virtual void shrink(const Family& family, double own, Extensions& out, Worker& worker) const {
    for (const Variable parent : family.parents) {
      const FamilyScore smaller = score_one({family.child, family.parents.without(parent)}, worker);
      out.work += smaller.work;
      if (smaller.score > own) out.found.push_back({smaller.score - own, parent, true});
    }
  }

  /// Whether the family can be stored and fitted. If not, neither can any superset.
  virtual bool admissible(const Family& /*family*/) const { return true; }

  /// Known without the data: the family does not score above this.
  virtual double ceiling(const Family& /*family*/) const { return kInfinity; }
  /// Likewise, for every proper superset of its parents.
  virtual double bound(const Family& /*family*/) const { return kInfinity; }
  /// What the score subtracts for the family's size. It guides Insightful Searching.
  virtual double penalty(const Family& /*family*/) const { return 0; }

  /// The difference in score that makes a network e times as likely. It scales temperatures and
  /// tolerances.
  virtual double unit() const { return 1; }
  /// Whether X gains as much from the single parent Y as Y does from X.
  virtual bool symmetric() const { return false; }

  /// The work of a typical pass over all variables, known beforehand so that runs can be planned.
  virtual double cost() const { return static_cast<double>(FamilyScore().work) * variables_; }
  /// The same for the passes that a long search mostly makes, which may be over shortlists.
  virtual double usual_cost() const { return cost(); }
  /// How many passes are worth gathering into a batch.
  virtual std::size_t batch_size() const { return 1; }

  /// Whether a pass costs so little that a search may regrow parent sets at every move.
  virtual bool favours_regrowing() const { return false; }

  /// Graphs that the data suggest without a search, as many as the budget allows. They need not
  /// obey any constraint.
  virtual std::vector<Adjacency> suggested_graphs(const Budget& /*budget*/) const { return {}; }

  /// Whether large families cost so little that a wrong ordering can make up for itself with them.
  /// A search then finds the ordering with few parents first.
  virtual bool favours_stages() const { return false; }

  /// Whether passes over shortlists repay making them.
  virtual bool favours_shortlists() const { return false; }
  virtual std::unique_ptr<Shortlist> shortlist(const std::vector<int>& variables) const {
    auto made = std::make_unique<Shortlist>();
    made->variables = variables;
    return made;
  }

  /// Good sets that are known without a search, best first. Adding one parent at a time need not
  /// lead to them.
  virtual Span<ScoredSet> known_sets(int /*child*/) const { return {}; }

  /// The work of `list`; infinite for a score that has no such shortcut, or not within the memory.
  virtual double listing_cost(const SearchSpace& /*space*/) const { return kInfinity; }
  /// All useful parent sets at once. Nothing if the budget ends first.
  virtual std::optional<FoundSets> list(const SearchSpace& /*space*/,
                                        const Budget& /*budget*/) const {
    return std::nullopt;
  }

 protected:
  /// Tries one further parent by its exact score.
  void extend_by(int parent, const Pass& pass, Extensions& out, Worker& worker) const {
    const auto& [child, parents] = pass.family;
    if (parent == child || parents.contains(parent) || parents.full()) return;
    const Family larger{child, parents.with(parent)};
    if (!admissible(larger)) return;
    const FamilyScore scored = score_one(larger, worker);
    out.work += scored.work;
    const double gain = scored.score - pass.score;
    if (gain > pass.floor) {
      out.found.push_back({gain, static_cast<Variable>(parent), true});
    }
  }

 private:
  int variables_;
};

}  // namespace bnfastcore::detail
