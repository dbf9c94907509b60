// A model, made ready for queries.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore::detail {

/// What is worked out once for a model, and shared by all queries and threads.
class CompiledModel {
 public:
  /// `order` is an elimination order to consider beside the heuristics' own; it may be empty.
  CompiledModel(Model model, std::vector<int> order)
      : model_(std::move(model)), order_(std::move(order)), children_(model_.variables()) {
    for (int child = 0; child < model_.variables(); ++child) {
      for (const int parent : model_.parents()[child]) children_[parent].push_back(child);
      if (model_.continuous(child)) continue;
      const std::vector<double>& table = model_.table(child);
      has_zeros_ = has_zeros_ || std::find(table.begin(), table.end(), 0.0) != table.end();
    }
  }

  const Model& model() const { return model_; }
  const std::vector<int>& children(int variable) const { return children_[variable]; }
  /// Without any, no evidence is impossible.
  bool has_zeros() const { return has_zeros_; }

  /// Found on first use, since queries with few unknowns never need it.
  const std::vector<int>& elimination_order(const Cancellation& cancellation) const {
    if (ordered_) return order_;
    // Not std::call_once, which hangs after an exception on some platforms.
    const std::lock_guard<std::mutex> lock(ordering_);
    if (ordered_) return order_;
    cancellation.check();
    order_ = best_order(families_of(model_.parents()), model_.states(), Prefer::kSmallTables,
                        order_, cancellation);
    ordered_ = true;
    return order_;
  }

 private:
  Model model_;
  mutable std::vector<int> order_;
  mutable std::atomic<bool> ordered_{false};
  mutable std::mutex ordering_;
  Adjacency children_;
  bool has_zeros_ = false;
};

}  // namespace bnfastcore::detail
