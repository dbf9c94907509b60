// Whether a change to a few families has closed a cycle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/score/scored_set.hpp"

namespace bnfastcore::detail {

/// Tests for cycles through single variables, keeping its scratch memory.
class CycleTest {
 public:
  explicit CycleTest(std::size_t variables) : seen_(variables) {}

  bool is_own_ancestor(const ScoredGraph& graph, int variable) {
    ++round_;
    stack_.assign(1, variable);
    while (!stack_.empty()) {
      const int child = stack_.back();
      stack_.pop_back();
      ++steps_;
      for (const int parent : graph[child].parents) {
        if (parent == variable) return true;
        if (std::exchange(seen_[parent], round_) != round_) stack_.push_back(parent);
      }
    }
    return false;
  }

  /// The variables visited since the last call.
  std::size_t take_steps() { return std::exchange(steps_, 0); }

 private:
  std::vector<std::uint64_t> seen_;
  std::uint64_t round_ = 0;
  std::vector<int> stack_;
  std::size_t steps_ = 0;
};

}  // namespace bnfastcore::detail
