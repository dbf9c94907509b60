// The part of a series that time alone tells: its trend and its seasons.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {

/// A number is modelled as its distance from its baseline. A discrete variable's baseline is the
/// share of one of its states, and the bin of that is a further parent that it may take.
struct Baseline {
  /// The trend is a broken line with these values at equally spaced times from `first` to `last`,
  /// which goes straight on beyond them. With one level it is flat; with none there is no baseline.
  double first = 0, last = 0;
  std::vector<double> levels{};
  /// The seasons are waves of so many cycles a step, with these two amplitudes.
  std::vector<double> frequencies{}, cosines{}, sines{};
  /// Between the bins of a discrete variable's baseline.
  std::vector<double> edges{};
  /// Whether a number's baseline is higher for each group by that group's mean distance from it.
  bool by_group = false;

  explicit operator bool() const { return !levels.empty(); }

  bool keeps_time() const { return levels.size() > 1 || !frequencies.empty(); }

  /// The piece of the trend that has this time, and how far along it that is.
  std::pair<std::size_t, double> piece(double time) const {
    const auto pieces = static_cast<double>(levels.size() - 1);
    const double place = (time - first) / (last - first) * pieces;
    const double number = std::clamp(std::floor(place), 0.0, pieces - 1);
    return {static_cast<std::size_t>(number), place - number};
  }

  double angle(std::size_t wave, double time) const {
    const double cycles = frequencies[wave] * (time - first);
    return detail::kTwoPi * (cycles - std::round(cycles));
  }

  double at(double time) const {
    double value = levels.empty() ? 0 : levels.front();
    if (levels.size() > 1) {
      const auto [number, along] = piece(time);
      value = levels[number] + along * (levels[number + 1] - levels[number]);
    }
    for (std::size_t wave = 0; wave < frequencies.size(); ++wave) {
      const double turned = angle(wave, time);
      value += cosines[wave] * std::cos(turned) + sines[wave] * std::sin(turned);
    }
    return value;
  }

  int bins() const { return static_cast<int>(edges.size()) + 1; }
  int bin(double time) const {
    return static_cast<int>(std::lower_bound(edges.begin(), edges.end(), at(time)) - edges.begin());
  }
};

namespace detail {

inline void check_baseline(const Baseline& baseline) {
  const auto are_finite = [](const std::vector<double>& numbers) {
    return all_of(numbers, [](double number) { return std::abs(number) <= 1e100; });
  };
  const std::size_t waves = baseline.frequencies.size();
  if (!are_finite({baseline.first, baseline.last}) || !are_finite(baseline.levels) ||
      !are_finite(baseline.frequencies) || !are_finite(baseline.cosines) ||
      !are_finite(baseline.sines) || !are_finite(baseline.edges))
    fail("a baseline's numbers must be finite");
  if (baseline.cosines.size() != waves || baseline.sines.size() != waves)
    fail("a baseline needs a cosine and a sine for each frequency");
  if (baseline.levels.size() > 1 && !(baseline.first + 1 <= baseline.last))
    fail("a trend must end after it starts");
  if (!std::is_sorted(baseline.edges.begin(), baseline.edges.end()))
    fail("the edges of a baseline's bins must be ascending");
}

}  // namespace detail
}  // namespace bnfastcore
