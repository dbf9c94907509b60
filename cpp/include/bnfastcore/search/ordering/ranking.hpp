// The place of each new score among all scores so far, in logarithmic time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace bnfastcore::detail {

/// Sorted runs of bounded length, best first, with a Fenwick tree over their lengths.
class Ranking {
 public:
  /// Beyond `capacity` scores, new ones are placed but no longer stored.
  explicit Ranking(std::size_t capacity) : capacity_(capacity) {}

  /// Adds a score, and returns 1 plus the number of strictly better ones.
  std::size_t insert(double score) {
    const std::size_t index =
        std::lower_bound(floors_.begin(), floors_.end(), score, std::greater<>()) - floors_.begin();
    std::vector<double>& run = runs_[index];
    const auto at = std::lower_bound(run.begin(), run.end(), score, std::greater<>());
    std::size_t place = 1 + (at - run.begin());
    for (std::size_t node = index; node > 0; node &= node - 1) place += lengths_[node - 1];
    if (size_ == capacity_) return place;

    ++size_;
    run.insert(at, score);
    for (std::size_t node = index; node < runs_.size(); node |= node + 1) ++lengths_[node];
    if (run.size() == kLongestRun) split(static_cast<std::ptrdiff_t>(index));
    return place;
  }

 private:
  /// Longer runs make an insertion move more, and splits, which rebuild the tree, rarer.
  static constexpr std::size_t kLongestRun = 1024;

  void split(std::ptrdiff_t index) {
    std::vector<double>& run = runs_[index];
    std::vector<double> worse(run.begin() + kLongestRun / 2, run.end());
    run.resize(kLongestRun / 2);
    floors_.insert(floors_.begin() + index, run.back());
    runs_.insert(runs_.begin() + index + 1, std::move(worse));
    lengths_.assign(runs_.size(), 0);
    for (std::size_t node = 0; node < runs_.size(); ++node) {
      lengths_[node] += runs_[node].size();
      if ((node | (node + 1)) < runs_.size()) lengths_[node | (node + 1)] += lengths_[node];
    }
  }

  std::size_t capacity_;
  std::size_t size_ = 0;
  std::vector<std::vector<double>> runs_{1};
  std::vector<double> floors_;  ///< The worst score of each run but the last.
  std::vector<std::size_t> lengths_{0};
};

}  // namespace bnfastcore::detail
