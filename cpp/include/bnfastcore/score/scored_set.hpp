// Parent sets with their scores: the candidates of one variable, and the families of a graph.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

struct ScoredSet {
  double score = 0;
  ParentSet parents;
};

/// The order of caches: best first, and of equals the smaller.
inline bool ranks_before(const ScoredSet& a, const ScoredSet& b) {
  return a.score != b.score ? a.score > b.score : a.parents < b.parents;
}

/// One variable's candidate parent sets, in that order.
using Cache = std::vector<ScoredSet>;
using Caches = std::vector<Cache>;

/// Sorts a cache and removes each set that has a subset at least as good, stopping at `capacity`
/// sets. Those of up to `always_kept` parents stay whatever the capacity. Returns whether
/// everything that is useful stayed.
inline bool prune(Cache& cache, std::size_t capacity = SIZE_MAX, std::size_t always_kept = 0) {
  std::sort(cache.begin(), cache.end(), ranks_before);
  // A kept set is listed under one bit of its signature, which any superset has too.
  struct Listed {
    Word signature;
    std::size_t place;
  };
  std::array<std::vector<Listed>, kWordBits> lists;
  std::size_t kept = 0;
  bool whole = true;
  for (const ScoredSet& set : cache) {
    const Word signature = set.parents.signature();
    bool dominated = false;
    std::vector<Listed>* shortest = nullptr;
    for_each_bit(signature, [&](int index) {
      std::vector<Listed>& list = lists[index];
      if (shortest == nullptr || list.size() < shortest->size()) shortest = &list;
      dominated = dominated || any_of(list, [&](const Listed& other) {
                    return (other.signature & ~signature) == 0 &&
                           set.parents.includes(cache[other.place].parents);
                  });
    });
    if (dominated) continue;
    if (kept >= capacity && set.parents.size() > always_kept) {
      whole = false;
      continue;
    }
    cache[kept++] = set;
    if (shortest == nullptr) break;  // the empty set dominates all that follow
    shortest->push_back({signature, kept - 1});
  }
  cache.resize(kept);
  return whole;
}

/// Each variable's parents.
using ScoredGraph = std::vector<ScoredSet>;

inline double total_score(const ScoredGraph& graph) {
  double total = 0;
  for (const ScoredSet& family : graph) total += family.score;
  return total;
}

inline Adjacency parents_of(const ScoredGraph& graph) {
  Adjacency parents;
  parents.reserve(graph.size());
  for (const ScoredSet& family : graph)
    parents.emplace_back(family.parents.begin(), family.parents.end());
  return parents;
}

}  // namespace bnfastcore::detail
