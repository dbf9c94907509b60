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
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class DualAscent {
 public:
  /// The table holds some DAG. It goes on from these reduced costs. Those up to `tie` count as 0.
  DualAscent(const FamilyTable& table, std::vector<double> reduced, double tie)
      : table_(table),
        reduced_(std::move(reduced)),
        tie_(tie),
        free_(table.variables()),
        inside_(table.variables()) {
    for (int family = 0; family < table.size(); ++family) {
      if (reduced_[family] <= tie) free_[table.child(family)].push_back(family);
    }
  }

  /// Clusters with their multipliers, in up to about so many bytes. Small ones go first: they use
  /// up less of the reduced costs for the same gain.
  std::vector<LpRow> run(double room, const Budget& budget) {
    std::vector<LpRow> rows;
    std::vector<int> stuck = core_of(indices(table_.variables()));
    for (std::size_t most = 2; !stuck.empty();) {
      std::vector<char> is_stuck(table_.variables());
      for (const int variable : stuck) is_stuck[variable] = 1;
      const std::size_t before = rows.size();
      for (const int seed : stuck) {
        budget.spend(std::exchange(work_, 0));
        if (room < 0 || budget.exhausted()) return rows;
        const std::vector<int> cluster = minimal(grown_from(seed, most, is_stuck));
        if (cluster.empty()) continue;
        rows.push_back(raise(cluster));
        room -= rows.back().inequality->bytes();
      }
      if (rows.size() == before) most += (most + 3) / 4;
      stuck = core_of(std::move(stuck));
    }
    return rows;
  }

 private:
  bool has_parent_inside(int family) const {
    const ParentSet& parents = table_.parents(family);
    return any_of(parents, [&](int parent) { return inside_[parent] != 0; });
  }

  /// Repeatedly removes any member that has a family of reduced cost 0 with no parent among the
  /// members, and returns those that are left.
  std::vector<int> core_of(std::vector<int> members) {
    for (const int member : members) inside_[member] = 1;
    const auto leaves = [&](int member) {
      const std::vector<int>& free = free_[member];
      work_ += 5 + 4 * free.size();
      inside_[member] =
          static_cast<char>(all_of(free, [&](int family) { return has_parent_inside(family); }));
      return inside_[member] == 0;
    };
    for (std::size_t before = 0; before != members.size();) {
      before = members.size();
      remove_where(members, leaves);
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
          const std::ptrdiff_t open =
              std::count_if(free_[parent].begin(), free_[parent].end(),
                            [&](int other) { return !has_parent_inside(other); });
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

  /// Raises the cluster's multiplier until some member has a family of reduced cost 0 with no
  /// parent in the cluster.
  LpRow raise(const std::vector<int>& cluster) {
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
    for_each_way_out([&](int family) {
      reduced_[family] -= least;
      if (reduced_[family] <= tie_) free_[table_.child(family)].push_back(family);
    });
    work_ += 8 * inequality.coefficients.size();
    return row_of(std::move(inequality), least);
  }

  const FamilyTable& table_;
  std::vector<double> reduced_;
  double tie_;
  Adjacency free_;  ///< By child, its families of reduced cost 0.
  std::vector<char> inside_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
