// What every method is given.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bnfastcore/score/local_score.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

struct Problem : SearchSpace {
  using SearchSpace::SearchSpace;

  const LocalScore* score = nullptr;
  /// How much search, and in how many independent parts. Results depend on this, never on
  /// `threads`.
  int chains = 1;
  std::uint64_t seed = 0;

  /// Sets the score, once `threads` is known.
  void use(const LocalScore& local_score) {
    score = &local_score;
    workers_.clear();
    for (int thread = 0; thread < threads; ++thread) workers_.push_back(score->worker());
  }
  Worker& worker(int number) const { return *workers_[number]; }

  /// Smaller gains are rounding: equivalent networks sum their scores differently.
  double noise() const { return 1e-7 * score->unit(); }

  /// Whether any set that the variable may have could beat its base set.
  bool can_grow(int child) const {
    return constraints.has_room(child, base[child].parents.size()) &&
           score->bound({child, base[child].parents}) > base[child].score;
  }

  /// The stream of random numbers for one purpose, and one of its instances.
  enum class Use : std::uint8_t {
    kOrderings,
    kGrowth,
    kSchedule,
    kKTrees,
    kBounded,
    kImputation,
    kReinsertion,
    kCuts,
    kEstimates,
    kTurning
  };
  Random random(Use use, std::uint64_t instance = 0) const {
    return Random(seed, instance << 8 | static_cast<std::uint64_t>(use));
  }

 private:
  std::vector<std::shared_ptr<Worker>> workers_;
};

}  // namespace bnfastcore::detail
