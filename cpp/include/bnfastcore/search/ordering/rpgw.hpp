// Randomised Pairing Greedy Weight (Luo 2017, Algorithm 3): learns which variable does well at
// which rank of the queue, and builds orderings from that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/search/ordering/ranking.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

class Rpgw {
 public:
  Rpgw(std::size_t variables, std::size_t most_scores)
      : variables_(variables),
        ranking_(most_scores),
        tallies_(variables * variables),
        weights_(variables * variables) {}

  static double bytes(int variables) {
    return static_cast<double>(variables) * variables * (sizeof(Tally) + sizeof(float));
  }

  /// Frequency / SumOfPlaces: the inverse of the pair's mean place, or 0 if it was never seen.
  float weight(int variable, int rank) const { return weights_[rank * variables_ + variable]; }

  /// Ranks an ordering's score among those before it.
  std::size_t place(double score) { return ranking_.insert(score); }

  /// Credits the pair with a place. Different ranks may be recorded at the same time.
  void record(int variable, std::size_t rank, std::size_t place) {
    Tally& tally = tallies_[rank * variables_ + variable];
    tally.frequency += 1;
    tally.sum_of_places += static_cast<double>(place);
    weights_[rank * variables_ + variable] =
        static_cast<float>(tally.frequency / tally.sum_of_places);
  }

  /// Gives each rank, in random order, the heaviest variable left. Ties break at random.
  void pair_greedily(Random& random, std::vector<int>& ordering) const {
    std::vector<int> rankless = indices(variables_);
    std::vector<std::size_t> tied;
    ordering.resize(variables_);
    for (const int rank : random_order(variables_, random)) {
      const float* const weights = &weights_[rank * variables_];
      float heaviest = -1;
      for (std::size_t index = 0; index < rankless.size(); ++index) {
        const float weight = weights[rankless[index]];
        if (weight < heaviest) continue;
        if (weight > heaviest) tied.clear();
        heaviest = weight;
        tied.push_back(index);
      }
      int& chosen = rankless[random.pick(tied)];
      ordering[rank] = chosen;
      chosen = rankless.back();
      rankless.pop_back();
    }
  }

 private:
  struct Tally {
    double frequency = 0;
    double sum_of_places = 0;
  };

  std::size_t variables_;
  Ranking ranking_;
  std::vector<Tally> tallies_;  ///< [rank][variable]
  std::vector<float> weights_;  ///< The same, apart, since pairing reads them all.
};

}  // namespace bnfastcore::detail
