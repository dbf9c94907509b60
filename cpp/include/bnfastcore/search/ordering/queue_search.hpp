// ASOBS on a stream of orderings: from RPGw (Luo 2017, Algorithm 4) or at random (Algorithm 5).
//
// A batch of orderings is drawn and evaluated in parallel and then recorded in order, so the
// result does not depend on how threads interleave.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/search/incumbent.hpp"
#include "bnfastcore/search/ordering/asobs.hpp"
#include "bnfastcore/search/ordering/rpgw.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class QueueSearch {
 public:
  /// Refuses a problem whose n x n tables would pass the memory limit.
  static void check_memory(const Problem& problem, double coin) {
    const double bytes = Asobs::bytes(problem.variables()) + weight_bytes(problem, coin);
    if (bytes > problem.memory) {
      fail<TooLargeError>("this method's tables need ", readable_bytes(bytes), " for ",
                          problem.variables(), " variables, over the memory limit of ",
                          readable_bytes(problem.memory),
                          "; raise memory_limit or use the method anneal");
    }
  }

  /// `coin` is the chance that an ordering is random rather than paired: 1 turns RPGw off.
  QueueSearch(const Problem& problem, const Caches& caches, double coin)
      : problem_(problem),
        caches_(caches),
        coin_(coin),
        sliced_(caches.size()),
        evaluators_(threads_in_memory(problem, coin), {caches, sliced_}),
        batch_(batch_size(problem)) {
    parallel_for(caches.size(), problem.threads,
                 [&](int child, int /*worker*/) { sliced_[child] = SlicedCache(caches[child]); });
    if (coin < 1) start_weights();
  }

  /// Evaluates one batch, and calls `improved(orderings so far)` for each improvement.
  template <class Improved>
  void step(const Budget& budget, Incumbent& best, const Improved& improved) {
    parallel_for(batch_.size(), static_cast<int>(evaluators_.size()), [&](int index, int worker) {
      Trial& trial = batch_[index];
      // The very first ordering is always finished, so that even a late start returns arcs.
      trial.done = orderings_ + index == 0 || !budget.interrupted();
      if (trial.done) budget.spend(evaluate(trial, orderings_ + index, worker));
    });
    for (Trial& trial : batch_) {
      if (!trial.done) continue;
      ++orderings_;
      if (best.beaten_by(trial.score) && best.offer(graph_of(caches_, trial.ranks)))
        improved(orderings_);
      if (!rpgw_) continue;
      trial.place = rpgw_->place(trial.score);
      if (trial.score > best_since_start_) {
        best_since_start_ = trial.score;
        improved_at_ = orderings_;
      }
    }
    if (!rpgw_) return;
    const std::size_t ranks = caches_.size();
    parallel_for(problem_.threads, problem_.threads, [&](int part, int /*worker*/) {
      const std::size_t end = ranks * (part + 1) / problem_.threads;
      for (std::size_t rank = ranks * part / problem_.threads; rank < end; ++rank) {
        for (const Trial& trial : batch_) {
          if (trial.done) rpgw_->record(trial.ordering[rank], rank, trial.place);
        }
      }
    });
    if (orderings_ - improved_at_ <= kPatience * ranks) return;
    start_weights();
    ++restarts_;
  }

  void run(const Budget& budget, Incumbent& best) {
    budget.monitor().enter("orderings");
    do {
      step(budget, best, [](std::uint64_t /*orderings*/) {});
    } while (!budget.exhausted());
  }

  std::uint64_t orderings() const { return orderings_; }
  /// How often the weights have settled, and were started afresh.
  int restarts() const { return restarts_; }

 private:
  /// The weights settle on one ordering and never leave it. They start afresh after this many
  /// orderings a variable without an improvement.
  static constexpr std::uint64_t kPatience = 100;

  struct alignas(kCacheLine) Trial {
    std::vector<int> ordering, ranks;
    double score = 0;
    std::size_t place = 0;
    bool done = false;
  };

  static double weight_bytes(const Problem& problem, double coin) {
    return coin < 1 ? Rpgw::bytes(problem.variables()) : 0;
  }

  static std::size_t threads_in_memory(const Problem& problem, double coin) {
    const double room =
        (problem.memory - weight_bytes(problem, coin)) / Asobs::bytes(problem.variables());
    return static_cast<std::size_t>(std::clamp<double>(room, 1, problem.threads));
  }

  /// Large enough to keep threads busy between barriers, small enough that weights stay fresh.
  static std::size_t batch_size(const Problem& problem) {
    return static_cast<std::size_t>(problem.chains) * std::clamp(4096 / problem.variables(), 8, 64);
  }

  void start_weights() {
    rpgw_.emplace(caches_.size(), static_cast<std::size_t>(problem_.memory / 64));
    best_since_start_ = -kInfinity;
  }

  Work evaluate(Trial& trial, std::uint64_t number, int worker) {
    Random random = problem_.random(Problem::Use::kOrderings, number);
    const std::size_t variables = caches_.size();
    Work work = 0;
    if (rpgw_ && orderings_ > 0 && !random.chance(coin_)) {
      rpgw_->pair_greedily(random, trial.ordering);
      work = variables * (variables / 2 + 30);
    } else {
      trial.ordering = random_order(variables, random);
    }
    trial.score = evaluators_[worker].evaluate(trial.ordering, trial.ranks);
    return work + evaluators_[worker].take_work();
  }

  const Problem& problem_;
  const Caches& caches_;
  double coin_;
  std::vector<SlicedCache> sliced_;
  std::vector<Asobs> evaluators_;
  std::optional<Rpgw> rpgw_;
  std::vector<Trial> batch_;
  std::uint64_t orderings_ = 0;
  std::uint64_t improved_at_ = 0;
  int restarts_ = 0;
  double best_since_start_ = -kInfinity;
};

}  // namespace bnfastcore::detail
