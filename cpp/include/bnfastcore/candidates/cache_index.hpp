// The working caches as chains read them, with an index from each variable to its mentions.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/candidates.hpp"

namespace bnfastcore::detail {

class CacheIndex {
 public:
  struct Mention {
    Variable child;
    std::uint16_t first_set;  ///< The best set of the child's that has this parent.
    std::uint8_t place;       ///< The parent's bit in the child's sets.
  };

  explicit CacheIndex(const std::vector<Candidates>& candidates)
      : candidates_(&candidates), uses_(candidates.size()), mentions_(candidates.size()) {}

  const WorkingCache& cache(int child) const { return (*candidates_)[child].cache; }
  const std::vector<Mention>& mentions(int parent) const { return mentions_[parent]; }

  /// Notes that a cache has changed. Different children may be noted at the same time.
  void note(int child) {
    const WorkingCache& sets = cache(child);
    uses_[child].clear();
    Word seen = 0;
    for (int index = 0; index < sets.size(); ++index) {
      for_each_bit(sets.masks()[index] & ~seen, [&](int place) {
        uses_[child].push_back({static_cast<Variable>(sets.candidate(place)),
                                {static_cast<Variable>(child), static_cast<std::uint16_t>(index),
                                 static_cast<std::uint8_t>(place)}});
      });
      seen |= sets.masks()[index];
    }
  }

  /// Brings `mentions` up to date with all that was noted, and returns the work.
  Work rebuild() {
    Work work = 0;
    for (auto& list : mentions_) list.clear();
    for (const auto& uses : uses_) {
      for (const auto& [parent, mention] : uses) mentions_[parent].push_back(mention);
      work += 5 + 3 * uses.size();
    }
    return work;
  }

  /// The child's candidates, each with its mention.
  const std::vector<std::pair<Variable, Mention>>& uses(int child) const { return uses_[child]; }

 private:
  const std::vector<Candidates>* candidates_;
  std::vector<std::vector<std::pair<Variable, Mention>>> uses_;
  std::vector<std::vector<Mention>> mentions_;
};

}  // namespace bnfastcore::detail
