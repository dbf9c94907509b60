// An acyclic directed mixed graph (ADMG): arcs, and a bidirected edge for each hidden common cause.
// A pair may have both, which a marked graph cannot say.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// The edges of a pair, seen from its first variable, as a sum of these.
using Link = unsigned;
inline constexpr Link kNoEdge = 0, kForward = 1, kBackward = 2, kBidirected = 4;

/// A set of variables that is emptied in constant time, and lists them in order of arrival.
class Visited {
 public:
  explicit Visited(std::size_t variables) : stamps_(variables) {}

  void clear() {
    ++stamp_;
    members_.clear();
  }
  bool contains(int variable) const { return stamps_[variable] == stamp_; }
  /// Returns whether it is new.
  bool insert(int variable) {
    if (std::exchange(stamps_[variable], stamp_) == stamp_) return false;
    members_.push_back(variable);
    return true;
  }
  /// Becomes the variable and all that it leads to.
  void reach(int variable, const Adjacency& edges) {
    clear();
    insert(variable);
    close_under(edges);
  }
  /// Adds all that the members from place `first` on lead to.
  void close_under(const Adjacency& edges, std::size_t first = 0) {
    for (std::size_t next = first; next < members_.size(); ++next) {
      for (const int variable : edges[members_[next]]) insert(variable);
    }
  }
  const std::vector<int>& members() const { return members_; }

 private:
  std::vector<std::uint64_t> stamps_;
  std::uint64_t stamp_ = 1;
  std::vector<int> members_;
};

/// Variables with a bidirected edge are *siblings*, and those that such edges connect a *district*.
/// Each list is in ascending order.
struct Admg {
  explicit Admg(const Parents& dag) : parents(dag.size()), children(parents), siblings(parents) {
    for (int child = 0; child < variables(); ++child) {
      for (const int parent : dag[child]) set_link(parent, child, kForward);
    }
  }

  int variables() const { return static_cast<int>(parents.size()); }

  Link link(int a, int b) const {
    return (is_in(b, children[a]) ? kForward : 0) | (is_in(b, parents[a]) ? kBackward : 0) |
           (is_in(b, siblings[a]) ? kBidirected : 0);
  }

  /// The caller sees to it that no cycle stays.
  void set_link(int a, int b, Link wanted) {
    const Link changed = link(a, b) ^ wanted;
    if ((changed & kForward) != 0) toggle(children, a, parents, b);
    if ((changed & kBackward) != 0) toggle(parents, a, children, b);
    if ((changed & kBidirected) != 0) toggle(siblings, a, siblings, b);
  }

  /// Appends the variable's parents, siblings and children.
  void list_neighbours(int variable, std::vector<int>& out) const {
    for (const Adjacency* lists : {&parents, &siblings, &children})
      out.insert(out.end(), (*lists)[variable].begin(), (*lists)[variable].end());
  }

  Adjacency parents, children, siblings;

 private:
  static void toggle(Adjacency& of_a, int a, Adjacency& of_b, int b) {
    toggle(of_a[a], b);
    toggle(of_b[b], a);
  }
  static void toggle(std::vector<int>& sorted, int variable) {
    const auto place = std::lower_bound(sorted.begin(), sorted.end(), variable);
    if (place != sorted.end() && *place == variable) {
      sorted.erase(place);
    } else {
      sorted.insert(place, variable);
    }
  }
};

/// Who is an ancestor of whom, a bit a pair. A variable is its own ancestor.
class Ancestry {
 public:
  explicit Ancestry(const Admg& graph)
      : words_(words_for(graph.variables())), bits_(words_ * graph.variables()) {
    std::vector<std::size_t> waiting(graph.variables());
    std::vector<int> ready;
    for (int variable = 0; variable < graph.variables(); ++variable) {
      waiting[variable] = graph.parents[variable].size();
      if (waiting[variable] == 0) ready.push_back(variable);
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
      const int variable = ready[next];
      Word* const own = &bits_[variable * words_];
      own[variable / kWordBits] |= bit(variable);
      for (const int child : graph.children[variable]) {
        for (std::size_t word = 0; word < words_; ++word) bits_[child * words_ + word] |= own[word];
        if (--waiting[child] == 0) ready.push_back(child);
      }
    }
  }

  bool is_ancestor(int variable, int of) const {
    return (bits_[of * words_ + variable / kWordBits] & bit(variable)) != 0;
  }

 private:
  std::size_t words_;
  std::vector<Word> bits_;
};

}  // namespace bnfastcore::detail
