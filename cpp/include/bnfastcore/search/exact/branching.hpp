// What to branch on, by reliability branching (Achterberg, Koch and Martin 2005).
//
// Branching on an arc seldom moves the bound, since an equivalent graph without it scores the same.
// So the first choice is whether some variables lie within one family. That is an entry of the
// characteristic imset (Studený, Hemmecke and Lindner 2010), which equivalent graphs share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/relaxation.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// That one of `members` has all the others as parents. In a DAG, at most one can.
struct Feature {
  static constexpr int kAnyChild = -1;

  ParentSet members;
  int child = kAnyChild;  ///< With two members, naming the child makes it an arc.

  bool operator<(const Feature& other) const {
    return std::tie(child, members) < std::tie(other.child, other.members);
  }

  /// Its absence allows none of the families that have it. Its presence allows all but one of the
  /// children to take a family that lacks it.
  Inequality inequality(const FamilyTable& table, bool present) const {
    std::vector<int> children{child};
    if (child == kAnyChild) children.assign(members.begin(), members.end());
    const int limit = present ? static_cast<int>(children.size()) - 1 : 0;
    return Inequality::over(table, std::move(children), limit, [&](int family) {
      std::size_t within = 1;
      for (const int parent : table.parents(family)) within += members.contains(parent) ? 1 : 0;
      return (within == members.size()) != present;
    });
  }
};

struct Branch {
  Feature feature;
  double value;  ///< At the point.

  /// How far a side moves the point.
  double distance(bool present) const { return present ? 1 - value : value; }
};

class Brancher {
 public:
  /// Nothing if the point is a graph.
  std::optional<Branch> choose(const FamilyTable& table, const Relaxation& relaxation, double gap,
                               LinearSolver& solver, const Budget& budget) {
    std::vector<Branch> branches = fractional(table, relaxation.point(), false);
    if (branches.empty()) branches = fractional(table, relaxation.point(), true);
    if (branches.empty()) return std::nullopt;
    const auto rank = [&] {
      std::vector<std::pair<double, Branch>> ranked;
      ranked.reserve(branches.size());
      for (const Branch& branch : branches) ranked.emplace_back(merit(branch, gap), branch);
      sort_stably(ranked, [](const auto& a, const auto& b) { return a.first > b.first; });
      for (std::size_t place = 0; place < ranked.size(); ++place)
        branches[place] = ranked[place].second;
    };
    rank();
    std::vector<Branch> probed;
    std::vector<Inequality> trials;
    for (std::size_t place = 0; place < std::min(branches.size(), kMostConsidered); ++place) {
      const Branch& branch = branches[place];
      if (probed.size() == kMostProbed) break;
      if (history_[branch.feature][0].count >= kReliable) continue;
      probed.push_back(branch);
      for (const bool present : {false, true})
        trials.push_back(branch.feature.inequality(table, present));
    }
    if (probed.empty()) return branches.front();
    const std::vector<double> rises =
        relaxation.probe(std::move(trials), kProbeIterations, solver, budget);
    for (std::size_t trial = 0; trial < rises.size(); ++trial)
      learn(probed[trial / 2], trial % 2 == 1, std::min(gap, rises[trial]));
    rank();
    return *std::find_if(branches.begin(), branches.end(), [&](const Branch& branch) {
      return history_[branch.feature][0].count > 0;
    });
  }

  /// Notes how much one side of a branch raised the bound.
  void learn(const Branch& branch, bool present, double rise) {
    for (Mean* mean : {&history_[branch.feature][present ? 1 : 0], &overall_[present ? 1 : 0]}) {
      mean->sum += rise / branch.distance(present);
      ++mean->count;
    }
  }

 private:
  /// A probe costs about what a node's first solve does, and a good choice halves a subtree.
  static constexpr std::size_t kMostConsidered = 30;
  static constexpr std::size_t kMostProbed = 10;
  static constexpr int kReliable = 2;
  static constexpr int kProbeIterations = 30;
  static constexpr double kWhole = 1e-5;

  struct Mean {
    double sum = 0;
    int count = 0;
  };

  /// The pairs and triples that the point has in part, and if asked the arcs.
  static std::vector<Branch> fractional(const FamilyTable& table, const Point& point, bool arcs) {
    std::map<Feature, double> values;
    for (const auto& [family, value] : point) {
      const int child = table.child(family);
      for (const int parent : table.parents(family)) {
        const ParentSet pair = ParentSet().with(child).with(parent);
        if (arcs) values[{pair, child}] += value;
        values[{pair}] += value;
        for (const int other : table.parents(family)) {
          if (other < parent) values[{pair.with(other)}] += value;
        }
      }
    }
    std::vector<Branch> branches;
    for (const auto& [feature, value] : values) {
      if (value > kWhole && value < 1 - kWhole) branches.push_back({feature, value});
    }
    return branches;
  }

  /// The product of the rises that are expected of the two sides.
  double merit(const Branch& branch, double gap) const {
    const auto known = history_.find(branch.feature);
    double product = 1;
    for (const int side : {0, 1}) {
      const bool seen = known != history_.end() && known->second[side].count > 0;
      const Mean& mean = seen ? known->second[side] : overall_[side];
      const double rate = mean.count > 0 ? mean.sum / mean.count : gap;
      product *= std::clamp(rate * branch.distance(side == 1) / gap, 1e-4, 1.0);
    }
    return product;
  }

  std::map<Feature, std::array<Mean, 2>> history_;  ///< The rise for each unit of distance.
  std::array<Mean, 2> overall_;
};

}  // namespace bnfastcore::detail
