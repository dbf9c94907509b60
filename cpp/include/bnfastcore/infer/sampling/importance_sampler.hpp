// Adaptive importance sampling for a region that has no exact answer.
//
// Pilot draws tune the proposal and are then dropped, so the draws that count are independent and
// their standard errors hold. Those come in waves, which are tallied and forgotten. Threads share a
// wave by batches, each with its own random numbers, so no answer depends on them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/infer/sampling/adaptation.hpp"
#include "bnfastcore/infer/sampling/proposal.hpp"
#include "bnfastcore/infer/sampling/weighted_draws.hpp"

namespace bnfastcore::detail {

class ImportanceSampler {
 public:
  ImportanceSampler(Region& region, int threads)
      : region_(region), threads_(threads), proposal_(region.row.codes.size()) {}

  /// Draws the region, and tallies these of its variables, each alone or all `together`. Returns
  /// the logarithm of the estimated density of its evidence. If that is finite, the functions
  /// below may follow.
  double run(std::size_t samples, const std::vector<int>& kept, bool together, Random& random) {
    summary_.start(region_.model(), kept, together, samples, region_.cancellation);
    proposal_.plan(region_, samples, DrawOrder::kParentsFirst);
    const std::size_t workers = std::min<std::size_t>(threads_, batches_in(samples));
    helpers_.clear();
    for (std::size_t worker = 1; worker < workers; ++worker) helpers_.push_back(region_);
    adapt(samples, random);
    find_numbers(samples, random);
    const std::size_t most = most_draws(kept.size());
    // Waves are of one size, so that the last is as good to pick from as any.
    for (std::size_t waves = (samples + most - 1) / most, left = samples; waves > 0; --waves) {
      draw_wave(left / waves, kept, random);
      left -= wave_.draws();
      summary_.add(wave_, threads_);
    }
    picks_left_.reset();
    return summary_.log_mean_weight();
  }

  const Summary& summary() const { return summary_; }

  /// Gives the discrete variables in the row states that are probable together: those of the draw
  /// that is nearest to their modes, each then moved to its mode unless that lowers the density.
  /// All the region's variables were kept.
  void choose_states() {
    put_any_draw();
    const std::vector<int>& kept = wave_.variables();
    std::vector<std::vector<double>> shares(kept.size());
    std::vector<double> nearness = wave_.log_weights();
    for (double& entry : nearness) entry = entry > -kInfinity ? 0 : entry;
    for (std::size_t place = 0; place < kept.size(); ++place) {
      if (region_.model().continuous(kept[place])) continue;
      shares[place] = summary_.marginal(place).probabilities;
      for (std::size_t draw = 0; draw < nearness.size(); ++draw) {
        if (nearness[draw] > -kInfinity) nearness[draw] += shares[place][wave_.code(draw, place)];
      }
    }
    wave_.restore(mode_of(nearness), region_.row);
    double density = region_.log_density();
    for (std::size_t place = 0; place < kept.size(); ++place) {
      int& code = region_.row.codes[kept[place]];
      if (shares[place].empty() || code == mode_of(shares[place])) continue;
      const int drawn = std::exchange(code, mode_of(shares[place]));
      const double moved = region_.log_density();
      if (moved < density) code = drawn;
      density = std::max(density, moved);
    }
  }

  /// Gives the continuous variables in the row their means on the modelled scale, or the values of
  /// a draw if those are ruled out.
  void choose_numbers() {
    summary_.put_means(region_.row);
    if (region_.log_density() == -kInfinity) put_any_draw();
  }

  /// Puts one of the last wave's draws into the row, chosen by weight. A wave is replaced before
  /// many of its draws would be chosen twice.
  void draw(Random& random) {
    if (!picks_left_) prepare_picks();
    while (picks_left_ == 0) {
      draw_wave(wave_.draws(), std::vector<int>(wave_.variables()), random);
      prepare_picks();
    }
    picks_left_ = picks_left_.value_or(1) - 1;
    const auto chosen = std::lower_bound(cumulative_.begin(), cumulative_.end(),
                                         random.unit() * cumulative_.back());
    wave_.restore(chosen - cumulative_.begin(), region_.row);
  }

 private:
  /// Enough draws to outweigh handing them to a thread.
  static constexpr std::size_t kBatch = 64;
  /// A wave is long enough to keep many threads busy, and small enough for the caches.
  static constexpr std::size_t kMostDrawsInWave = 1 << 13;
  static constexpr std::size_t kMostCellsInWave = 1 << 22;
  /// The pilots add at most a quarter to the draws. With a higher effective share they would
  /// cost more than they could gain.
  static constexpr std::size_t kRetilts = 3;
  static constexpr std::size_t kSamplesPerPilotDraw = 20;
  static constexpr std::size_t kFewestPilotDraws = 50;
  static constexpr double kGoodEffectiveShare = 0.7;
  /// About one pick in twice so many repeats another.
  static constexpr double kEffectiveDrawsPerPick = 20;

  static std::size_t batches_in(std::size_t draws) { return (draws + kBatch - 1) / kBatch; }
  static std::size_t most_draws(std::size_t cells_each) {
    return std::clamp<std::size_t>(kMostCellsInWave / (cells_each + 1), 1, kMostDrawsInWave);
  }

  /// This also leaves a wave that has a possible draw.
  void put_any_draw() {
    Random random(0);
    draw(random);
  }

  /// With `shares`, keeps the probabilities that each draw's choices had.
  void draw_wave(std::size_t draws, const std::vector<int>& kept, Random& random,
                 float* shares = nullptr) {
    wave_.resize(region_.model(), kept, draws);
    const std::uint64_t seed = random.next();
    const int workers = static_cast<int>(helpers_.size()) + 1;
    parallel_for(batches_in(draws), workers, [&](std::size_t batch, int worker) {
      Region& region = worker == 0 ? region_ : helpers_[worker - 1];
      Random own(seed, batch);
      Proposal::Scratch scratch;
      for (std::size_t draw = batch * kBatch; draw < std::min(draws, (batch + 1) * kBatch);
           ++draw) {
        if (shares != nullptr) scratch.shares = shares + draw * proposal_.states();
        const double log_weight = proposal_.draw(region, scratch, own);
        wave_.keep(draw, log_weight, region.row);
      }
    });
  }

  /// Tries the other order of drawing, and then tilts the better one.
  void adapt(std::size_t samples, Random& random) {
    const std::size_t states = proposal_.states();
    const std::size_t draws = std::min(samples / kSamplesPerPilotDraw, most_draws(states));
    if (states == 0 || draws < kFewestPilotDraws) return;
    std::vector<float> shares(draws * states);
    double effective = run_pilot(draws, shares, random);
    if (effective < kGoodEffectiveShare && proposal_.can_be_narrow()) {
      Proposal first = proposal_;
      proposal_.plan(region_, samples, DrawOrder::kNarrow);
      const double narrow = run_pilot(draws, shares, random);
      if (narrow < effective) proposal_ = std::move(first);
      effective = std::max(effective, narrow);
    }
    std::vector<Choice>& choices = proposal_.choices();
    for (std::size_t round = 0; round < kRetilts && effective < kGoodEffectiveShare; ++round) {
      effective = run_pilot(draws, shares, random);
      if (effective == 0) continue;
      const std::vector<double> weights = tempered_weights(wave_.log_weights());
      parallel_for(choices.size(), threads_, [&](std::size_t place, int /*worker*/) {
        const float* const own = &shares[choices[place].first_state];
        retilt(
            choices[place], weights, [&](std::size_t draw) { return wave_.code(draw, place); },
            [&](std::size_t draw) { return own + draw * states; });
      });
    }
  }

  /// Where evidence confines numbers far more than their parents do, closes in on them. It keeps
  /// the guesses under which the weights were most even.
  void find_numbers(std::size_t samples, Random& random) {
    constexpr double kEnoughShare = 0.1;
    constexpr int kMostRounds = 12;
    constexpr double kWidthPerSd = 0.7;  // a logistic distribution a quarter wider than the draws
    const std::vector<int> numbers = proposal_.guessable(region_.model());
    const std::size_t draws = std::min(samples / kSamplesPerPilotDraw, most_draws(numbers.size()));
    if (numbers.empty() || draws < kFewestPilotDraws) return;
    std::vector<Guess> best(numbers.size());
    double most_effective = 0;
    for (int round = 0; round < kMostRounds && most_effective < kEnoughShare * draws; ++round) {
      draw_wave(draws, numbers, random);
      std::vector<double> weights = wave_.log_weights();
      if (normalise_logarithms(weights) == -kInfinity) break;
      // Of two pilots that one draw rules, the later has come closer.
      const double effective = std::floor(effective_size(weights));
      const bool is_best = effective >= most_effective;
      most_effective = std::max(most_effective, effective);
      weights = tempered_weights(wave_.log_weights(), 2 * kEnoughShare);
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (std::size_t place = 0; place < numbers.size(); ++place) {
        const auto value = [&](std::size_t draw) {
          return wave_.values()[draw * numbers.size() + place];
        };
        double mean = 0, variance = 0;
        for (std::size_t draw = 0; draw < draws; ++draw)
          mean += weights[draw] / total * value(draw);
        for (std::size_t draw = 0; draw < draws; ++draw)
          variance += weights[draw] / total * std::pow(value(draw) - mean, 2);
        Guess& guess = proposal_.guess(numbers[place]);
        if (is_best) best[place] = guess;
        guess = {mean, kWidthPerSd * std::sqrt(variance)};
      }
    }
    for (std::size_t place = 0; place < numbers.size(); ++place)
      proposal_.guess(numbers[place]) = best[place];
  }

  /// Draws a wave of the choices' variables, and returns its effective size as a share.
  double run_pilot(std::size_t draws, std::vector<float>& shares, Random& random) {
    std::vector<int> chosen;
    for (const Choice& choice : proposal_.choices()) chosen.push_back(choice.variable);
    draw_wave(draws, chosen, random, shares.data());
    std::vector<double> weights = wave_.log_weights();
    if (normalise_logarithms(weights) == -kInfinity) return 0;
    return effective_size(weights) / static_cast<double>(draws);
  }

  void prepare_picks() {
    cumulative_ = wave_.log_weights();
    picks_left_ = 0;
    if (normalise_logarithms(cumulative_) == -kInfinity) return;
    picks_left_ = 1 + static_cast<int>(effective_size(cumulative_) / kEffectiveDrawsPerPick);
    std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
  }

  Region& region_;
  int threads_;
  std::vector<Region> helpers_;  ///< For the threads after the first.
  Proposal proposal_;
  Wave wave_;
  Summary summary_;
  std::vector<double> cumulative_;
  std::optional<int> picks_left_;  ///< Nothing until `cumulative_` is that of the wave.
};

}  // namespace bnfastcore::detail
