// Which of a model's tables a question needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/treewidth/heuristics.hpp"

namespace bnfastcore::detail {

/// What is worked out once for a model, and shared by all questions and threads.
class CompiledModel {
 public:
  /// `order` is an elimination order to consider beside the heuristics' own; it may be empty.
  CompiledModel(Model model, std::vector<int> order)
      : model_(std::move(model)), order_(std::move(order)), children_(model_.variables()) {
    for (int child = 0; child < model_.variables(); ++child) {
      for (const int parent : model_.parents()[child]) children_[parent].push_back(child);
      const std::vector<double>& table = model_.table(child);
      has_zeros_ = has_zeros_ || std::find(table.begin(), table.end(), 0.0) != table.end();
    }
  }

  const Model& model() const { return model_; }
  const std::vector<int>& children(int variable) const { return children_[variable]; }
  /// Without any, no evidence is impossible.
  bool has_zeros() const { return has_zeros_; }

  /// Found on first use, since questions with few unknowns never need it.
  const std::vector<int>& elimination_order() const {
    std::call_once(ordered_, [&] {
      order_ =
          best_order(families_of(model_.parents()), model_.states(), Prefer::kSmallTables, order_);
    });
    return order_;
  }

 private:
  Model model_;
  mutable std::vector<int> order_;
  mutable std::once_flag ordered_;
  Adjacency children_;
  bool has_zeros_ = false;
};

enum class Needs : std::uint8_t {
  kEverything,  ///< Every table.
  kAncestors,   ///< Those of the targets, the evidence and their ancestors. The others sum to 1.
  kNearby,  ///< Of those, the ones that unobserved variables link to a target. The others scale all
            ///< states alike.
};

/// A question, without the observed values: all that the shape of its junction tree depends on.
struct Question {
  std::vector<std::uint8_t> observed;  ///< By variable.
  std::vector<int> targets;
  Needs needs = Needs::kEverything;
  bool joint = false;  ///< The targets must share a clique.

  bool operator==(const Question& other) const {
    return needs == other.needs && joint == other.joint && observed == other.observed &&
           targets == other.targets;
  }
};

/// Keeps its scratch memory between questions.
class Relevance {
 public:
  /// By variable, whether its table is needed. Valid until the next call.
  const std::vector<std::uint8_t>& needed(const CompiledModel& compiled, const Question& question) {
    const Parents& parents = compiled.model().parents();
    ancestral_.assign(parents.size(), question.needs == Needs::kEverything ? 1 : 0);
    if (question.needs == Needs::kEverything) return ancestral_;
    for (const int target : question.targets) visit(ancestral_, target);
    for (std::size_t variable = 0; variable < parents.size(); ++variable) {
      if (question.observed[variable] != 0) visit(ancestral_, static_cast<int>(variable));
    }
    while (!stack_.empty()) {
      for (const int parent : parents[pop()]) visit(ancestral_, parent);
    }
    if (question.needs == Needs::kAncestors) return ancestral_;

    nearby_.assign(parents.size(), 0);
    reached_.assign(parents.size(), 0);
    const auto reach = [&](int variable) {
      if (question.observed[variable] == 0) visit(reached_, variable);
    };
    const auto take_table = [&](int child) {
      if (ancestral_[child] == 0 || std::exchange(nearby_[child], 1) != 0) return;
      reach(child);
      for (const int parent : parents[child]) reach(parent);
    };
    for (const int target : question.targets) reach(target);
    while (!stack_.empty()) {
      const int variable = pop();
      take_table(variable);
      for (const int child : compiled.children(variable)) take_table(child);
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
