// Complete caches under a limit on parents, from the terms of all small subsets of the variables.
//
// A score is term(P + {X}) - term(P), so one subset serves a family for each of its members. All
// subsets but the largest are counted and kept. The largest, which are most of them, are screened
// by one extension pass for each smaller subset, and counted only if a family on them may be
// useful.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/local_score.hpp"
#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/score/subset_lattice.hpp"
#include "bnfastcore/stats/counts/pass_runner.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// Variables go by their *places*: the lanes of the one-hot table, and then those that have none.
/// A subset is a *stem* and one more member that comes before all of it. So a pass needs only the
/// first lanes, and the subsets of a stem are neighbours in colexicographic order.
class SubsetTerms {
 public:
  SubsetTerms(const CountIndex& index, const Metric& metric, const SearchSpace& space)
      : space_(space),
        index_(index),
        metric_(metric),
        most_cells_(most_useful_cells(index, metric, space)) {
    const OneHot& table = index.one_hot();
    for (int lane = 0; lane < table.lanes(); ++lane) variables_.push_back(table.variable(lane));
    variables_.insert(variables_.end(), table.left_out().begin(), table.left_out().end());
    sort_stably(
        variables_, [&](int a, int b) { return index.states(a) < index.states(b); }, table.lanes());
    for (const int variable : variables_) states_.push_back(index.states(variable));
    const std::size_t most = std::min(space.constraints.max_parents + 1, states_.size());
    for (double cells = 1; largest_ < most && (cells *= states_[largest_]) <= most_cells_;)
      ++largest_;
  }

  /// Whether to use this. It is false also where the constraints allow so few sets that a search of
  /// each child is quicker.
  bool fits() const {
    double forbidden = 0;
    for (const std::vector<int>& parents : space_.constraints.forbidden)
      forbidden += static_cast<double>(parents.size());
    for (const char is_root : space_.constraints.parentless)
      forbidden += is_root != 0 ? space_.variables() : 0;
    return !space_.constraints.any_required() && largest_ <= kMaxParents &&
           forbidden <= std::pow(space_.variables(), 2) / 4 && bytes() <= space_.memory / 2;
  }

  /// About what `sets` will cost, given the cost of a pass over all variables.
  double work(double of_pass) const {
    double work = 0;
    for (std::size_t size = 1; size < largest_; ++size)
      work += subsets(size) * (static_cast<double>(index_.rows().size) + kWorkPerSubset);
    if (largest_ < 2) return work;
    return work + subsets(largest_ - 1) * of_pass + subsets(largest_) * kWorkToScreen;
  }

  /// Nothing if the budget ends first.
  std::optional<FoundSets> sets(const Budget& budget) {
    budget.monitor().enter("parent sets");
    tabulate_binomials();
    FoundSets found{Caches(space_.variables()), true};
    for (const int child : indices(found.caches.size())) found.caches[child] = {space_.base[child]};
    std::vector<Scratch> scratch;
    scratch.reserve(space_.threads);
    for (int thread = 0; thread < space_.threads; ++thread) scratch.emplace_back(index_);
    double room = (space_.memory - bytes()) / (2 * sizeof(ScoredSet));
    const auto observations = static_cast<std::uint32_t>(index_.data().observations());
    smaller_ = {{metric_.term({&observations, 1}, 1)}, {}};
    for (size_ = 1; size_ <= largest_; ++size_) {
      const auto kept = static_cast<std::size_t>(size_ < largest_ ? subsets(size_) : 0);
      level_ = {std::vector<double>(kept, kUncounted),
                std::vector<double>(kept * size_, kInfinity)};
      const std::size_t stems = smaller_.terms.size();
      for (std::size_t first = 0; first < stems; first += kStemsPerTask * kTasksPerTurn) {
        const std::size_t tasks = std::min(kTasksPerTurn, (stems - first - 1) / kStemsPerTask + 1);
        share_out(budget, tasks, space_.threads, [&](int task, int worker) -> Work {
          const std::size_t from = first + task * kStemsPerTask;
          if (budget.interrupted()) return 0;
          return extend_stems(from, std::min(stems, from + kStemsPerTask), scratch[worker], budget);
        });
        if (budget.exhausted()) return std::nullopt;
        for (Scratch& own : scratch) {
          room -= static_cast<double>(own.useful.size());
          for (const auto& [child, set] : own.useful) found.caches[child].push_back(set);
          own.useful.clear();
        }
        if (room < 0) return FoundSets{{}, false, true, true};
      }
      smallest_terms_ = std::exchange(smaller_, std::move(level_)).terms;
    }
    for (Cache& cache : found.caches) std::sort(cache.begin(), cache.end(), ranks_before);
    return found;
  }

 private:
  /// The passes of a task share the reading of a long table. The budget is tested after each turn.
  static constexpr std::size_t kStemsPerTask = 16;
  static constexpr std::size_t kTasksPerTurn = 128;
  static constexpr Work kWorkPerSubset = 200;
  static constexpr Work kWorkToScreen = 20;
  /// A pass costs about as much as counting this many subsets one by one.
  static constexpr int kWorthAPass = 4;
  /// The term of a subset with too many cells for any useful family.
  static constexpr double kUncounted = -kInfinity;

  /// The subsets of one size.
  struct Level {
    std::vector<double> terms;
    /// For each member, its best score with parents among the others. Infinite if it may not have
    /// them all, since it then may not have any superset either.
    std::vector<double> best;
  };

  struct Stem {
    std::size_t rank;
    std::vector<int> places;        ///< Ascending.
    std::vector<Variable> members;  ///< The variables in those places.
    double cells;
    /// For each member: the rank of the subset that has the first place in its stead.
    std::vector<std::size_t> without;
    /// By the place of one more member: a family on that subset is useful only if its term is above
    /// this. Infinite where none can be.
    std::vector<double> needed;
  };

  struct alignas(kCacheLine) Scratch {
    explicit Scratch(const CountIndex& index) : counter(index), runner(index) {}
    Counter counter;
    PassRunner runner;
    std::array<Stem, kStemsPerTask> stems{};
    std::vector<PassRequest> requests;
    std::vector<std::pair<int, ScoredSet>> useful;  ///< With their children.
    Work work = 0;
  };

  double subsets(std::size_t size) const {
    double count = 1;
    for (std::size_t taken = 0; taken < size; ++taken)
      count = count * static_cast<double>(states_.size() - taken) / static_cast<double>(taken + 1);
    return std::round(count);
  }

  double bytes() const {
    double numbers = 0;
    for (std::size_t size = 1; size < largest_; ++size)
      numbers += subsets(size) * static_cast<double>(size + 1);
    return numbers * sizeof(double);
  }

  void tabulate_binomials() {
    choose_.assign(largest_ + 1, std::vector<std::size_t>(states_.size() + 1));
    std::fill(choose_[0].begin(), choose_[0].end(), 1);
    for (std::size_t k = 1; k <= largest_; ++k) {
      for (std::size_t n = 1; n <= states_.size(); ++n)
        choose_[k][n] = choose_[k][n - 1] + choose_[k - 1][n - 1];
    }
  }

  /// The rank of places p1 < p2 < ... is C(p1, 1) + C(p2, 2) + ...
  void unrank(std::size_t rank, Stem& stem) const {
    const std::size_t size = size_ - 1;
    stem.rank = rank;
    stem.places.resize(size);
    stem.members.resize(size);
    stem.cells = 1;
    for (std::size_t k = size; k > 0; --k) {
      const auto above = std::upper_bound(choose_[k].begin(), choose_[k].end(), rank);
      const int place = stem.places[k - 1] = static_cast<int>(above - choose_[k].begin()) - 1;
      rank -= choose_[k][place];
      stem.members[k - 1] = static_cast<Variable>(variables_[place]);
      stem.cells *= states_[place];
    }
    stem.without.assign(size, 0);
    for (std::size_t gone = 0; gone < size; ++gone) {
      for (std::size_t other = 0; other < size; ++other) {
        if (other != gone)
          stem.without[gone] += choose_[other + (other < gone ? 2 : 1)][stem.places[other]];
      }
    }
  }

  /// How many places can join the stem as its first member without giving it too many cells.
  int firsts(const Stem& stem) const {
    const auto end = stem.places.empty() ? states_.end() : states_.begin() + stem.places.front();
    const auto wanted = [&](int states) { return states * stem.cells <= most_cells_; };
    return static_cast<int>(std::partition_point(states_.begin(), end, wanted) - states_.begin());
  }

  /// Whether a place has more states than the one before it. If not, what depends only on the
  /// states need not be worked out again.
  bool has_more_states(int place) const {
    return place == 0 || states_[place] > states_[place - 1];
  }

  /// In a subset, member 0 is the first place, and the stem's follow.
  static std::size_t rank_without(const Stem& stem, int first, std::size_t member) {
    return member == 0 ? stem.rank : stem.without[member - 1] + first;
  }

  /// A member's best score with a proper subset of the others as its parents.
  double best_below(const Stem& stem, int first, std::size_t member) const {
    double best = -kInfinity;
    for (std::size_t gone = 0; gone < size_; ++gone) {
      if (gone == member) continue;
      const std::size_t subset = rank_without(stem, first, gone);
      best = std::max(best, smaller_.best[subset * (size_ - 1) + member - (gone < member ? 1 : 0)]);
    }
    return best;
  }

  Work extend_stems(std::size_t from, std::size_t to, Scratch& scratch, const Budget& budget) {
    scratch.requests.clear();
    for (std::size_t rank = from; rank < to && !budget.interrupted(); ++rank) {
      Stem& stem = scratch.stems[scratch.requests.size()];
      unrank(rank, stem);
      if (size_ < largest_ || size_ == 1) {
        for (int first = 0, end = firsts(stem); first < end; ++first) count(stem, first, scratch);
      } else if (const int lanes = find_needed(stem, scratch); lanes > 0) {
        const Screen screen = screen_of(stem);
        scratch.requests.push_back({&index_.one_hot(),
                                    stem.members.front(),
                                    {stem.members.data() + 1, stem.members.size() - 1},
                                    lanes,
                                    static_cast<float>(screen.cell_prior),
                                    static_cast<float>(screen.configuration_prior)});
      } else {
        count_promising(stem, {}, scratch);
      }
    }
    scratch.runner.run(scratch.requests, [&](std::size_t number, const CountedPass& pass) {
      const std::size_t lanes = pass.sums() == nullptr ? 0 : scratch.requests[number].lanes;
      count_promising(scratch.stems[number], {pass.sums(), lanes}, scratch);
      scratch.work += pass.work();
    });
    return std::exchange(scratch.work, 0) + scratch.counter.take_work();
  }

  /// Fills in `needed`, and returns the lanes that a pass should cover; 0 if it would not pay.
  int find_needed(Stem& stem, Scratch& scratch) const {
    stem.needed.resize(firsts(stem));
    int lanes = 0;
    int open = 0;
    std::array<double, kMaxParents> penalties{};  // by member
    for (int first = 0; first < static_cast<int>(stem.needed.size()); ++first) {
      for (std::size_t member = 0; has_more_states(first) && member < size_; ++member) {
        const int states = states_[member == 0 ? first : stem.places[member - 1]];
        penalties[member] = metric_.penalty({states, stem.cells * states_[first] / states});
      }
      // No score is above minus its penalty, which caps the term once for each member.
      double needed = kInfinity;
      double ceiling = kInfinity;
      for (std::size_t member = 0; member < size_; ++member) {
        const double rest = smaller_.terms[rank_without(stem, first, member)];
        needed = std::min(needed, rest + best_below(stem, first, member));
        ceiling = std::min(ceiling, rest - penalties[member]);
      }
      stem.needed[first] = ceiling > needed ? needed : kInfinity;
      if (ceiling <= needed || first >= index_.one_hot().lanes()) continue;
      lanes = first + 1;
      ++open;
    }
    scratch.work += kWorkPerSubset + kWorkToScreen * stem.needed.size();
    return open < kWorthAPass ? 0 : lanes;
  }

  /// The pass has the stem's first member as its child, and the others as its parents.
  Shape shape_of(const Stem& stem) const {
    const int states = states_[stem.places.front()];
    return {states, stem.cells / states};
  }
  Screen screen_of(const Stem& stem) const {
    return metric_.screen(shape_of(stem), score_of(stem));
  }
  double score_of(const Stem& stem) const {
    std::size_t parents = 0;
    for (std::size_t k = 1; k < stem.places.size(); ++k) parents += choose_[k][stem.places[k]];
    return smaller_.terms[stem.rank] - smallest_terms_[parents];
  }

  /// Counts the subsets that a pass's sums do not rule out.
  void count_promising(const Stem& stem, Span<float> sums, Scratch& scratch) {
    const Screen screen = screen_of(stem);
    const Shape shape = shape_of(stem);
    const double offset =
        score_of(stem) + metric_.penalty(shape) - screen.baseline + screen.tolerance;
    double penalty = 0;
    for (int first = 0; first < static_cast<int>(stem.needed.size()); ++first) {
      double at_most = kInfinity;
      if (first < static_cast<int>(sums.size())) {
        if (has_more_states(first)) penalty = metric_.penalty(shape.with_parent(states_[first]));
        at_most = smaller_.terms[stem.without.front() + first] + offset + sums[first] - penalty;
      }
      if (at_most > stem.needed[first]) count(stem, first, scratch);
    }
  }

  /// Counts a subset, and scores each member with the others as its parents.
  void count(const Stem& stem, int first, Scratch& scratch) {
    const FamilyCounts& counts = scratch.counter.count(variables_[first], stem.members);
    const double term = metric_.term(counts.cells, stem.cells * states_[first]);
    scratch.work += kWorkPerSubset + counts.cells.size() * metric_.work_per_cell();
    ParentSet all = ParentSet().with(variables_[first]);
    std::size_t rank = first;
    for (std::size_t k = 0; k < stem.places.size(); ++k) {
      all.insert(stem.members[k]);
      rank += choose_[k + 2][stem.places[k]];
    }
    if (size_ < largest_) level_.terms[rank] = term;
    for (std::size_t member = 0; member < size_; ++member) {
      const int child = member == 0 ? variables_[first] : stem.members[member - 1];
      const double score = term - smaller_.terms[rank_without(stem, first, member)];
      double best = size_ == 1 ? space_.base[child].score : best_below(stem, first, member);
      if (size_ == 2 && !space_.constraints.allows(all.without(child)[0], child)) best = kInfinity;
      if (size_ > 1 && score > best) {
        scratch.useful.push_back({child, {score, all.without(child)}});
        best = score;
      }
      if (size_ < largest_) level_.best[rank * size_ + member] = best;
    }
  }

  const SearchSpace& space_;
  const CountIndex& index_;
  const Metric& metric_;
  double most_cells_;
  std::vector<int> variables_;                    ///< By place. Those of one state have none.
  std::vector<int> states_;                       ///< By place, and so ascending.
  std::size_t largest_ = 0;                       ///< The size of the largest subsets.
  std::vector<std::vector<std::size_t>> choose_;  ///< [k][n]

  std::size_t size_ = 0;  ///< Of the subsets in `level_`.
  Level level_;
  Level smaller_;                       ///< By one member.
  std::vector<double> smallest_terms_;  ///< By two.
};

}  // namespace bnfastcore::detail
