// Plan, evaluate, commit: how searches for parent sets ask the score.
//
// Each variable's search *plans* what it wants to know next. The requests of several variables are
// *evaluated* together, so that they can share the reading of a long table. Each then *commits* its
// own answers. A search sees nothing of the others, so grouping them changes no result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class Batch {
 public:
  /// Both return the number under which the answer will be found.
  std::size_t ask(const Family& family) {
    families_.push_back(family);
    return families_.size() - 1;
  }
  std::size_t ask(const Pass& pass) {
    passes_.push_back(pass);
    return passes_.size() - 1;
  }

  bool empty() const { return families_.empty() && passes_.empty(); }
  void clear() {
    families_.clear();
    passes_.clear();
  }

  void evaluate(const LocalScore& score, Worker& worker) {
    scores_.resize(families_.size());
    if (!families_.empty()) score.score(families_, scores_.data(), worker);
    extensions_.resize(std::max(extensions_.size(), passes_.size()));
    for (std::size_t number = 0; number < passes_.size(); ++number) {
      extensions_[number].found.clear();
      extensions_[number].work = 0;
    }
    if (!passes_.empty()) score.extend(passes_, extensions_.data(), worker);
  }

  const FamilyScore& score(std::size_t number) const { return scores_[number]; }
  /// The search that asked may rearrange them.
  Extensions& extensions(std::size_t number) { return extensions_[number]; }

 private:
  std::vector<Family> families_;
  std::vector<Pass> passes_;
  std::vector<FamilyScore> scores_;
  std::vector<Extensions> extensions_;
};

/// Drops the extensions that the constraints bar.
inline void drop_barred(const Constraints& constraints, int child, std::vector<Extension>& found) {
  const auto barred = [&](const Extension& by) { return !constraints.allows(by.parent, child); };
  remove_where(found, barred);
}

/// Runs `count` searches in parallel, each until it asks nothing more or the budget interrupts.
/// `begin(index)` returns a pointer to a search, which has `plan(batch)` and `commit(batch)`.
/// `end(index, search)` returns its work. Spends the sum, and returns it.
template <class Begin, class End>
double run_in_batches(const Problem& problem, std::size_t count, const Budget& budget,
                      const Begin& begin, const End& end) {
  // Groups are made no larger than leaves each thread a few, so that threads finish together.
  const std::size_t size =
      std::clamp<std::size_t>(count / (4 * problem.threads), 1, problem.score->batch_size());
  const std::size_t groups = (count + size - 1) / size;
  struct alignas(kCacheLine) Scratch {
    Batch batch;
    std::vector<decltype(begin(0))> searches;
  };
  std::vector<Scratch> scratch(problem.threads);
  std::vector<Work> work(count);
  parallel_for(groups, problem.threads, [&](int group, int worker) {
    auto& [batch, searches] = scratch[worker];
    const std::size_t first = group * size;
    searches.clear();
    for (std::size_t index = first; index < std::min(count, first + size); ++index) {
      searches.push_back(begin(index));
    }
    while (!budget.interrupted()) {
      batch.clear();
      for (auto& search : searches) search->plan(batch);
      if (batch.empty()) break;
      batch.evaluate(*problem.score, problem.worker(worker));
      for (auto& search : searches) search->commit(batch);
    }
    for (std::size_t index = 0; index < searches.size(); ++index) {
      work[first + index] = end(first + index, *searches[index]);
    }
  });
  return spend_side_by_side(budget, work);
}

}  // namespace bnfastcore::detail
