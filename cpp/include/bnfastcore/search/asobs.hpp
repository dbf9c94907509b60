// ASOBS (Luo 2017, Algorithm 2; Scanagatta et al. 2015). An ordering is a queue: each variable in
// turn takes its best parent set that has none of its descendants so far.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/parents/parent_set.hpp"
#include "bnfastcore/search/graph.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/budget.hpp"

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
      std::stable_sort(slices_.begin() + run, slices_.end(), [](const Slice& a, const Slice& b) {
        return popcount(a.sets) > popcount(b.sets);
      });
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

/// One thread's ancestor matrix. Only variables that have yet to choose need their descendants, so
/// rows are kept in queue order and the live ones are always a tail. The matrix is stored a word
/// of all rows at a time, which makes finding the ancestors of a variable a scan of adjacent words.
class alignas(kCacheLine) Asobs {
 public:
  Asobs(const Caches& caches, const std::vector<SlicedCache>& sliced)
      : caches_(&caches),
        sliced_(&sliced),
        variables_(caches.size()),
        words_(words_for(variables_)),
        reaches_(words_ * variables_),
        descendants_(words_),
        hits_(variables_),
        ancestors_(variables_) {}

  static double bytes(int variables) {
    return static_cast<double>(words_for(variables)) * variables * sizeof(Word);
  }

  /// Writes the rank of each variable's chosen set, and returns the total score. The last set of
  /// each cache is its base set; base sets must not form a cycle.
  double evaluate(const std::vector<int>& ordering, std::vector<int>& ranks) {
    std::fill(reaches_.begin(), reaches_.end(), 0);
    for (std::size_t row = 0; row < variables_; ++row) {
      reaches_[ordering[row] / kWordBits * variables_ + row] = bit(ordering[row]);
    }
    for (std::size_t row = 0; row < variables_; ++row) {
      const ParentSet& required = (*caches_)[ordering[row]].back().parents;
      if (required.empty()) continue;
      read_row(row);
      link(required, 0);
    }
    ranks.resize(variables_);
    for (std::size_t row = 0; row < variables_; ++row) {
      const int child = ordering[row];
      read_row(row);
      ranks[child] = (*sliced_)[child].first_avoiding(descendants_.data(), work_);
      link((*caches_)[child][ranks[child]].parents, row + 1);
    }
    double score = 0;  // summed by variable, so that equal graphs get equal sums
    for (std::size_t child = 0; child < variables_; ++child)
      score += (*caches_)[child][ranks[child]].score;
    work_ += variables_ * (40 + 2 * words_);
    return score;
  }

  Work take_work() { return std::exchange(work_, 0); }

 private:
  void read_row(std::size_t row) {
    for (std::size_t word = 0; word < words_; ++word)
      descendants_[word] = reaches_[word * variables_ + row];
  }

  /// Gives `descendants_` to every row from `first` on that reaches one of the parents.
  void link(const ParentSet& parents, std::size_t first) {
    if (parents.empty()) return;
    const std::size_t rows = variables_;
    Word* const hits = hits_.data();
    std::fill(hits + first, hits + rows, 0);
    for (const int parent : parents) {
      const Word* const column = &reaches_[parent / kWordBits * rows];
      for (std::size_t row = first; row < rows; ++row) hits[row] |= column[row] & bit(parent);
    }
    std::uint32_t* const ancestors = ancestors_.data();
    std::size_t count = 0;
    for (std::size_t row = first; row < rows; ++row) {
      ancestors[count] = static_cast<std::uint32_t>(row);
      count += hits[row] != 0 ? 1 : 0;
    }
    work_ += (rows - first) * (2 + parents.size()) / 4;
    for (std::size_t word = 0; word < words_; ++word) {
      const Word added = descendants_[word];
      if (added == 0) continue;
      Word* const column = &reaches_[word * rows];
      for (std::size_t index = 0; index < count; ++index) column[ancestors[index]] |= added;
      work_ += count / 2;
    }
  }

  const Caches* caches_;
  const std::vector<SlicedCache>* sliced_;
  std::size_t variables_;
  std::size_t words_;
  std::vector<Word> reaches_;  ///< [word][row]: the row's variable and its descendants.
  std::vector<Word> descendants_, hits_;
  std::vector<std::uint32_t> ancestors_;
  Work work_ = 0;
};

inline Graph graph_of(const Caches& caches, const std::vector<int>& ranks) {
  Graph graph;
  for (std::size_t child = 0; child < caches.size(); ++child)
    graph.push_back(caches[child][ranks[child]]);
  return graph;
}

}  // namespace bnfastcore::detail
