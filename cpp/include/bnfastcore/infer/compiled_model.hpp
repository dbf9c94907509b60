// A model, made ready for queries.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// What is worked out once for a model, and shared by all queries and threads.
class CompiledModel {
 public:
  /// `order` is an elimination order to consider beside the heuristics' own; it may be empty.
  CompiledModel(Model model, std::vector<int> order)
      : model_(std::move(model)),
        order_(std::move(order)),
        children_(children_of(model_.parents())),
        ranks_(ranks_in(model_.order())) {
    for (const AnyDistribution& local : model_.locals()) {
      const Cpt* const cpt = local->as_table();
      tables_.push_back(cpt != nullptr ? cpt->table.data() : nullptr);
      has_zeros_ = has_zeros_ || (cpt != nullptr ? is_in(0.0, cpt->table)
                                                 : local->as_linear_gaussian() == nullptr);
    }
  }

  const Model& model() const { return model_; }
  const std::vector<int>& children(int variable) const { return children_[variable]; }
  /// The variable's place in the model's order.
  int rank(int variable) const { return ranks_[variable]; }
  /// The entries of a CPT.
  const double* table(int variable) const { return tables_[variable]; }
  /// Whether some distribution may rule a value out. If none does, no evidence is impossible.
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

  /// Calls `visit(member, stride)` for a variable and its parents, with their strides in its CPT.
  template <class Visit>
  void for_each_axis(int child, const Visit& visit) const {
    visit(child, std::size_t{1});
    std::size_t stride = model_.states()[child];
    const std::vector<int>& parents = model_.parents()[child];
    for (auto parent = parents.rbegin(); parent != parents.rend(); ++parent) {
      visit(*parent, stride);
      stride *= model_.states()[*parent];
    }
  }

 private:
  Model model_;
  mutable std::vector<int> order_;
  mutable std::atomic<bool> ordered_{false};
  mutable std::mutex ordering_;
  Adjacency children_;
  std::vector<int> ranks_;
  std::vector<const double*> tables_;
  bool has_zeros_ = false;
};

}  // namespace bnfastcore::detail
