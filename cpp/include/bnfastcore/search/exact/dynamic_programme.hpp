// The optimal network over given caches, by dynamic programming over subsets of the variables
// (Silander and Myllymaki 2006).
//
// Only variables that could be each other's ancestors compete, so each strongly connected
// component of the graph of possible parents is solved alone.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// Finds a cache's best set within a subset of a component, 64 sets at a time. For each byte of
/// the subset, a table gives the sets that need nothing more from that byte.
class BestWithin {
 public:
  /// `place[v]` is v's bit in subsets, or -1 where v is always available.
  BestWithin(const Cache& cache, const std::vector<int>& place, std::size_t members)
      : words_(words_for(cache.size())),
        bytes_((members + 7) / 8),
        fitting_(bytes_ * 256 * words_) {
    for (std::size_t rank = 0; rank < cache.size(); ++rank) {
      Word needed = 0;
      for (const int parent : cache[rank].parents)
        needed |= place[parent] < 0 ? 0 : bit(place[parent]);
      for (std::size_t byte = 0; byte < bytes_; ++byte) {
        fitting_[row(byte, needed) + rank / kWordBits] |= bit(rank);
      }
    }
    for (std::size_t entry = 0; entry < bytes_ * 256; ++entry) {
      for_each_bit(entry % 256, [&](int member) {
        const std::size_t smaller = entry ^ bit(member);
        for (std::size_t word = 0; word < words_; ++word) {
          fitting_[entry * words_ + word] |= fitting_[smaller * words_ + word];
        }
      });
    }
  }

  static double bytes(std::size_t sets, std::size_t members) {
    const std::size_t tables = (members + 7) / 8;
    return static_cast<double>(tables * 256 * words_for(sets) * sizeof(Word));
  }

  /// The rank of that set, or -1.
  int operator()(Word subset) const {
    for (std::size_t word = 0; word < words_; ++word) {
      Word fitting = ~Word{0};
      for (std::size_t byte = 0; byte < bytes_; ++byte)
        fitting &= fitting_[row(byte, subset) + word];
      if (fitting != 0) return static_cast<int>(word * kWordBits) + lowest_bit(fitting);
    }
    return -1;
  }

 private:
  std::size_t row(std::size_t byte, Word subset) const {
    return (byte * 256 + (subset >> 8 * byte & 0xff)) * words_;
  }

  std::size_t words_;
  std::size_t bytes_;
  std::vector<Word> fitting_;
};

/// The work of solving a component of so many variables.
inline double exact_work(std::size_t members) {
  return std::ldexp(3.0 * static_cast<double>(members), static_cast<int>(members));
}

/// The best families for some variables, whose caches are given in the same order. Parents that
/// are not among them are free to use.
class SubsetSolver {
 public:
  SubsetSolver(const std::vector<int>& members, std::vector<const Cache*> caches, int variables)
      : caches_(std::move(caches)) {
    std::vector<int> place(variables, -1);
    for (std::size_t index = 0; index < members.size(); ++index)
      place[members[index]] = static_cast<int>(index);
    for (const Cache* cache : caches_) best_within_.emplace_back(*cache, place, members.size());
  }

  /// Nothing if the budget ends first.
  std::optional<ScoredGraph> solve(int threads, const Budget& budget) {
    const std::size_t members = caches_.size();
    // Blocks of subsets that agree on the high members. A block needs only those with fewer.
    const std::size_t low = std::min<std::size_t>(members, kBlockBits);
    best_.reset(new double[std::size_t{1} << members]);  // untouched pages cost no time
    Adjacency layers(members - low + 1);
    for (int block = 0; block < 1 << (members - low); ++block)
      layers[popcount(block)].push_back(block);
    for (const std::vector<int>& layer : layers) {
      if (low < members && budget.exhausted()) return std::nullopt;
      std::atomic<bool> cut{false};
      parallel_for(layer.size(), threads, [&](int index, int /*worker*/) {
        if (low < members && budget.interrupted()) cut = true;
        if (cut) return;
        const Word first = static_cast<Word>(layer[index]) << low;
        for (Word subset = first; subset < first + bit(low); ++subset)
          best_[subset] = best_sink(subset).score;
        budget.spend(static_cast<Work>(exact_work(members)) >> (members - low));
      });
      if (cut) return std::nullopt;
    }
    ScoredGraph families(members);
    for (Word subset = bit(members) - 1; subset != 0;) {
      const Sink sink = best_sink(subset);
      families[sink.member] = (*caches_[sink.member])[sink.rank];
      subset ^= bit(sink.member);
    }
    return families;
  }

 private:
  static constexpr std::size_t kBlockBits = 11;

  struct Sink {
    double score;
    int member;
    int rank;
  };

  /// The member that is best placed last among these.
  Sink best_sink(Word subset) const {
    Sink best{subset == 0 ? 0 : -kInfinity, 0, 0};
    for_each_bit(subset, [&](int member) {
      const Cache& cache = *caches_[member];
      const double rest = best_[subset ^ bit(member)];
      if (rest + cache.front().score <= best.score) return;
      const int rank = best_within_[member](subset);
      if (rank >= 0 && rest + cache[rank].score > best.score)
        best = {rest + cache[rank].score, member, rank};
    });
    return best;
  }

  std::vector<const Cache*> caches_;
  std::vector<BestWithin> best_within_;
  std::unique_ptr<double[]> best_;  ///< By subset: the score of its best network.
};

/// The groups of variables that have to be solved together.
inline Adjacency competing_groups(const Caches& caches) {
  Adjacency possible(caches.size());
  std::vector<int> listed_for(caches.size(), -1);
  for (int child = 0; child < static_cast<int>(caches.size()); ++child) {
    for (const ScoredSet& set : caches[child]) {
      for (const int parent : set.parents) {
        if (std::exchange(listed_for[parent], child) != child) possible[child].push_back(parent);
      }
    }
  }
  return strong_components(possible, indices(caches.size()));
}

struct ExactCost {
  std::size_t largest_group = 0;
  double bytes = 0;
  double work = 0;
};

inline ExactCost exact_cost(const Caches& caches) {
  constexpr std::size_t kMostMembers = 40;  // beyond any memory, and within the solver's shifts
  ExactCost cost;
  for (const std::vector<int>& group : competing_groups(caches)) {
    double bytes = std::ldexp(sizeof(double), static_cast<int>(group.size()));
    for (const int member : group) bytes += BestWithin::bytes(caches[member].size(), group.size());
    cost.largest_group = std::max(cost.largest_group, group.size());
    cost.bytes = std::max(cost.bytes, group.size() > kMostMembers ? kInfinity : bytes);
    cost.work += exact_work(group.size());
  }
  return cost;
}

inline void check_exact_fits(const Caches& caches, double memory, const char* other_remedy = "") {
  const ExactCost cost = exact_cost(caches);
  if (cost.bytes <= memory) return;
  fail<TooLargeError>(
      "exact search must solve at least ", cost.largest_group, " variables together, which needs ",
      cost.bytes < kInfinity ? readable_bytes(cost.bytes) : "terabytes or more",
      ", over the memory limit of ", readable_bytes(memory),
      "; use the method anneal, split the variables with tiers, or raise memory_limit",
      other_remedy);
}

/// Nothing if the budget ends first.
inline std::optional<ScoredGraph> optimal_graph(const Caches& caches, int threads,
                                                const Budget& budget) {
  ScoredGraph graph(caches.size());
  for (const std::vector<int>& group : competing_groups(caches)) {
    if (group.size() == 1) {
      graph[group.front()] = caches[group.front()].front();
      continue;
    }
    std::vector<const Cache*> of_group;
    of_group.reserve(group.size());
    for (const int member : group) of_group.push_back(&caches[member]);
    const auto families =
        SubsetSolver(group, of_group, static_cast<int>(caches.size())).solve(threads, budget);
    if (!families) return std::nullopt;
    for (std::size_t index = 0; index < group.size(); ++index)
      graph[group[index]] = (*families)[index];
  }
  return graph;
}

}  // namespace bnfastcore::detail
