// Every variable's best single parents, which is where each search starts.
//
// Under a symmetric score a pair is counted once, and its gain serves both ends.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/batch.hpp"

namespace bnfastcore::detail {

class FirstPass {
 public:
  /// Keeps for each child the best `most` extensions of its base set that gain more than `floor`.
  /// `to_beat` is as in `Pass`.
  FirstPass(const Problem& problem, const std::vector<int>& children, std::size_t most,
            double floor, double to_beat, const Budget& budget)
      : problem_(problem),
        most_(most),
        floor_(floor),
        to_beat_(to_beat),
        mirrored_(problem.score->symmetric() && !problem.constraints.any_required() &&
                  static_cast<int>(children.size()) == problem.variables()),
        best_(problem.variables()) {
    std::atomic<bool> whole{true};
    run_in_batches(
        problem, children.size(), budget,
        [&](std::size_t index) { return std::optional(Search{this, children[index]}); },
        [&](std::size_t /*index*/, const Search& search) {
          if (!search.done) whole = false;
          return search.work;
        });
    whole_ = whole;
  }

  /// Whether every single parent was scored before the budget ended.
  bool whole() const { return whole_; }
  /// Whether `most` left any out.
  bool cut_short(int child) const { return best_[child].cut || best_[child].found.size() > most_; }

  /// Best first. Once for each child; different ones may be taken at the same time.
  std::vector<Extension> take(int child) {
    keep_best(best_[child].found, most_);
    return std::move(best_[child].found);
  }

 private:
  /// The order in which threads add to this does not matter: the best `most_` are the same.
  struct Best {
    std::mutex in_use;
    std::vector<Extension> found;
    std::atomic<double> least{-kInfinity};  ///< A smaller gain cannot be among the best.
    bool cut = false;
  };

  struct Search {
    FirstPass* all;
    int child;
    bool done = false;
    std::size_t asked = 0;
    Work work = 0;

    void plan(Batch& batch) {
      const Problem& problem = all->problem_;
      const ScoredSet& base = problem.base[child];
      done = done || problem.constraints.max_parents == 0 ||
             (!all->mirrored_ && !problem.can_grow(child));
      if (done) return;
      asked = batch.ask(Pass{
          {child, base.parents}, base.score, all->floor_, all->to_beat_, nullptr, all->mirrored_});
    }

    void commit(Batch& batch) {
      if (std::exchange(done, true)) return;
      const Extensions& extensions = batch.extensions(asked);
      work = extensions.work;
      for (const Extension& by : extensions.found) {
        all->add(child, by);
        if (all->mirrored_) all->add(by.parent, {by.gain, static_cast<Variable>(child), by.exact});
      }
    }
  };

  void add(int child, Extension by) {
    Best& best = best_[child];
    if (by.gain < best.least.load(std::memory_order_relaxed) ||
        !problem_.constraints.allows(by.parent, child)) {
      return;
    }
    const std::lock_guard<std::mutex> lock(best.in_use);
    best.found.push_back(by);
    if (best.found.size() <= 2 * most_) return;
    keep_best(best.found, most_);
    best.least = best.found.back().gain;
    best.cut = true;
  }

  const Problem& problem_;
  std::size_t most_;
  double floor_;
  double to_beat_;
  bool mirrored_;
  std::vector<Best> best_;
  bool whole_ = true;
};

}  // namespace bnfastcore::detail
