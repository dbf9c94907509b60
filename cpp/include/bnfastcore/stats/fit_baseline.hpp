// Finds a series' trend and seasons, which would make it seem to depend on any other that has some.
//
// Terms are added one at a time and fitted by least squares. A term is judged by how much better an
// autoregression then predicts what is left, so a series that merely wanders or cycles gets none.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/baseline.hpp"
#include "bnfastcore/data/timeline.hpp"
#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/fourier.hpp"

namespace bnfastcore::detail {

/// One serves all the columns of a table, on any threads. Groups share their baselines.
class BaselineFinder {
 public:
  explicit BaselineFinder(const Timeline& timeline)
      : order_(std::clamp(timeline.times.size() / kRowsPerOrder, kLowestOrder, kHighestOrder)) {
    for (const Time time : timeline.times) instants_.push_back(static_cast<double>(time));
    std::sort(instants_.begin(), instants_.end());
    instants_.erase(std::unique(instants_.begin(), instants_.end()), instants_.end());
    for (const std::vector<std::uint32_t>& sequence : timeline.sequences) {
      starts_.push_back(steps_.size());
      for (const std::uint32_t row : sequence) {
        const auto instant = std::lower_bound(instants_.begin(), instants_.end(),
                                              static_cast<double>(timeline.times[row]));
        steps_.push_back({row, static_cast<std::uint32_t>(instant - instants_.begin()),
                          timeline.depths[row] > 0});
      }
    }
    starts_.push_back(steps_.size());
    if (span() >= kShortestSeasonal && span() <= kMostSparse * static_cast<double>(steps_.size()))
      periodogram_.emplace(static_cast<std::size_t>(2 * span()));
  }

  /// An empty one if the column has neither trend nor season.
  Baseline operator()(const Column& column) const {
    if (column.continuous())
      return search(series([&](std::uint32_t row) { return column.measured()[row]; })).baseline;
    Fit best;
    for (int state = column.states() == 2 ? 1 : 0;
         state < std::min(column.states(), kMostIndicators); ++state) {
      Fit own = search(series([&](std::uint32_t row) -> double {
        return column[row] < column.states() ? column[row] == state : std::nan("");
      }));
      if (own.baseline && own.loss < best.loss) best = std::move(own);
    }
    if (best.baseline) {
      const auto [low, high] = std::minmax_element(best.values.begin(), best.values.end());
      for (int edge = 1; edge < kBins; ++edge)
        best.baseline.edges.push_back(*low + (*high - *low) * edge / kBins);
    }
    return best.baseline;
  }

  /// The terms that any of these baselines has, without their sizes.
  Baseline all_terms(const std::vector<Baseline>& baselines) const {
    Baseline all;
    for (const Baseline& own : baselines) {
      all.levels.resize(std::max(all.levels.size(), own.levels.size()));
      for (const double frequency : own.frequencies) {
        if (is_new(frequency, all.frequencies)) all.frequencies.push_back(frequency);
      }
    }
    return all;
  }

  /// A number's baseline, with whichever of those terms it shows a trace of. To take a term out of
  /// a cause and leave it in the effect would make arcs.
  Baseline sharing(const Column& column, const Baseline& own, const Baseline& all) const {
    const Series of = series([&](std::uint32_t row) { return column.measured()[row]; });
    if (!(of.squares > 0)) return own;
    Fit fit = fitted(of, own ? own.levels.size() - 1 : 0, own.frequencies, 0);
    const auto offer = [&](std::size_t pieces, std::vector<double> frequencies, double more) {
      Fit with = fitted(of, pieces, std::move(frequencies), 0);
      const double plain_gain = of.size / 2 * std::log(fit.squares / with.squares);
      if (std::max(plain_gain, fit.misfit - with.misfit) > kPerShared * more) fit = std::move(with);
    };
    for (const std::size_t levels : {std::size_t{2}, all.levels.size()}) {
      const std::size_t has = fit.baseline.levels.size();
      if (levels > has && levels <= all.levels.size())
        offer(levels - 1, fit.baseline.frequencies, static_cast<double>(levels - has));
    }
    for (const double frequency : all.frequencies) {
      std::vector<double> frequencies = fit.baseline.frequencies;
      if (!is_new(frequency, frequencies)) continue;
      frequencies.push_back(frequency);
      offer(fit.baseline.levels.size() - 1, std::move(frequencies), 2);
    }
    if (fit.baseline.levels.size() == 1 && fit.baseline.frequencies.empty()) return {};
    for (double& level : fit.baseline.levels) level += of.mean;
    return fit.baseline;
  }

  /// Whether the groups' numbers lie at levels of their own, which so many lags cannot stand in
  /// for. Short groups cannot show that.
  bool has_levels(const Column& column, const Baseline& own, int lags) const {
    if (starts_.size() <= 2) return false;
    Series of = series([&](std::uint32_t row) { return column.measured()[row]; });
    if (!(of.squares > 0)) return false;
    Fit fit = fitted(of, own ? own.levels.size() - 1 : 0, own.frequencies, 0);
    const double together = misfit(of, fit, lags);
    for (std::size_t group = 0; group + 1 < starts_.size(); ++group) {
      double level = 0;
      double count = 0;
      for (std::size_t place = starts_[group]; place < starts_[group + 1]; ++place) {
        const double left = of.values[place] - fit.values[steps_[place].instant];
        if (!std::isnan(left)) level += (left - level) / ++count;
      }
      for (std::size_t place = starts_[group]; place < starts_[group + 1]; ++place)
        of.values[place] -= level;
    }
    const auto groups = static_cast<double>(starts_.size() - 1);
    return together - misfit(of, fit, lags) > 2 * kForShape + kPerLevel * groups;
  }

  /// The same baseline, or a flat one, with a level for each group.
  Baseline with_levels(const Column& column, Baseline own) const {
    if (!own) own.levels = {series([&](std::uint32_t row) { return column.measured()[row]; }).mean};
    own.by_group = true;
    return own;
  }

 private:
  /// Of the autoregression. A higher order takes fewer slow swings for trends, and can itself mimic
  /// more seasons.
  static constexpr std::size_t kLowestOrder = 3;
  static constexpr std::size_t kHighestOrder = 10;
  static constexpr std::size_t kRowsPerOrder = 80;
  /// In nats, beyond the price of a parameter in BIC. Each number costs the first, since a series
  /// near a unit root gains more by chance. Any trend costs the second, and any bend or season the
  /// third, which also pays for searching the frequencies.
  static constexpr double kPerParameter = 1.5;
  static constexpr double kForTrend = 2;
  static constexpr double kForShape = 5;
  /// For a group's level. A series near a unit root gains half as much by chance.
  static constexpr double kPerLevel = 3;
  /// For each number of a term that another series has shown to be there.
  static constexpr double kPerShared = 2;
  static constexpr std::size_t kMostPieces = 32;
  static constexpr std::size_t kRowsPerTerm = 10;
  static constexpr std::size_t kMostWaves = 24;
  /// Seasons are sought in so many steps or more, if there is a row for so many steps.
  static constexpr double kShortestSeasonal = 8;
  static constexpr double kMostSparse = 16;
  static constexpr double kFewestCycles = 1.8;
  /// Fewer cycles are a season only if what is left forgets its past so many times in each.
  static constexpr double kSureCycles = 5;
  static constexpr double kLeastForgetting = 3;
  static constexpr double kNear = 0.25;  ///< Cycles over the whole span.
  static constexpr int kMostHarmonic = 12;
  static constexpr int kMostIndicators = 6;
  static constexpr int kBins = 6;

  struct Step {
    std::uint32_t row;
    std::uint32_t instant;
    bool follows;  ///< Whether the step before it is the one before in time.
  };

  struct Series {
    std::vector<double> values;        ///< By step, less their mean; NaN if missing.
    std::vector<double> counts, sums;  ///< By instant.
    double mean = 0, squares = 0, size = 0;
  };

  struct Fit {
    Baseline baseline;
    std::vector<double> values;  ///< By instant.
    int estimated_frequencies = 0;
    double loss = kInfinity;  ///< The negative log-likelihood, with the cost of the terms.
    double squares = 0;       ///< Of what is left.
    double misfit = 0;        ///< The loss without the cost.
    double memory = 0;        ///< The first autocorrelation of what is left.
  };

  double span() const { return instants_.back() - instants_.front() + 1; }

  bool are_near(double frequency, double other) const {
    return std::abs(frequency - other) * span() < kNear;
  }
  /// Whether there is room for this wave beside those, and it is none of them.
  bool is_new(double frequency, const std::vector<double>& known) const {
    return known.size() < kMostWaves &&
           !any_of(known, [&](double other) { return are_near(frequency, other); });
  }

  template <class ValueAt>
  Series series(const ValueAt& value_at) const {
    Series made{{}, std::vector<double>(instants_.size()), std::vector<double>(instants_.size())};
    for (const Step& step : steps_) {
      const double value = made.values.emplace_back(value_at(step.row));
      if (!std::isnan(value)) made.mean += (value - made.mean) / ++made.size;
    }
    for (std::size_t place = 0; place < steps_.size(); ++place) {
      const double value = made.values[place] -= made.mean;
      if (std::isnan(value)) continue;
      made.counts[steps_[place].instant] += 1;
      made.sums[steps_[place].instant] += value;
      made.squares += value * value;
    }
    return made;
  }

  /// Its loss is relative to having no baseline.
  Fit search(const Series& of) const {
    if (!(of.squares > 0) || instants_.size() < 2) return {};
    Fit best = fitted(of, 0, {}, 0);
    const double plain = best.loss;
    for (double before = kInfinity; best.loss < before;) {
      before = best.loss;
      const std::size_t room = static_cast<std::size_t>(of.size) / kRowsPerTerm;
      const std::size_t most = std::min({kMostPieces, instants_.size() - 1, room});
      for (std::size_t pieces = 0; pieces < 2 * most; pieces += std::max<std::size_t>(1, pieces)) {
        if (std::min(pieces, most) + 1 == best.baseline.levels.size()) continue;
        keep_better(best, fitted(of, std::min(pieces, most), best.baseline.frequencies,
                                 best.estimated_frequencies));
      }
      const double with_trend = best.loss;
      while (best.baseline.frequencies.size() < std::min(kMostWaves, room) && add_wave(of, best)) {
      }
      if (best.loss == with_trend) break;  // new waves may call for another trend
    }
    if (best.loss == plain) return {};
    for (double& level : best.baseline.levels) level += of.mean;
    for (double& value : best.values) value += of.mean;
    best.loss -= plain;
    return best;
  }

  static void keep_better(Fit& best, Fit other) {
    if (other.loss < best.loss) best = std::move(other);
  }

  /// Tries the highest peak of the periodogram, and the highest above a smooth background.
  bool add_wave(const Series& of, Fit& best) const {
    if (!periodogram_) return false;
    std::vector<double> left(static_cast<std::size_t>(span()));
    for (std::size_t instant = 0; instant < instants_.size(); ++instant) {
      left[static_cast<std::size_t>(instants_[instant] - instants_.front())] =
          of.sums[instant] - of.counts[instant] * best.values[instant];
    }
    const std::vector<double> power = (*periodogram_)(left);
    const Fit without = best;
    const auto offer = [&](double frequency, int estimated) {
      std::vector<double> frequencies = without.baseline.frequencies;
      frequencies.push_back(frequency);
      Fit with = fitted(of, without.baseline.levels.size() - 1, std::move(frequencies),
                        without.estimated_frequencies + estimated);
      const bool is_slow = frequency * span() < kSureCycles;
      if (is_slow && 1 - with.memory < kLeastForgetting * frequency) return kInfinity;
      const double loss = with.loss;
      keep_better(best, std::move(with));
      return loss;
    };
    std::size_t tried = 0;
    for (const double memory : {0.0, without.memory}) {
      const std::size_t peak = highest_peak(power, memory);
      if (std::exchange(tried, peak) == peak) continue;
      // Most series have no season, and the grid's frequency is near enough to show that.
      if (offer(periodogram_->frequency(peak), 1) > without.loss + 2 * kForShape) continue;
      std::vector<double> frequencies = without.baseline.frequencies;
      frequencies.push_back(periodogram_->frequency(peak));
      const double frequency =
          refined(of, without.baseline.levels.size() - 1, std::move(frequencies));
      offer(frequency, 1);
      for (const double round : round_frequencies(frequency, without.baseline.frequencies))
        offer(round, 0);
    }
    return best.loss < without.loss;
  }

  std::size_t highest_peak(const std::vector<double>& power, double memory) const {
    const auto height = [&](std::size_t k) {
      return power[k] * (1 + memory * memory - 2 * memory * periodogram_->cosine(k));
    };
    std::size_t peak = power.size() - 1;
    for (std::size_t k = peak; periodogram_->frequency(k) * span() >= kFewestCycles; --k) {
      if (height(k) > height(peak)) peak = k;
    }
    return peak;
  }

  /// The last wave's frequency of least squares, by parabolas through ever closer points.
  double refined(const Series& of, std::size_t pieces, std::vector<double> frequencies) const {
    const auto squares = [&](double frequency) {
      frequencies.back() = frequency;
      return fitted(of, pieces, frequencies, 0).squares;
    };
    double frequency = frequencies.back();
    for (const double cycles : {0.25, 0.05, 0.005}) {
      const double apart = cycles / span();
      const double below = squares(frequency - apart);
      const double above = squares(frequency + apart);
      const double bend = below + above - 2 * squares(frequency);
      if (bend > 0) frequency += apart * std::clamp((below - above) / (2 * bend), -2.0, 2.0);
    }
    return std::min(frequency, 0.5);
  }

  /// Those nearby that need no estimate: the first harmonic of a whole period, and of a known wave.
  std::vector<double> round_frequencies(double frequency, const std::vector<double>& known) const {
    std::vector<double> found;
    for (int harmonic = 1; harmonic <= kMostHarmonic && found.empty(); ++harmonic) {
      const double period = std::round(harmonic / frequency);
      if (are_near(frequency, harmonic / period)) found.push_back(harmonic / period);
    }
    for (const double base : known) {
      const double multiple = base * std::round(frequency / base);
      if (are_near(frequency, multiple) && multiple != base && found.size() < 2)
        found.push_back(multiple);
    }
    return found;
  }

  Fit fitted(const Series& of, std::size_t pieces, std::vector<double> frequencies,
             int estimated_frequencies) const {
    Fit fit{{instants_.front(), instants_.back(), std::vector<double>(pieces + 1),
             std::move(frequencies)},
            {},
            estimated_frequencies};
    solve(of, fit.baseline);
    for (const double instant : instants_) fit.values.push_back(fit.baseline.at(instant));
    const std::size_t waves = fit.baseline.frequencies.size();
    const double parameters = static_cast<double>(pieces + 2 * waves) + estimated_frequencies;
    fit.misfit = misfit(of, fit, order_);
    fit.loss = fit.misfit + parameters * (std::log(of.size) / 2 + kPerParameter) +
               (pieces > 0 ? kForTrend : 0) + (pieces > 1 ? kForShape : 0) +
               (waves > 0 ? kForShape : 0);
    return fit;
  }

  /// Sets the levels and amplitudes by least squares. An instant has only two levels in it.
  void solve(const Series& of, Baseline& baseline) const {
    constexpr double kRidge = 1e-12;  // for a level without rows, and the sine of half a cycle
    const std::size_t levels = baseline.levels.size();
    const std::size_t size = levels + 2 * baseline.frequencies.size();
    std::vector<double> moments(triangle(size + 1));
    std::vector<std::pair<std::size_t, double>> terms;
    for (std::size_t instant = 0; instant < instants_.size(); ++instant) {
      const double time = instants_[instant];
      terms.assign(1, {0, 1.0});
      if (levels > 1) {
        const auto [piece, along] = baseline.piece(time);
        terms = {{piece, 1 - along}, {piece + 1, along}};
      }
      for (std::size_t wave = 0; wave < baseline.frequencies.size(); ++wave) {
        const double angle = baseline.angle(wave, time);
        terms.emplace_back(levels + 2 * wave, std::cos(angle));
        terms.emplace_back(levels + 2 * wave + 1, std::sin(angle));
      }
      for (const auto& [row, value] : terms) {
        moments[triangle(size) + row] += value * of.sums[instant];
        for (const auto& [column, other] : terms) {
          if (column <= row) moments[triangle(row) + column] += of.counts[instant] * value * other;
        }
      }
    }
    for (std::size_t row = 0; row < size; ++row) moments[triangle(row) + row] += kRidge * of.size;
    factorise(moments.data(), size + 1);
    double* coefficient = &moments[triangle(size)];
    back_substitute(moments.data(), size, coefficient);
    for (double& level : baseline.levels) level = *coefficient++;
    for (std::size_t wave = 0; wave < baseline.frequencies.size(); ++wave) {
      baseline.cosines.push_back(*coefficient++);
      baseline.sines.push_back(*coefficient++);
    }
  }

  /// The negative log-likelihood of what the baseline leaves, under an autoregression that is
  /// fitted by Burg's method. No lag crosses a gap. Sets the fit's `memory`.
  double misfit(const Series& of, Fit& fit, std::size_t orders) const {
    constexpr double kRounding = 1e-14;  // of the variance
    std::vector<double> forward = of.values;
    double variance = 0;
    for (std::size_t place = 0; place < steps_.size(); ++place) {
      const double left = forward[place] -= fit.values[steps_[place].instant];
      variance += std::isnan(left) ? 0 : left * left;
    }
    fit.squares = std::max(variance, kRounding * of.squares);
    std::vector<double> backward = forward;
    double pairs = of.size;
    for (std::size_t order = 0; order < orders; ++order) {
      double products = 0;
      double squares = 0;
      double count = 0;
      for (std::size_t place = steps_.size(); place-- > 0;) {
        backward[place] = steps_[place].follows ? backward[place - 1] : std::nan("");
        const double product = forward[place] * backward[place];
        if (std::isnan(product)) continue;
        products += product;
        squares += forward[place] * forward[place] + backward[place] * backward[place];
        ++count;
      }
      if (3 * count < of.size || !(squares > 0)) break;
      const double reflection = 2 * products / squares;
      for (std::size_t place = 0; place < steps_.size(); ++place) {
        backward[place] -=
            reflection *
            std::exchange(forward[place], forward[place] - reflection * backward[place]);
      }
      if (order == 0) fit.memory = reflection;
      variance = squares / 2 * (1 - reflection * reflection);
      pairs = count;
    }
    return pairs / 2 * std::log(std::max(variance / of.squares, kRounding));
  }

  std::size_t order_;
  std::vector<double> instants_;     ///< The distinct times.
  std::vector<Step> steps_;          ///< The rows, in the timeline's order.
  std::vector<std::size_t> starts_;  ///< Each group's first step, and then the end.
  std::optional<Periodogram> periodogram_;
};

}  // namespace bnfastcore::detail
