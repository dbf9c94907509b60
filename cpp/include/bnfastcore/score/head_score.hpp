// The score of an ADMG for variables of any kind, made from the scores of families.
//
// A *head* H is a set of variables, none an ancestor of another, that lies within one district of
// the graph of its ancestors. Its *tail* T is the rest of that district, and the district's
// parents. The log-likelihood is close to the sum, over heads, of the interaction information of H
// given T (the standard imset of Hu and Evans 2024). For any h in H, that is
//
//     the sum over the subsets W of H - h of (-1)^(|H| - 1 - |W|) score(h | W, T).
//
// In a DAG the heads are the single variables, and this is the usual score. Penalties add up to
// the model's dimension, and equivalent graphs tie if equivalent DAGs do.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "bnfastcore/graph/admg.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/score/local_score.hpp"

namespace bnfastcore::detail {

/// It remembers what it has computed, so each thread needs its own.
class HeadScore {
 public:
  explicit HeadScore(const LocalScore& local)
      : local_(local),
        worker_(local.worker()),
        families_(local.variables()),
        ancestors_(local.variables()) {}

  /// Minus infinity for a district that cannot be had. It also depends on which members are
  /// ancestors of which, by way of other districts.
  double score(const Admg& graph, Span<int> district) {
    if (district.size() > kLargestDistrict) return -kInfinity;
    members_.assign(district.begin(), district.end());
    std::sort(members_.begin(), members_.end());
    std::uint64_t hash = 0;
    for (std::size_t place = 0; place < members_.size(); ++place) {
      ancestors_.clear();
      ancestors_.insert(members_[place]);
      if (members_.size() > 1) ancestors_.close_under(graph.parents);
      above_[place] = 0;
      for (std::size_t other = 0; other < members_.size(); ++other)
        above_[place] |= ancestors_.contains(members_[other]) ? bit(other) : 0;
      hash += hash_of(graph, members_[place], above_[place]);
    }
    if (districts_.size() == kMostDistricts) districts_.clear();
    const auto [entry, fresh] = districts_.try_emplace(hash);
    if (fresh) entry->second = sum_over_heads(graph);
    return entry->second;
  }

 private:
  /// Every subset of a district is tried as a head.
  static constexpr std::size_t kLargestDistrict = 8;
  /// With five, the sum can exceed the likelihood of the complete graph.
  static constexpr std::size_t kLargestHead = 4;
  /// Of a head of several. Rows seldom support more, and counting them is slow.
  static constexpr std::size_t kLargestHeadAndTail = 7;
  /// What is remembered: about 20 MB of districts, and this much for all children's families.
  static constexpr std::size_t kMostDistricts = 1 << 19, kMostFamilyBytes = 1 << 25;

  static std::uint64_t hash_of(const Admg& graph, int variable, Word above) {
    std::uint64_t hash = scramble(variable + 1) + above;
    for (const std::uint64_t parent : graph.parents[variable]) hash = scramble(hash) + 2 * parent;
    for (const std::uint64_t other : graph.siblings[variable])
      hash = scramble(hash) + 2 * other + 1;
    return scramble(hash);
  }

  /// Sets of members are bits, by their place.
  double sum_over_heads(const Admg& graph) {
    double sum = 0;
    for (std::size_t place = 0; place < members_.size(); ++place) {
      beside_[place] = 0;
      for (std::size_t other = 0; other < members_.size(); ++other) {
        if ((graph.link(members_[place], members_[other]) & kBidirected) != 0)
          beside_[place] |= bit(other);
      }
    }
    for (Word head = 1; head < bit(members_.size()) && sum > -kInfinity; ++head) {
      const Word district = district_around(head);
      if (district == 0) continue;
      ParentSet tail;
      bool overflowed = false;
      const auto add = [&](int variable) {
        overflowed = overflowed || (tail.full() && !tail.contains(variable));
        if (!overflowed) tail.insert(variable);
      };
      for_each_bit(district & ~head, [&](int place) { add(members_[place]); });
      for_each_bit(district, [&](int place) {
        for (const int parent : graph.parents[members_[place]]) add(parent);
      });
      const std::size_t size = popcount(head);
      if (size > kLargestHead || (size > 1 && size + tail.size() > kLargestHeadAndTail) ||
          overflowed)
        return -kInfinity;
      sum += interaction(head, tail);
    }
    return sum;
  }

  /// The set's district in the graph of its ancestors, or 0 if the set is no head.
  Word district_around(Word set) const {
    Word proper_ancestors = 0;
    for_each_bit(set, [&](int place) { proper_ancestors |= above_[place] & ~bit(place); });
    if ((proper_ancestors & set) != 0) return 0;
    Word district = bit(lowest_bit(set));
    for (Word before = 0; before != district;) {
      before = district;
      for_each_bit(before,
                   [&](int place) { district |= beside_[place] & (set | proper_ancestors); });
    }
    return (set & ~district) == 0 ? district : 0;
  }

  /// Some scores depend on the choice of h. A pair takes the better, as a search for a DAG would.
  /// A larger head takes the mean, since the best of many would favour it by chance.
  double interaction(Word head, const ParentSet& tail) {
    double all = 0, best = -kInfinity;
    for (Word left = head; left != 0; left &= left - 1) {
      double sum = 0;
      const Word others = head & ~bit(lowest_bit(left));
      for (Word subset = others;; subset = (subset - 1) & others) {
        Family family{members_[lowest_bit(left)], tail};
        for_each_bit(subset, [&](int place) { family.parents.insert(members_[place]); });
        const double score = family_score(family);
        if (score == -kInfinity) return score;
        sum += popcount(others ^ subset) % 2 == 0 ? score : -score;
        if (subset == 0) break;
      }
      all += sum;
      best = std::max(best, sum);
    }
    return popcount(head) == 2 ? best : all / popcount(head);
  }

  double family_score(const Family& family) {
    SetMap<double>& known = families_[family.child];
    if (const double* score = known.find(family.parents)) return *score;
    if (known.full() && known.bytes() > kMostFamilyBytes / families_.size()) known.clear();
    return known.insert(family.parents, local_.admissible(family)
                                            ? local_.score_one(family, *worker_).score
                                            : -kInfinity);
  }

  const LocalScore& local_;
  std::unique_ptr<Worker> worker_;
  std::unordered_map<std::uint64_t, double> districts_;  ///< By their hash.
  std::vector<SetMap<double>> families_;
  Visited ancestors_;
  std::vector<int> members_;
  /// By place: the members that are its ancestors, and those that are its siblings.
  std::array<Word, kLargestDistrict> above_{}, beside_{};
};

}  // namespace bnfastcore::detail
