// Parent sets that were scored beforehand, as a score. Any other set scores minus infinity.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/score/local_score.hpp"

namespace bnfastcore::detail {

class GivenSets final : public LocalScore {
 public:
  /// The caches obey the constraints of the search, and each holds its base set.
  GivenSets(Caches caches, bool complete)
      : LocalScore(static_cast<int>(caches.size())),
        caches_(std::move(caches)),
        complete_(complete),
        entries_(caches_.size()) {
    for (std::size_t child = 0; child < caches_.size(); ++child) {
      SetMap<Entry>& entries = entries_[child];
      for (const ScoredSet& set : caches_[child]) entries.insert(set.parents, {set.score, {}});
      for (const ScoredSet& set : caches_[child]) {
        for (const Variable parent : set.parents) {
          Entry* const smaller = entries.find(set.parents.without(parent));
          if (smaller == nullptr) continue;
          smaller->extensions.push_back({set.score - smaller->score, parent});
        }
      }
    }
  }

  void score(Span<Family> batch, FamilyScore* out, Worker& /*worker*/) const override {
    for (const auto& [child, parents] : batch) {
      const Entry* const entry = entries_[child].find(parents);
      *out++ = {entry == nullptr ? -kInfinity : entry->score, caches_[child].front().score,
                kWorkPerLookup};
    }
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& /*worker*/) const override {
    for (const Pass& pass : batch) {
      if (const Entry* const entry = entries_[pass.family.child].find(pass.family.parents)) {
        std::copy_if(entry->extensions.begin(), entry->extensions.end(),
                     std::back_inserter(out->found),
                     [&](const Extension& by) { return by.gain > pass.floor; });
      }
      out->work = kWorkPerLookup + 25 * out->found.size();
      ++out;
    }
  }

  double bound(const Family& family) const override { return caches_[family.child].front().score; }
  double cost() const override { return kWorkPerLookup; }
  Span<ScoredSet> known_sets(int child) const override { return caches_[child]; }

  double listing_cost(const SearchSpace& /*space*/) const override { return 0; }
  std::optional<FoundSets> list(const SearchSpace& /*space*/,
                                const Budget& /*budget*/) const override {
    return FoundSets{caches_, complete_};
  }

 private:
  static constexpr Work kWorkPerLookup = 60;

  struct Entry {
    double score;
    std::vector<Extension> extensions;
  };

  Caches caches_;
  bool complete_;
  std::vector<SetMap<Entry>> entries_;
};

}  // namespace bnfastcore::detail
