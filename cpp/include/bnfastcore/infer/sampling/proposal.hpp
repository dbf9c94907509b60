// The distribution from which a region is drawn in importance sampling.
//
// An ancestor of the evidence is drawn in proportion to the local distributions that it completes,
// and to what mini-buckets expect of the rest. Any other variable follows from its parents. A block
// that is Gaussian is drawn whole, from its exact posterior, unless one of its own bins must be
// known before its selectors are. Where a CPT reads a Gaussian variable's bin, the bin is picked
// first, as a state would be.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/gaussian/region.hpp"
#include "bnfastcore/infer/sampling/choice.hpp"
#include "bnfastcore/infer/sampling/guess.hpp"
#include "bnfastcore/infer/sampling/mini_buckets.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// In which the ancestors of the evidence are drawn.
enum class DrawOrder : std::uint8_t {
  kParentsFirst,  ///< As in likelihood weighting. It is near exact where the evidence is weak.
  kNarrow,        ///< Against an elimination order, so that fewer buckets are split.
};

/// Threads may draw from one, each into its own copy of the region.
class Proposal {
 public:
  struct Scratch {
    Choice::Scratch choice;
    std::vector<double> means, values;
    std::vector<int> bins;
    /// If set, gets the probability that each state of each choice had.
    float* shares = nullptr;
  };

  explicit Proposal(std::size_t variables) : places_(variables) {}

  /// A table is worth making if it has no more cells than there will be draws.
  void plan(Region& region, std::size_t draws, DrawOrder order) {
    std::vector<int> factors = make_steps(region);
    mark_ancestors(region, factors);
    const auto is_own_proposal = [&](int child) {
      return region.unobserved(child) &&
             (region.model().continuous(child) || !places_[child].matters);
    };
    remove_where(factors, is_own_proposal);
    all_discrete_ = !any_of(region.variables(), [&](int one) {
      return places_[one].matters && region.model().continuous(one);
    });
    if (order == DrawOrder::kNarrow) put_ancestors_first(region, factors);
    std::stable_sort(steps_.begin(), steps_.end(),
                     [](const Step& a, const Step& b) { return a.time < b.time; });
    make_choices(region);
    const double most_cells =
        std::min(static_cast<double>(draws), kMostCellsInAll / static_cast<double>(1 + states_));
    guide(attach(region, factors, most_cells), factors.size(), most_cells, region.cancellation);
  }

  /// Whether the ancestors of the evidence are all discrete, as the narrow order needs.
  bool can_be_narrow() const { return all_discrete_; }

  std::vector<Choice>& choices() { return choices_; }
  /// The numbers that are drawn alone and bear on the evidence, in the order of drawing.
  std::vector<int> guessable(const Model& model) const {
    std::vector<int> numbers;
    for (const Step& step : steps_) {
      if (!step.block && step.choices.empty() && model.continuous(step.variable) &&
          places_[step.variable].matters && !model.local(step.variable).is_exact())
        numbers.push_back(step.variable);
    }
    return numbers;
  }
  Guess& guess(int variable) { return steps_[places_[variable].step].guess; }
  /// Of all the choices together.
  std::size_t states() const { return states_; }

  /// Draws into the region's row, and returns the logarithm of the weight.
  double draw(Region& region, Scratch& scratch, Random& random) const {
    double log_weight = 0;
    region.cancellation.tick(kWorkPerStep * (steps_.size() + states_));
    for (const Step& step : steps_) {
      if (step.block) {
        log_weight += draw_block(step, region, scratch, random);
      } else if (step.guess.width > 0) {
        log_weight += step.guess.draw(region.model(), step.variable, region.row, random);
      } else if (step.choices.empty()) {
        region.model().draw(step.variable, region.row, random);
      } else {
        log_weight += draw_alone(choices_[step.choices.front()], region, scratch, random);
      }
      for (const int child : step.completed)
        log_weight += region.model().log_density(child, region.row);
      if (log_weight == -kInfinity) break;
    }
    return log_weight;
  }

 private:
  static constexpr Work kWorkPerStep = 50;
  static constexpr int kBeforeAll = -1;
  /// Of a block's bins, so many are picked and the rest fall as they may. Each that is picked
  /// costs a pass over the block for each one before it.
  static constexpr std::size_t kMostPickedBins = 16;

  /// Of the mini-buckets' messages.
  static constexpr double kMostCellsInAll = 1 << 25;
  /// The share of one choice's draws, and of all draws, that may be lost to being defensive.
  static constexpr double kDefensiveShare = 0.01;
  static constexpr double kDefensiveShareInAll = 0.3;

  struct Step {
    int time;
    int variable;  ///< Drawn alone, unless there is a block.
    std::optional<std::size_t> block;
    std::vector<std::size_t> choices{};
    std::vector<int> completed{};  ///< The children of the factors that are weighed afterwards.
    Guess guess{};
  };

  struct Place {
    bool matters = false;  ///< Whether it is an ancestor of the evidence.
    bool read = false;     ///< Whether its code is read by a factor that matters.
    std::size_t step = 0;
    int position = 0;  ///< In the order in which codes become known.
    std::optional<std::size_t> choice;
  };

  /// Returns the children of the factors that are in no block that is drawn whole.
  std::vector<int> make_steps(Region& region) {
    // By block: the rank of the first unobserved variable that needs one of its bins.
    std::vector<int> due(region.blocks(), kMaxVariables);
    for (const int child : region.factors()) {
      region.for_each_unobserved(child, [&](int member) {
        if (!region.model().continuous(member) || !region.unobserved(child)) return;
        int& rank = due[region.block_of(member)];
        rank = std::min(rank, region.rank(child));
      });
    }
    // A variable's time is twice its rank, so that a block can come just after its last selector.
    steps_.clear();
    const auto add_alone = [&](int variable) {
      steps_.push_back({2 * region.rank(variable), variable, std::nullopt});
    };
    std::vector<int> factors = region.factors();
    for (const int variable : region.variables()) {
      if (!region.model().continuous(variable)) add_alone(variable);
    }
    for (std::size_t index = 0; index < region.blocks(); ++index) {
      ContinuousBlock& block = region.block(index);
      block.covariances.clear();
      int ready = kBeforeAll;
      for (const int selector : block.selectors) ready = std::max(ready, region.rank(selector));
      if (block.is_gaussian && ready < due[index] &&
          static_cast<double>(block.qr.cells()) <= kMaxModelCells) {
        steps_.push_back({2 * ready + 1, block.variables.front(), index});
      } else {
        std::for_each(block.variables.begin(), block.variables.end(), add_alone);
        factors.insert(factors.end(), block.equations.begin(), block.equations.end());
      }
    }
    return factors;
  }

  void mark_ancestors(Region& region, std::vector<int> children) {
    for (const int variable : region.variables()) places_[variable] = {};
    for (const Step& step : steps_) {
      if (!step.block) continue;
      const std::vector<int>& equations = region.block(*step.block).equations;
      children.insert(children.end(), equations.begin(), equations.end());
    }
    std::sort(children.begin(), children.end(),
              [&](int a, int b) { return region.rank(a) > region.rank(b); });
    for (const int child : children) {
      if (region.unobserved(child) && !places_[child].matters) continue;
      region.for_each_unobserved(child, [&](int member) {
        places_[member].matters = true;
        places_[member].read |= member == child ? !region.model().continuous(child)
                                                : region.model().layout(child).sees_bins;
      });
    }
  }

  void put_ancestors_first(const Region& region, const std::vector<int>& factors) {
    std::vector<Step*> ancestors;
    std::vector<int> states;
    for (Step& step : steps_) {
      if (!places_[step.variable].matters) continue;
      places_[step.variable].position = static_cast<int>(ancestors.size());
      ancestors.push_back(&step);
      states.push_back(region.model().states()[step.variable]);
    }
    Scopes scopes;
    for (const int child : factors) scopes.push_back(positions_of(members_of(region, child)));
    int time = kBeforeAll;
    for (const int position :
         best_order(scopes, states, Prefer::kSmallTables, {}, region.cancellation))
      ancestors[position]->time = --time;
  }

  void make_choices(Region& region) {
    choices_.clear();
    drawn_.clear();
    states_ = 0;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      std::vector<int> members{step.variable};
      if (step.block) members = region.block(*step.block).variables;
      std::stable_partition(members.begin(), members.end(),
                            [&](int member) { return places_[member].read; });
      for (const int member : members) {
        Place& place = places_[member];
        place.step = index;
        place.position = static_cast<int>(drawn_.size());
        drawn_.push_back(member);
        const bool can_pick = !region.model().continuous(member) ||
                              region.model().local(member).as_linear_gaussian() != nullptr;
        if (!place.read || !can_pick || step.choices.size() == kMostPickedBins) continue;
        step.choices.push_back(place.choice.emplace(choices_.size()));
        Choice& choice = choices_.emplace_back(Choice{member});
        choice.tilt.resize(region.model().states()[member]);
        choice.first_state = std::exchange(states_, states_ + choice.tilt.size());
      }
    }
  }

  /// A factor's unobserved members, in the order of drawing.
  std::vector<int> members_of(const Region& region, int child) const {
    std::vector<int> members;
    region.for_each_unobserved(child, [&](int member) { members.push_back(member); });
    std::sort(members.begin(), members.end(),
              [&](int a, int b) { return places_[a].position < places_[b].position; });
    return members;
  }

  std::vector<int> positions_of(std::vector<int> variables) const {
    for (int& variable : variables) variable = places_[variable].position;
    return variables;
  }

  /// Gives each factor to the member that completes it. Returns those that have tables.
  FactorGraph attach(Region& region, std::vector<int> factors, double most_cells) {
    const Model& model = region.model();
    const auto continuous = [&](int variable) { return model.continuous(variable); };
    std::vector<int> states;
    states.reserve(drawn_.size());
    for (const int variable : drawn_) states.push_back(model.states()[variable]);
    FactorGraph graph(std::move(states));
    std::sort(factors.begin(), factors.end(),
              [&](int a, int b) { return region.rank(a) < region.rank(b); });
    for (const int child : factors) {
      const std::vector<int> members = members_of(region, child);
      const bool by_codes = model.layout(child).sees_bins || !any_of(members, continuous);
      std::vector<double> logs;
      if (by_codes &&
          cells_of(members, model.states()) <= std::min(most_cells, FactorGraph::kMostCells)) {
        for_each_configuration(members, model.states(), region.row.codes, [&](std::size_t) {
          logs.push_back(model.log_density(child, region.row));
        });
        region.cancellation.tick(kWorkPerStep * logs.size());
        graph.add(positions_of(members), logs);
      }
      const Place& last = places_[members.back()];
      if (last.choice && !logs.empty()) {
        choices_[*last.choice].completed.push_back(
            {{members.begin(), members.end() - 1}, std::move(logs)});
      } else if (last.choice && !continuous(members.back())) {
        choices_[*last.choice].untabulated.push_back(child);
      } else {
        steps_[last.step].completed.push_back(child);
      }
    }
    return graph;
  }

  void guide(FactorGraph graph, std::size_t factors, double most_cells,
             const Cancellation& cancellation) {
    graph.propagate(cancellation);
    MiniBuckets buckets(graph, most_cells, cancellation);
    const bool exact = all_discrete_ && graph.factors().size() == factors && buckets.exact();
    for (Choice& choice : choices_) {
      for (FactorGraph::Factor& message : buckets.messages(places_[choice.variable].position)) {
        message.scope.pop_back();
        for (int& member : message.scope) member = drawn_[member];
        choice.expected.push_back({std::move(message.scope), std::move(message.logs)});
      }
      if (exact) continue;
      choice.defensive_share =
          std::min(kDefensiveShare, kDefensiveShareInAll / static_cast<double>(choices_.size()));
    }
  }

  static double pick(const Choice& choice, Region& region, Scratch& scratch, Random& random) {
    const double log_weight = choice.pick(region.model(), region.row, scratch.choice, random);
    if (scratch.shares != nullptr && log_weight > -kInfinity) {
      std::copy(scratch.choice.shares.begin(), scratch.choice.shares.end(),
                scratch.shares + choice.first_state);
    }
    return log_weight;
  }

  /// Picks a bin of this normal distribution, and sets the row's value within it.
  static double pick_value(const Choice& choice, double mean, double sd, Region& region,
                           Scratch& scratch, Random& random) {
    const auto part = [&](int bin) {
      return region.model().in_bin(choice.variable, bin, mean, sd);
    };
    scratch.choice.logs.clear();
    for (int bin = 0; bin < static_cast<int>(choice.tilt.size()); ++bin)
      scratch.choice.logs.push_back(part(bin).log_mass());
    const double log_weight = pick(choice, region, scratch, random);
    region.row.values[choice.variable] =
        log_weight == -kInfinity ? mean
                                 : part(region.row.codes[choice.variable]).quantile(random.unit());
    return log_weight;
  }

  static double draw_alone(const Choice& choice, Region& region, Scratch& scratch, Random& random) {
    const Model& model = region.model();
    if (!model.continuous(choice.variable)) {
      scratch.choice.logs.assign(choice.tilt.size(), 0);
      return pick(choice, region, scratch, random);
    }
    const auto [mean, sd] =
        model.gaussian(choice.variable).normal(model.layout(choice.variable), region.row);
    return pick_value(choice, mean, sd, region, scratch, random);
  }

  /// A free draw is moved to each picked value in turn, by the others' regression on it.
  double draw_block(const Step& step, Region& region, Scratch& scratch, Random& random) const {
    ContinuousBlock& block = region.block(*step.block);
    double log_weight = region.condition(block);
    region.cancellation.tick(block.qr.cells() * (1 + step.choices.size()));
    block.qr.draw(scratch.values, random);
    if (!step.choices.empty()) block.qr.means(scratch.means);
    scratch.bins.clear();
    for (std::size_t turn = 0; turn < step.choices.size(); ++turn) {
      const Choice& choice = choices_[step.choices[turn]];
      const int unknown = region.unknown_of(choice.variable);
      if (block.covariances.size() == turn) add_covariances(block, unknown);
      const std::vector<double>& covariances = block.covariances[turn].second;
      log_weight += pick_value(choice, scratch.means[unknown], std::sqrt(covariances[unknown]),
                               region, scratch, random);
      scratch.bins.push_back(region.row.codes[choice.variable]);
      for (std::vector<double>* moved : {&scratch.means, &scratch.values})
        move_to(*moved, unknown, region.row.values[choice.variable], covariances);
    }
    region.assign(block, scratch.values);
    // Rounding may have carried a value over the edge of its bin.
    for (std::size_t turn = 0; turn < step.choices.size(); ++turn)
      region.row.codes[choices_[step.choices[turn]].variable] = scratch.bins[turn];
    return log_weight;
  }

  static void add_covariances(ContinuousBlock& block, int unknown) {
    constexpr double kRoundingError = 1e-14;
    std::vector<double> own;
    block.qr.covariances(unknown, own);
    const double least = kRoundingError * own[unknown];
    for (const auto& [earlier, covariances] : block.covariances)
      move_to(own, earlier, 0, covariances);
    own[unknown] = std::max(own[unknown], least);
    block.covariances.emplace_back(unknown, std::move(own));
  }

  std::vector<Place> places_;  ///< By variable; stale outside the region.
  std::vector<Step> steps_;
  std::vector<Choice> choices_;
  std::vector<int> drawn_;  ///< By position.
  std::size_t states_ = 0;
  bool all_discrete_ = false;
};

}  // namespace bnfastcore::detail
