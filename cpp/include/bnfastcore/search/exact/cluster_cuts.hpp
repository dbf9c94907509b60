// Cluster inequalities. In a DAG, the first k members of any set of variables, a *cluster*, each
// have fewer than k parents inside it (Jaakkola et al. 2010 for k = 1; Cussens 2011). So
//
//   the number of members with at least k parents inside  <=  size - k
//
// Finding one that a fractional solution breaks is NP-hard. This is a local search.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/family_table.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// The members ascend, and there are at least k.
inline Inequality cluster_inequality(const FamilyTable& table, const std::vector<int>& members,
                                     int k) {
  std::vector<int> inside(table.variables());
  for (const int member : members) inside[member] = 1;
  return Inequality::over(table, members, static_cast<int>(members.size()) - k, [&](int family) {
    int count = 0;
    for (const int parent : table.parents(family)) count += inside[parent];
    return count >= k;
  });
}

class ClusterSearch {
 public:
  ClusterSearch(const FamilyTable& table, const Point& point, Random& random)
      : table_(table), random_(random), variables_(table.variables()) {
    for (const auto& [family, value] : point) {
      const int number = static_cast<int>(shares_.size());
      shares_.push_back({table.parents(family), table.child(family), value});
      variables_[table.child(family)].own.push_back(number);
      for (const int parent : table.parents(family)) variables_[parent].users.push_back(number);
      most_parents_ = std::max(most_parents_, static_cast<int>(table.parents(family).size()));
    }
  }

  /// Up to `most` broken inequalities. It always finds one for a graph that has a cycle.
  std::vector<Inequality> find(std::size_t most, const Budget& budget) {
    Adjacency likely(variables_.size());
    for (const Taken& share : shares_) {
      if (share.value > 0.5) likely[share.child].assign(share.parents.begin(), share.parents.end());
    }
    k_ = 1;
    for (const int member : find_cycle(likely)) flip(member);
    settle();
    for (; k_ <= std::min(most_parents_, kLargestK); ++k_) {
      for (int seed = 0; seed < table_.variables() && !budget.interrupted(); ++seed) grow(seed);
    }
    std::vector<std::pair<double, const Cluster*>> ranked;
    ranked.reserve(found_.size());
    for (const auto& [cluster, merit] : found_) ranked.emplace_back(merit, &cluster);
    sort_stably(ranked, [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<Inequality> cuts;
    for (std::size_t rank = 0; rank < std::min(most, ranked.size()); ++rank) {
      const auto& [k, members] = *ranked[rank].second;
      cuts.push_back(cluster_inequality(table_, members, k));
      work_ += 4 * cuts.back().coefficients.size();
    }
    budget.spend(work_);
    return cuts;
  }

 private:
  /// A larger k is seldom broken, and each costs a search.
  static constexpr int kLargestK = 4;
  /// Longer growth finds longer cycles, at a cost that is quadratic in it.
  static constexpr std::size_t kMostGrown = 20;
  static constexpr double kLeastExcess = 0.01;
  static constexpr double kTie = 1e-6;

  using Cluster = std::pair<int, std::vector<int>>;  ///< k, and the members.

  struct Taken {
    ParentSet parents;
    int child;
    double value;
    int inside = 0;  ///< Of its parents.
  };
  struct State {
    std::vector<int> own;
    std::vector<int> users;
    bool member = false;
    double gain = -1;  ///< The excess with it as a member, less that without.
  };

  /// Grows a cluster by its best parents, and goes back to where it was most nearly broken.
  void grow(int seed) {
    flip(seed);
    double best = -kInfinity;
    std::size_t best_size = 0;
    while (members_.size() < kMostGrown) {
      const int next = best_outsider();
      if (next < 0) break;
      flip(next);
      if (size() <= k_ || excess() <= best + kTie) continue;
      best = excess();
      best_size = members_.size();
      if (best > kLeastExcess) break;
    }
    while (members_.size() > best_size) flip(members_.back());
    settle();
  }

  /// Climbs to a local optimum without idle members, notes it if it is broken, and empties it.
  void settle() {
    while (size() > k_) {
      const int worst = *std::min_element(members_.begin(), members_.end(), [&](int a, int b) {
        return variables_[a].gain < variables_[b].gain;
      });
      const bool idle = size() > k_ + 1 && variables_[worst].gain < kTie;
      const int next = idle ? worst : best_outsider();
      if (!idle && (next < 0 || variables_[next].gain < kLeastExcess)) break;
      flip(next);
    }
    if (size() > k_ && excess() > kLeastExcess) {
      Cluster cluster{k_, members_};
      std::sort(cluster.second.begin(), cluster.second.end());
      found_[cluster] = excess() / std::sqrt(members_.size());
    }
    while (!members_.empty()) flip(members_.back());
  }

  int size() const { return static_cast<int>(members_.size()); }
  double excess() const { return sum_of_gains_ + k_; }

  /// Of the members' parents; -1 if they have none outside.
  int best_outsider() {
    int best = -1;
    double most = -kInfinity;
    for (const int member : members_) {
      for (const int share : variables_[member].own) {
        for (const int parent : shares_[share].parents) {
          if (variables_[parent].member || variables_[parent].gain < most - kTie) continue;
          const double gain = variables_[parent].gain + kTie * random_.unit();
          if (gain > most) std::tie(most, best) = std::pair(gain, parent);
        }
        work_ += 8;
      }
    }
    return best;
  }

  void flip(int variable) {
    State& state = variables_[variable];
    const int step = state.member ? -1 : 1;
    sum_of_gains_ += step * state.gain;
    for (const int share : state.own) credit_parents(shares_[share], step);
    for (const int share : state.users) credit(shares_[share], -1);
    state.member = !state.member;
    for (const int share : state.users) {
      shares_[share].inside += step;
      credit(shares_[share], 1);
    }
    if (state.member) {
      members_.push_back(variable);
    } else {
      members_.erase(std::find(members_.begin(), members_.end(), variable));
    }
    work_ += 20 + 8 * (state.own.size() + state.users.size());
  }

  /// Adds a share's part in the gains, or with a sign of -1 takes it back.
  void credit(const Taken& share, int sign) {
    if (share.inside >= k_) variables_[share.child].gain += sign * share.value;
    if (variables_[share.child].member) credit_parents(share, sign);
  }

  /// It counts for each parent that makes the difference between k - 1 inside and k.
  void credit_parents(const Taken& share, int sign) {
    for (const int parent : share.parents) {
      State& state = variables_[parent];
      if (share.inside + (state.member ? 0 : 1) == k_) state.gain += sign * share.value;
    }
  }

  const FamilyTable& table_;
  Random& random_;
  std::vector<Taken> shares_;
  std::vector<State> variables_;
  int most_parents_ = 0;
  int k_ = 1;
  std::vector<int> members_;
  double sum_of_gains_ = 0;
  std::map<Cluster, double> found_;  ///< With the excess, discounted for size.
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
