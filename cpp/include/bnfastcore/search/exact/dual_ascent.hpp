// The cluster bound by dual ascent (Trösser, de Givry and Katsirelos 2021).
//
// If the families of reduced cost 0 allow no DAG, there is a cluster in which each of them has a
// parent. One member must then pay for a family without, so the least that any would pay is added
// to the bound and taken off all such families.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/cluster_cuts.hpp"
#include "bnfastcore/search/exact/subproblem.hpp"

namespace bnfastcore::detail {

class DualAscent {
 public:
  /// It goes on from the subproblem's multipliers.
  DualAscent(Subproblem& problem, const Budget& budget)
      : problem_(problem),
        table_(problem.table()),
        budget_(budget),
        reduced_(Lagrangian(table_, problem.rows()).reduced),
        free_(table_.variables()),
        inside_(table_.variables()) {
    for (int family = 0; family < table_.size(); ++family) {
      if (reduced_[family] == 0) free_[table_.child(family)].push_back(family);
    }
  }

  /// Small clusters go first: they use up less of the reduced costs for the same gain.
  void run() {
    std::vector<int> stuck = core_of(indices(table_.variables()));
    for (std::size_t most = 2; !stuck.empty() && going();) {
      std::vector<char> is_stuck(table_.variables());
      for (const int variable : stuck) is_stuck[variable] = 1;
      bool raised = false;
      for (const int seed : stuck) {
        const std::vector<int> cluster = minimal(grown_from(seed, most, is_stuck));
        if (!cluster.empty() && !raise(cluster)) return problem_.raise_bound(kInfinity);
        raised = raised || !cluster.empty();
        budget_.spend(std::exchange(work_, 0));
        if (!going()) break;
      }
      if (!raised) most += (most + 3) / 4;
      stuck = core_of(std::move(stuck));
    }
    const Lagrangian prices(table_, problem_.rows());
    problem_.raise_bound(prices.bound);
    budget_.spend(prices.work + problem_.round(prices.reduced));
  }

 private:
  bool going() const { return !budget_.exhausted() && problem_.has_room(bytes_); }

  bool has_parent_inside(int family) const {
    const ParentSet& parents = table_.parents(family);
    return std::any_of(parents.begin(), parents.end(), [&](int it) { return inside_[it] != 0; });
  }

  /// What is left of these variables once every one that can come first for free has gone.
  std::vector<int> core_of(std::vector<int> members) {
    for (const int member : members) inside_[member] = 1;
    const auto leaves = [&](int member) {
      const std::vector<int>& free = free_[member];
      work_ += 5 + 4 * free.size();
      inside_[member] = static_cast<char>(
          std::all_of(free.begin(), free.end(), [&](int it) { return has_parent_inside(it); }));
      return inside_[member] == 0;
    };
    for (std::size_t before = 0; before != members.size();) {
      before = members.size();
      members.erase(std::remove_if(members.begin(), members.end(), leaves), members.end());
    }
    for (const int member : members) inside_[member] = 0;
    return members;
  }

  /// Up to `most` variables: a seed, and a parent from each free family that has none among them.
  std::vector<int> grown_from(int seed, std::size_t most, const std::vector<char>& is_stuck) {
    std::vector<int> members{seed};
    inside_[seed] = 1;
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const int family : free_[members[next]]) {
        if (members.size() == most || has_parent_inside(family)) continue;
        int best = -1;
        std::ptrdiff_t fewest = 0;
        for (const int parent : table_.parents(family)) {
          if (is_stuck[parent] == 0) continue;
          const std::ptrdiff_t open = std::count_if(free_[parent].begin(), free_[parent].end(),
                                                    [&](int it) { return !has_parent_inside(it); });
          if (best < 0 || open < fewest) std::tie(best, fewest) = std::pair(parent, open);
          work_ += 5 + 4 * free_[parent].size();
        }
        if (best < 0) continue;
        inside_[best] = 1;
        members.push_back(best);
      }
    }
    for (const int member : members) inside_[member] = 0;
    return members;
  }

  /// A cluster among these that has no smaller one inside it; empty if there is none.
  std::vector<int> minimal(std::vector<int> members) {
    members = core_of(std::move(members));
    for (const int member : std::vector<int>(members.rbegin(), members.rend())) {
      std::vector<int> rest = members;
      rest.erase(std::remove(rest.begin(), rest.end(), member), rest.end());
      if (rest.size() == members.size()) continue;
      rest = core_of(std::move(rest));
      if (!rest.empty()) members = std::move(rest);
    }
    std::sort(members.begin(), members.end());
    return members;
  }

  /// False if no member can come first at any price, as happens after elimination.
  bool raise(const std::vector<int>& cluster) {
    Inequality inequality = cluster_inequality(table_, cluster, 1);
    const auto for_each_way_out = [&](const auto& visit) {
      inequality.for_each_child(table_, [&](int child, const Inequality::Coefficient* own) {
        for (int family = table_.first(child); family < table_.end(child); ++family) {
          if (*own++ == 0) visit(family);
        }
      });
    };
    double least = kInfinity;
    for_each_way_out([&](int family) { least = std::min(least, reduced_[family]); });
    if (least == kInfinity) return false;
    for_each_way_out([&](int family) {
      reduced_[family] -= least;
      if (reduced_[family] == 0) free_[table_.child(family)].push_back(family);
    });
    work_ += 8 * inequality.coefficients.size();
    bytes_ += inequality.bytes();
    problem_.rows().push_back(row_of(std::move(inequality), least));
    return true;
  }

  Subproblem& problem_;
  const FamilyTable& table_;
  const Budget& budget_;
  std::vector<double> reduced_;
  Adjacency free_;  ///< By child, its families of reduced cost 0.
  std::vector<char> inside_;
  double bytes_ = 0;  ///< Of the rows that it has added.
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
