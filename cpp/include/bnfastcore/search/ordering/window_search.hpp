// Improves a network by solving small parts of it exactly.
//
// Annealing moves one variable at a time, so it seldom turns a whole path of arcs round for a
// small gain. Here a *window* of neighbouring variables chooses its families anew, by dynamic
// programming over its subsets, while all other families stay.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/candidates.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/random.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread. The caches are only read.
class WindowSearch {
 public:
  WindowSearch(const std::vector<Candidates>& candidates, ScoredGraph graph, double noise,
               Random& random)
      : candidates_(candidates),
        noise_(noise),
        graph_(std::move(graph)),
        random_(random),
        needs_(graph_.size()) {
    index_graph();
  }

  const ScoredGraph& graph() const { return graph_; }

  /// Solves random windows until this much work is done, and returns the work. Many start from one
  /// of the `promising` variables, if there are any.
  Work run(Work work, const Budget& budget, const std::vector<int>& promising = {}) {
    while (work_ < work && !budget.interrupted()) {
      const bool is_aimed = !promising.empty() && random_.chance(kStartPromising);
      choose_window(is_aimed ? random_.pick(promising) : random_.below(graph_.size()));
      find_needs();
      list_options();
      if (solve()) index_graph();
    }
    return std::exchange(work_, 0);
  }

 private:
  /// Each further member doubles the cost of a window.
  static constexpr std::size_t kWindow = 10;
  /// The chance that a window grows from its newest member, which makes it follow paths, and that
  /// it grows by a variable that is only a possible parent.
  static constexpr double kFollowPath = 0.5;
  static constexpr double kTakeCandidate = 0.2;
  static constexpr double kStartPromising = 0.7;

  using Subset = std::uint32_t;

  struct Option {
    double score;
    Subset needs;
    int set;
  };

  void index_graph() {
    const Adjacency parents = parents_of(graph_);
    order_ = topological_order(parents, indices(graph_.size()));
    neighbours_ = parents;
    for (const int child : order_) {
      for (const int parent : parents[child]) neighbours_[parent].push_back(child);
    }
    work_ += 200 * graph_.size();
  }

  void choose_window(int first) {
    window_.assign(1, first);
    for (std::size_t tries = 0; tries < 8 * kWindow && window_.size() < kWindow; ++tries) {
      const int from = random_.chance(kFollowPath) ? window_.back() : random_.pick(window_);
      const bool by_arc = !neighbours_[from].empty() && !random_.chance(kTakeCandidate);
      const int next =
          by_arc ? random_.pick(neighbours_[from]) : candidates_[from].draw_single(random_);
      if (next >= 0 && !is_in(next, window_)) window_.push_back(next);
    }
  }

  /// A variable can be a member's parent once the members that it descends from have been placed.
  void find_needs() {
    std::fill(needs_.begin(), needs_.end(), 0);
    for (std::size_t member = 0; member < window_.size(); ++member) {
      needs_[window_[member]] = Subset{1} << member;
    }
    const auto first = std::find_if(order_.begin(), order_.end(),
                                    [&](int variable) { return needs_[variable] != 0; });
    for (auto variable = first; variable != order_.end(); ++variable) {
      if (needs_[*variable] != 0) continue;
      for (const int parent : graph_[*variable].parents) needs_[*variable] |= needs_[parent];
    }
    work_ += 500 + graph_.size() + 6 * (order_.end() - first);
  }

  /// Of a member's sets, best first, only those matter that need less than every better one.
  void list_options() {
    options_.resize(window_.size());
    for (std::size_t member = 0; member < window_.size(); ++member) {
      const WorkingCache& cache = candidates_[window_[member]].cache;
      std::vector<Option>& options = options_[member];
      options.clear();
      for (int set = 0; set < cache.size() && (options.empty() || options.back().needs != 0);
           ++set) {
        Subset needs = 0;
        for_each_bit(cache.masks()[set],
                     [&](int place) { needs |= needs_[cache.candidate(place)]; });
        if ((needs >> member & 1) == 0 && first_within(options, needs) == nullptr) {
          options.push_back({cache.scores()[set], needs, set});
        }
        work_ += 12;
      }
    }
  }

  static const Option* first_within(const std::vector<Option>& options, Subset placed) {
    for (const Option& option : options) {
      if ((option.needs & ~placed) == 0) return &option;
    }
    return nullptr;
  }

  /// Returns whether the graph improved.
  bool solve() {
    // Scores count as losses against each member's best option, so that a subset which has lost
    // as much as the present families do can be dropped.
    double to_beat = -noise_;
    for (std::size_t member = 0; member < window_.size(); ++member) {
      if (options_[member].empty()) return false;
      to_beat += options_[member].front().score - graph_[window_[member]].score;
    }
    const Subset all = (Subset{1} << window_.size()) - 1;
    losses_.assign(all + 1, to_beat);
    last_.resize(all + 1);
    losses_[0] = 0;
    for (Subset placed = 0; placed < all; ++placed) {
      if (losses_[placed] >= to_beat) continue;
      for_each_bit(all & ~placed, [&](int member) {
        const Option* const option = first_within(options_[member], placed);
        if (option == nullptr) return;
        const double loss = losses_[placed] + options_[member].front().score - option->score;
        const Subset larger = placed | Subset{1} << member;
        if (loss >= losses_[larger]) return;
        losses_[larger] = loss;
        last_[larger] = member;
      });
      work_ += 5 * window_.size();
    }
    if (losses_[all] >= to_beat) return false;
    for (Subset placed = all; placed != 0;) {
      const int member = last_[placed];
      placed ^= Subset{1} << member;
      const int set = first_within(options_[member], placed)->set;
      graph_[window_[member]] = candidates_[window_[member]].cache[set];
    }
    return true;
  }

  const std::vector<Candidates>& candidates_;
  double noise_;
  ScoredGraph graph_;
  Random& random_;
  std::vector<int> order_;  ///< Parents first.
  Adjacency neighbours_;
  std::vector<int> window_;
  std::vector<Subset> needs_;  ///< By variable, the members that reach it, not through others.
  std::vector<std::vector<Option>> options_;
  std::vector<double> losses_;  ///< By subset of the window, the least with which it can be placed.
  std::vector<int> last_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
