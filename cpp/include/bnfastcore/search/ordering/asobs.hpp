// ASOBS (Luo 2017, Algorithm 2; Scanagatta et al. 2015). An ordering is a queue: each variable in
// turn takes its best parent set that has none of its descendants so far.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// A cache turned on its side: for each run of 64 sets, which of them hold each parent. The first
/// set that avoids some variables is then found 64 sets at a time.
class SlicedCache {
 public:
  SlicedCache() = default;
  explicit SlicedCache(const Cache& cache) {
    for (std::size_t first = 0; first < cache.size(); first += kWordBits) {
      const auto run = static_cast<std::ptrdiff_t>(slices_.size());
      for (std::size_t rank = first; rank < std::min(cache.size(), first + kWordBits); ++rank) {
        for (const int parent : cache[rank].parents) {
          auto slice = std::find_if(slices_.begin() + run, slices_.end(),
                                    [&](const Slice& other) { return other.parent == parent; });
          if (slice == slices_.end()) slice = slices_.insert(slice, {0, parent});
          slice->sets |= bit(rank);
        }
      }
      // The commonest parents first: one of them usually rules the whole run out.
      const auto commoner = [](const Slice& a, const Slice& b) {
        return popcount(a.sets) > popcount(b.sets);
      };
      sort_stably(slices_, commoner, run);
      ends_.push_back(slices_.size());
    }
  }

  /// The rank of the best set with no parent in `barred`. There must be one.
  int first_avoiding(const Word* barred, Work& work) const {
    std::size_t begin = 0;
    for (std::size_t run = 0;; begin = ends_[run++]) {
      Word ruled_out = 0;
      std::size_t index = begin;
      for (; index < ends_[run] && ruled_out != ~Word{0}; ++index) {
        const auto parent = static_cast<std::size_t>(slices_[index].parent);
        ruled_out |= slices_[index].sets & -(barred[parent / kWordBits] >> parent % kWordBits & 1);
      }
      work += index - begin;
      if (ruled_out != ~Word{0}) return static_cast<int>(run * kWordBits) + lowest_bit(~ruled_out);
    }
  }

 private:
  struct Slice {
    Word sets;
    int parent;
  };
  std::vector<Slice> slices_;
  std::vector<std::size_t> ends_;
};

/// One thread's matrices of who reaches whom; each variable counts as reaching itself. Only those
/// that have yet to choose need their descendants. Ancestors are therefore kept by their turn in
/// the queue, where the ones that still matter are always a tail.
class alignas(kCacheLine) Asobs {
 public:
  Asobs(const Caches& caches, const std::vector<SlicedCache>& sliced)
      : caches_(&caches),
        sliced_(&sliced),
        variables_(caches.size()),
        words_(words_for(variables_)),
        descendants_(variables_ * words_),
        ancestors_(variables_ * words_),
        joined_(words_) {}

  static double bytes(int variables) {
    return 2 * static_cast<double>(words_for(variables)) * variables * sizeof(Word);
  }

  /// Writes the rank of each variable's chosen set, and returns the total score. The last set of
  /// each cache is its base set; base sets must not form a cycle.
  double evaluate(const std::vector<int>& ordering, std::vector<int>& ranks) {
    std::fill(descendants_.begin(), descendants_.end(), 0);
    std::fill(ancestors_.begin(), ancestors_.end(), 0);
    for (std::size_t turn = 0; turn < variables_; ++turn) {
      descendants(turn)[ordering[turn] / kWordBits] = bit(ordering[turn]);
      ancestors(ordering[turn])[turn / kWordBits] = bit(turn);
    }
    for (std::size_t turn = 0; turn < variables_; ++turn) {
      link((*caches_)[ordering[turn]].back().parents, ordering[turn], turn, 0);
    }
    ranks.resize(variables_);
    for (std::size_t turn = 0; turn < variables_; ++turn) {
      const int child = ordering[turn];
      ranks[child] = (*sliced_)[child].first_avoiding(descendants(turn), work_);
      link((*caches_)[child][ranks[child]].parents, child, turn, turn);
    }
    double score = 0;  // summed by variable, so that equal graphs get equal sums
    for (std::size_t child = 0; child < variables_; ++child)
      score += (*caches_)[child][ranks[child]].score;
    work_ += variables_ * (40 + 2 * words_);
    return score;
  }

  Work take_work() { return std::exchange(work_, 0); }

 private:
  Word* descendants(std::size_t turn) { return &descendants_[turn * words_]; }
  Word* ancestors(std::size_t variable) { return &ancestors_[variable * words_]; }

  static void unite(Word* into, const Word* from, std::size_t begin, std::size_t end) {
    for (std::size_t word = begin; word < end; ++word) into[word] |= from[word];
  }

  /// Adds arcs into `child`, whose turn is `turn`. Turns before `first_live` are left stale.
  void link(const ParentSet& parents, int child, std::size_t turn, std::size_t first_live) {
    if (parents.empty()) return;
    const std::size_t words = words_;
    const std::size_t first = first_live / kWordBits;
    Word* const joined = joined_.data();  // the live ancestors that the child gains
    std::fill(joined + first, joined + words, 0);
    for (const int parent : parents) unite(joined, ancestors(parent), first, words);
    joined[first] &= ~(bit(first_live) - 1);

    const Word* const below = descendants(turn);
    std::size_t rows = 0;
    std::size_t begin = words;
    std::size_t end = 0;
    for (std::size_t word = first; word < words; ++word) {
      joined[word] &= ~ancestors(child)[word];
      if (joined[word] == 0) continue;
      begin = std::min(begin, word);
      end = word + 1;
      for_each_bit(joined[word], [&](int place) {
        unite(descendants(word * kWordBits + place), below, 0, words);
        ++rows;
      });
    }
    if (rows == 0) return;
    for (std::size_t word = 0; word < words; ++word) {
      for_each_bit(below[word], [&](int place) {
        unite(ancestors(word * kWordBits + place), joined, begin, end);
        ++rows;
      });
    }
    work_ += rows * (3 + words / 4);
  }

  const Caches* caches_;
  const std::vector<SlicedCache>* sliced_;
  std::size_t variables_;
  std::size_t words_;
  std::vector<Word> descendants_;  ///< [turn], a bit for each variable.
  std::vector<Word> ancestors_;    ///< [variable], a bit for each turn.
  std::vector<Word> joined_;
  Work work_ = 0;
};

inline ScoredGraph graph_of(const Caches& caches, const std::vector<int>& ranks) {
  ScoredGraph graph;
  for (std::size_t child = 0; child < caches.size(); ++child)
    graph.push_back(caches[child][ranks[child]]);
  return graph;
}

}  // namespace bnfastcore::detail
