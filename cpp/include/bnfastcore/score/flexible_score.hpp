// The flexible score: each family takes the kind of distribution, and the terms, with the best
// penalised likelihood. A score reads the rows. A pass reads only moments, and then the rows for
// the few parents that those favour.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/local/additive.hpp"
#include "bnfastcore/score/adaptive_score.hpp"
#include "bnfastcore/score/curve_score.hpp"
#include "bnfastcore/stats/intraclass.hpp"

namespace bnfastcore::detail {

inline std::size_t most_expanded_rows(const Dataset& data) {
  constexpr std::size_t kMostCells = 10'000'000;  // each takes 40 bytes
  constexpr std::size_t kFewestRows = 10'000;
  return std::max(kFewestRows, kMostCells / data.variables());
}

/// The bases of a table that is to be scored. Those of a very long one are of a sample of its rows.
inline std::shared_ptr<Expansion> expansion_of(const Dataset& data) {
  return std::make_shared<Expansion>(
      at_most_rows(data, most_expanded_rows(data)),
      std::clamp(Expansion::kMostFeatures / data.variables() - 1, 2, Expansion::kMostCurves));
}

class FlexibleScore final : public DataScore {
 public:
  struct Choice {
    std::string_view kind;  ///< Empty for the variable's default.
    FamilyScore scored;
  };

  FlexibleScore(const std::shared_ptr<Expansion>& table, double penalty)
      : DataScore(table->data().variables()),
        table_(table),
        cost_(TermCost::of(table->data().sample_size(), penalty)),
        curves_(table, penalty, false),
        memos_(variables()) {
    if (static_cast<int>(continuous_variables(table->data()).size()) < variables())
      tables_.emplace(table->data());
    for (int child = 0; child < variables(); ++child)
      design_effects_.push_back(is_number(child) ? own_design_effect(table->data(), child) : 1);
    const std::vector<int> numbers = continuous_variables(table->data());
    sees_bins_ = !numbers.empty() && all_of(numbers, [&](int number) {
      return !table->data().scale(number).knots.empty();
    });
  }

  void build(int threads, const Budget& budget) override {
    curves_.build(threads, budget);
    if (tables_) tables_->build(threads, budget);
  }

  std::unique_ptr<Worker> worker() const override {
    auto scratch = std::make_unique<Scratch>();
    scratch->curves = curves_.worker();
    if (tables_) scratch->tables = tables_->worker();
    return scratch;
  }

  /// The parents ascend. A family that is remembered reports the same work as it did at first.
  Choice choose(int child, Span<Variable> parents, Worker& worker) const {
    if ((*table_)[child].size() == 0) return {"", {0}};
    const auto fit = [&] {
      return is_number(child) ? for_number(child, parents) : for_category(child, parents, worker);
    };
    if (parents.size() > kMaxParents) return fit();
    const ParentSet set = set_of(parents);
    Memo& memo = memos_[child];
    const std::lock_guard<std::mutex> lock(memo.in_use);
    if (const Choice* const known = memo.choices.find(set)) return *known;
    if (memo.choices.full() && memo.choices.bytes() > kMemoBytes) memo.choices.clear();
    return memo.choices.insert(set, fit());
  }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    return choose(child, parents, worker).scored;
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    for (const Pass& pass : batch) {
      if (!table_->built() || pass.to_beat < kInfinity) {
        LocalScore::extend({&pass, 1}, out++, worker);  // the error of moments has no bound
        continue;
      }
      const Extensions favoured = candidates(pass, static_cast<Scratch&>(worker));
      out->work += favoured.work;
      for (const Extension& by : favoured.found) extend_by(by.parent, pass, *out, worker);
      ++out;
    }
  }

  /// A category's regression is dear, so it is not tried without a parent that it plainly needs.
  void shrink(const Family& family, double own, Extensions& out, Worker& worker) const override {
    if (is_number(family.child) || !table_->built())
      return LocalScore::shrink(family, own, out, worker);
    const double plainly = kPlainLoss + kPlainLossPerRow * cost_.sample_size;
    Worker& for_curves = *static_cast<Scratch&>(worker).curves;
    const double on_moments = curves_.score_one(family, for_curves).score;
    for (const Variable parent : family.parents) {
      const Family smaller{family.child, family.parents.without(parent)};
      if (curves_.score_one(smaller, for_curves).score < on_moments - plainly) continue;
      const FamilyScore scored = score_one(smaller, worker);
      out.work += scored.work;
      if (scored.score > own) out.found.push_back({scored.score - own, parent, true});
    }
  }

  bool takes_any_shortlist() const override { return true; }
  double cost() const override { return curves_.cost() + 200.0 * static_cast<double>(rows()); }
  double usual_cost() const override { return curves_.cost(); }
  double listing_cost(const SearchSpace& space) const override {
    return enumeration_cost(space, 2e4 + 300.0 * static_cast<double>(rows()));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    return enumerate_sets(*this, space, budget);
  }

 private:
  /// More miss fewer parents that moments undervalue, and each costs a fit.
  static constexpr std::size_t kTried = 3;
  /// In nats. Moments seldom overvalue a category's parent by more.
  static constexpr double kPlainLoss = 30;
  static constexpr double kPlainLossPerRow = 0.02;
  /// For each child. The stages of a search ask again for the last few dozen families.
  static constexpr std::size_t kMemoBytes = 1 << 13;

  struct Scratch : Worker {
    std::unique_ptr<Worker> curves, tables;
  };
  struct Memo {
    std::mutex in_use;
    SetMap<Choice> choices;
  };

  static ParentSet set_of(Span<Variable> parents) {
    ParentSet set;
    for (const int parent : parents) set.insert(parent);
    return set;
  }

  std::size_t rows() const { return table_->data().rows(); }
  bool is_number(int variable) const { return column_of(table_->data(), variable).continuous(); }
  /// Whether a table can have these parents.
  bool suit_a_table(Span<Variable> variables) const {
    return sees_bins_ || !any_of(variables, [&](int variable) { return is_number(variable); });
  }

  Choice for_number(int child, Span<Variable> parents) const {
    // Among groups, a curve or a shape of the noise must pay as if the rows were fewer. What a
    // parent needs at the least is left to GroupPenalty, which knows how that parent varies.
    const TermCost dearer{cost_.sample_size, cost_.per_parameter * design_effects_[child]};
    NumberFit fit = best_number_fit(*table_, child, parents, dearer);
    std::size_t fewest = 0;
    for (const int parent : parents) fewest += (*table_)[parent].fewest;
    fit.score += (dearer.per_parameter - cost_.per_parameter) *
                 static_cast<double>(2 + std::min(fewest, fit.mean.size()));
    const Basis& basis = (*table_)[child];
    const std::size_t size = parents.size();
    Choice choice{Additive::kName,
                  {fit.score, kInfinity, 20'000 + rows() * (10 + 10 * size + 3 * size * size)}};
    if (!basis.grid.masses.empty()) {
      const CategoryFit masses(*table_, child, parents, false, cost_, Polish::kForScore);
      choice.scored.score +=
          masses.score - (cost_.sample_size - fit.total()) * std::log(basis.resolution);
      choice.scored.work += masses.work();
    } else if (fit.is_line() && all_of(parents, [&](int parent) { return is_number(parent); })) {
      choice.kind = "";
    }
    return choice;
  }

  /// A table wins a tie.
  Choice for_category(int child, Span<Variable> parents, Worker& worker) const {
    Choice best{"", {}};
    if (suit_a_table(parents) && has_table(child, parents))
      best.scored = tables_->score_any(child, parents, *static_cast<Scratch&>(worker).tables);
    best.scored.superset_bound = 0;
    if (parents.empty() || (sees_bins_ && best.scored.score > -kInfinity)) return best;
    // A table's score is a marginal likelihood. A regression's is put on a par with it, by its
    // gain.
    const double alone = tables_->score_any(child, {}, *static_cast<Scratch&>(worker).tables).score;
    const auto offer = [&](std::string_view kind, bool ordered) {
      const CategoryFit fit(*table_, child, parents, ordered, cost_, Polish::kForScore);
      best.scored.work += fit.work();
      if (alone + fit.gain() <= best.scored.score) return;
      best.kind = kind;
      best.scored.score = std::min(0.0, alone + fit.gain());
    };
    const auto is_ordinal = [&](int variable) {
      return table_->data().states(variable) > 2 &&
             !column_of(table_->data(), variable).levels().empty();
    };
    if (is_ordinal(child)) offer(Ordinal::kName, true);
    // On one nominal parent, softmax regression is a table.
    if (parents.size() > 1 || best.scored.score == -kInfinity || is_ordinal(parents[0]) ||
        is_number(parents[0]))
      offer(Softmax::kName, false);
    return best;
  }

  bool has_table(int child, Span<Variable> parents) const {
    return parents.size() <= kMaxParents && tables_->admissible({child, set_of(parents)});
  }

  /// The best few by the child's mean, by its spread, and by its counts.
  Extensions candidates(const Pass& pass, Scratch& scratch) const {
    const Family& family = pass.family;
    const Basis& basis = (*table_)[family.child];
    Extensions all;
    if (basis.size() == 0 || family.parents.full()) return all;
    const auto take_best = [&](Extensions own, std::size_t count) {
      if (pass.among != nullptr) {
        remove_where(own.found,
                     [&](const Extension& by) { return !is_in(by.parent, pass.among->variables); });
      }
      keep_best(own.found, count);
      all.found.insert(all.found.end(), own.found.begin(), own.found.end());
      all.work += own.work;
    };
    std::vector<int> views = curves_.views_of(family.child);
    if (is_number(family.child) && basis.scored + basis.responses < basis.size())
      views.push_back(basis.responses + 1);
    for (const int responses : views) {
      Extensions own;
      curves_.extend(family, responses, nullptr, std::min(0.0, pass.floor), own, *scratch.curves);
      take_best(std::move(own), kTried);
    }
    if (!is_number(family.child) && suit_a_table(family.parents) && tables_->admissible(family)) {
      const Pass counted{family, tables_->score_one(family, *scratch.tables).score};
      Extensions own;
      tables_->extend({&counted, 1}, &own, *scratch.tables);
      take_best(std::move(own), kTried);
    }
    CurveScore::keep_each_once(all.found);
    return all;
  }

  std::shared_ptr<Expansion> table_;
  TermCost cost_;
  CurveScore curves_;
  mutable std::vector<Memo> memos_;  ///< By child.
  std::optional<AdaptiveScore> tables_;
  std::vector<double> design_effects_;  ///< By number; 1 among independent rows.
  bool sees_bins_;  ///< Under the copula a category has a table, which sees a number's bins.
};

}  // namespace bnfastcore::detail
