// A Markov chain over orderings, in which each variable takes its best cached set among its
// predecessors.
//
// A variable has a real-valued position. With the others fixed, the total score is a step function
// of that position: it steps up past each better set's last parent, and down past each variable
// that would have used it. A move draws the position from exp(score / temperature). Its cost
// depends on the caches that mention the variable, not on the number of variables.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/cache_index.hpp"
#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

class alignas(kCacheLine) OrderingChain {
 public:
  OrderingChain(std::size_t variables, Random random) : random_(random), choices_(variables) {
    state_.position.resize(variables);
    state_.families.resize(variables);
    state_.children.resize(variables);
  }

  Random& random() { return random_; }
  /// As of the last `publish`.
  const ChainState& state() const { return state_; }

  /// Spaces the variables evenly in this order, which must respect the required arcs.
  void arrange(const std::vector<int>& order) {
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      state_.position[order[rank]] =
          static_cast<double>(rank + 1) / static_cast<double>(order.size() + 1);
    }
  }

  /// Reads the caches. Must be called after they change, and after `arrange`.
  void refresh(const CacheIndex& index) {
    index_ = &index;
    for (std::size_t child = 0; child < choices_.size(); ++child) choose(static_cast<int>(child));
  }

  /// Moves every variable once.
  void sweep(double temperature) {
    for (std::size_t variable = 0; variable < choices_.size(); ++variable) {
      move(static_cast<int>(variable), temperature);
    }
  }

  /// Writes the present families and children into `state`.
  void publish() {
    for (auto& children : state_.children) children.clear();
    for (std::size_t child = 0; child < choices_.size(); ++child) {
      state_.families[child] = index_->cache(static_cast<int>(child))[choices_[child].set];
      for (const int parent : state_.families[child].parents) {
        state_.children[parent].push_back(static_cast<Variable>(child));
      }
    }
    work_ += 60 * choices_.size();
  }

  Work take_work() { return std::exchange(work_, 0); }

 private:
  /// A stretch this many temperatures below the best is never drawn.
  static constexpr double kNegligible = 20;

  struct Choice {
    Word allowed;  ///< The candidates that precede the variable.
    Word mask;     ///< Of the chosen set.
    int set;
  };
  struct Step {
    double position;
    double rise;  ///< In the total score, on passing the position.
    int child;    ///< Whose choice changes there; -1 for the moving variable's own.
    int other_set;
  };

  void choose(int child) {
    const double* const position = state_.position.data();
    Word allowed = 0;
    for (const auto& [parent, mention] : index_->uses(child)) {
      allowed |= static_cast<Word>(position[parent] < position[child]) << mention.place;
    }
    const WorkingCache& cache = index_->cache(child);
    const int set = cache.first_within(allowed, 0, cache.size() - 1);
    choices_[child] = {allowed, cache.masks()[set], set};
    work_ += 20 + index_->uses(child).size() + set / 2;
  }

  void move(int variable, double temperature) {
    if (index_->mentions(variable).empty() && index_->cache(variable).size() == 1) return;
    steps_.clear();
    double low = 0;
    double high = 1;
    const double at_stake = add_steps_of_others(variable, high);
    add_own_steps(variable, at_stake + kNegligible * temperature, low, high);
    std::sort(steps_.begin(), steps_.end(),
              [](const Step& a, const Step& b) { return a.position < b.position; });
    place(variable, draw(low, high, temperature, state_.position[variable]));
    work_ += 100 + 30 * steps_.size() + 5 * index_->mentions(variable).size();
  }

  /// Adds a step for each variable that is better off with this one before it, and returns the
  /// sum of their gains. One that requires it lowers `high` instead.
  double add_steps_of_others(int variable, double& high) {
    double at_stake = 0;
    for (const CacheIndex::Mention mention : index_->mentions(variable)) {
      const Choice& choice = choices_[mention.child];
      const Word own = bit(mention.place);
      const bool used = (choice.mask & own) != 0;
      const bool may_gain = (choice.allowed & own) == 0 && mention.first_set < choice.set;
      if (!used && !may_gain) continue;
      const WorkingCache& cache = index_->cache(mention.child);
      const int from = used ? choice.set + 1 : mention.first_set;
      const int to = used ? cache.size() : choice.set;
      const int other = cache.first_within(choice.allowed ^ own, from, to);
      work_ += 10 + (other - from) / 2;
      if (other < to) {
        const double gain = std::abs(cache.scores()[other] - cache.scores()[choice.set]);
        steps_.push_back({state_.position[mention.child], -gain, mention.child, other});
        at_stake += gain;
      } else if (used) {
        high = std::min(high, state_.position[mention.child]);
      }
    }
    return at_stake;
  }

  /// Walks down the variable's own cache, from the best set that fits before `high`, to sets that
  /// allow ever earlier positions. Raises `low` to where the last of them begins.
  void add_own_steps(int variable, double most_to_lose, double& low, double high) {
    const WorkingCache& cache = index_->cache(variable);
    const double* const position = state_.position.data();
    Word early = ~Word{0};  // the candidates not yet known to be too late
    low = high;
    double above = -kInfinity;
    double floor = -kInfinity;
    int set = 0;
    for (; low > 0 && (set = cache.first_within(early, set, cache.size())) < cache.size(); ++set) {
      const double score = cache.scores()[set];
      if (score < floor) break;
      double last = 0;
      for_each_bit(cache.masks()[set], [&](int place) {
        const double at = position[cache.candidate(place)];
        early &= ~(static_cast<Word>(at >= low) << place);
        last = std::max(last, at);
      });
      work_ += 12;
      if (last >= low) continue;
      if (above == -kInfinity) {
        floor = score - most_to_lose;
      } else {
        steps_.push_back({low, above - score, -1, 0});
      }
      low = last;
      above = score;
    }
    work_ += set / 2;
  }

  /// Draws a position between `low` and `high`; `current` if rounding leaves no room.
  double draw(double low, double high, double temperature, double current) {
    const std::size_t stretches = steps_.size() + 1;
    const auto edge = [&](std::size_t index) {
      return index == 0           ? low
             : index == stretches ? high
                                  : std::clamp(steps_[index - 1].position, low, high);
    };
    weights_.resize(stretches);
    double level = 0;
    double top = -kInfinity;
    for (std::size_t index = 0; index < stretches; ++index) {
      if (index > 0) level += steps_[index - 1].rise;
      weights_[index] = edge(index + 1) > edge(index) ? level : -kInfinity;
      top = std::max(top, weights_[index]);
    }
    double total = 0;
    for (std::size_t index = 0; index < stretches; ++index) {
      const double below = (top - weights_[index]) / temperature;
      const double odds = below == 0            ? 1
                          : below < kNegligible ? std::exp(static_cast<float>(-below))
                                                : 0;
      total += weights_[index] = odds * (edge(index + 1) - edge(index));
    }
    const int drawn = random_.weighted(static_cast<int>(stretches), total,
                                       [&](int index) { return weights_[index]; });
    const double position = edge(drawn) + random_.unit() * (edge(drawn + 1) - edge(drawn));
    return edge(drawn) < position && position < edge(drawn + 1) ? position : current;
  }

  void place(int variable, double to) {
    double* const position = state_.position.data();
    const double from = std::exchange(position[variable], to);
    const auto passed = [&](int other) {
      return (from < position[other]) != (to < position[other]);
    };
    for (const CacheIndex::Mention mention : index_->mentions(variable)) {
      choices_[mention.child].allowed ^= static_cast<Word>(passed(mention.child)) << mention.place;
    }
    for (const Step& step : steps_) {
      if (step.child < 0 || !passed(step.child)) continue;
      choices_[step.child].set = step.other_set;
      choices_[step.child].mask = index_->cache(step.child).masks()[step.other_set];
    }
    choose(variable);
  }

  const CacheIndex* index_ = nullptr;
  Random random_;
  ChainState state_;
  std::vector<Choice> choices_;
  std::vector<Step> steps_;
  std::vector<double> weights_;
  Work work_ = 0;
};

}  // namespace bnfastcore::detail
