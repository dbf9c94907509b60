// Which of a model's CPTs a query needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/infer/compiled_model.hpp"

namespace bnfastcore::detail {

enum class Needs : std::uint8_t {
  kEverything,  ///< Every CPT.
  kAncestors,   ///< Those of the targets, the evidence and their ancestors. The others sum to 1.
  kNearby,  ///< Of those, the ones that unobserved variables link to a target. The others scale all
            ///< states alike.
};

/// A query, without the observed values: all that the shape of its junction tree depends on.
struct Query {
  std::vector<std::uint8_t> observed;  ///< By variable.
  std::vector<int> targets;
  Needs needs = Needs::kEverything;
  bool joint = false;  ///< The targets must share a clique.

  bool operator==(const Query& other) const {
    return needs == other.needs && joint == other.joint && observed == other.observed &&
           targets == other.targets;
  }
};

/// Keeps its scratch memory between queries.
class Relevance {
 public:
  /// By variable, whether its CPT is needed. Valid until the next call.
  const std::vector<std::uint8_t>& needed(const CompiledModel& compiled, const Query& query) {
    const Parents& parents = compiled.model().parents();
    ancestral_.assign(parents.size(), query.needs == Needs::kEverything ? 1 : 0);
    if (query.needs == Needs::kEverything) return ancestral_;
    for (const int target : query.targets) visit(ancestral_, target);
    for (std::size_t variable = 0; variable < parents.size(); ++variable) {
      if (query.observed[variable] != 0) visit(ancestral_, static_cast<int>(variable));
    }
    while (!stack_.empty()) {
      for (const int parent : parents[pop()]) visit(ancestral_, parent);
    }
    if (query.needs == Needs::kAncestors) return ancestral_;

    nearby_.assign(parents.size(), 0);
    reached_.assign(parents.size(), 0);
    const auto reach = [&](int variable) {
      if (query.observed[variable] == 0) visit(reached_, variable);
    };
    const auto take_cpt = [&](int child) {
      if (ancestral_[child] == 0 || std::exchange(nearby_[child], 1) != 0) return;
      reach(child);
      for (const int parent : parents[child]) reach(parent);
    };
    for (const int target : query.targets) reach(target);
    while (!stack_.empty()) {
      const int variable = pop();
      take_cpt(variable);
      for (const int child : compiled.children(variable)) take_cpt(child);
    }
    return nearby_;
  }

 private:
  void visit(std::vector<std::uint8_t>& marks, int variable) {
    if (std::exchange(marks[variable], 1) == 0) stack_.push_back(variable);
  }
  int pop() {
    const int variable = stack_.back();
    stack_.pop_back();
    return variable;
  }

  std::vector<std::uint8_t> ancestral_, nearby_, reached_;
  std::vector<int> stack_;
};

}  // namespace bnfastcore::detail
