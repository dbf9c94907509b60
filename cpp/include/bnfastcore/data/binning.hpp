// Where the edges of a column's bins go. Bin k is (edges[k - 1], edges[k]].
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "bnfastcore/data/levels.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

enum class Binning : std::uint8_t { kQuantile, kUniform };

/// For each edge, the number of levels up to it. `below[k]` is the weight of the first k levels.
inline std::set<std::size_t> quantile_cuts(const std::vector<double>& below, int bins) {
  const std::size_t levels = below.size() - 1;
  const auto reaching = [&](double weight) -> std::size_t {
    return std::lower_bound(below.begin(), below.end(), weight) - below.begin();
  };
  std::set<std::size_t> cuts;
  for (int bin = 1; bin < bins; ++bin) {
    const double share = static_cast<double>(bin) / bins;
    cuts.insert(std::clamp<std::size_t>(reaching(below.back() * share), 1, levels - 1));
  }
  // Ties make quantiles coincide. The fullest bins of several levels are halved to make up for it.
  std::set<std::tuple<double, std::size_t, std::size_t>> fullest_first;
  const auto offer = [&](std::size_t start, std::size_t end) {
    if (end - start > 1) fullest_first.emplace(below[start] - below[end], start, end);
    return end;
  };
  std::size_t last = 0;
  for (const std::size_t cut : cuts) last = offer(last, cut);
  offer(last, levels);
  while (!fullest_first.empty() && static_cast<int>(cuts.size()) < bins - 1) {
    const auto [weight, start, end] = fullest_first.extract(fullest_first.begin()).value();
    const double middle = (below[start] + below[end]) / 2;
    std::size_t cut = std::clamp(reaching(middle), start + 1, end - 1);
    if (cut > start + 1 && middle - below[cut - 1] <= below[cut] - middle) --cut;
    cuts.insert(cut);
    offer(offer(start, cut), end);
  }
  return cuts;
}

/// The least number with so many decimals that is not below the value.
inline double rounded_up(double value, int decimals) {
  constexpr double kMostUnits = 1e15;  // past this, a double has no digits to drop
  const double units = std::nearbyint(value * std::pow(10.0, decimals));
  if (!(std::abs(units) < kMostUnits)) return value;
  const auto decimal = [&](long long whole) {
    return std::strtod((std::to_string(whole) + "e" + std::to_string(-decimals)).c_str(), nullptr);
  };
  const double nearest = decimal(std::llround(units));
  return nearest >= value ? nearest : std::max(value, decimal(std::llround(units) + 1));
}

/// The inner edges of at most so many bins; none for a constant. They are rounded up for their
/// labels, by under a hundredth of the narrowest bin.
inline std::vector<double> bin_edges(const Levels& levels, int bins, Binning binning) {
  if (bins < 2 || bins > kMaxStates) fail("bins must be from 2 to ", kMaxStates, ", not ", bins);
  if (levels.all().size() < 2) return {};
  std::vector<double> below{0};
  for (const Levels::Level& level : levels.all()) below.push_back(below.back() + level.count);
  std::set<double> edges;
  if (binning == Binning::kQuantile) {
    for (const std::size_t cut : quantile_cuts(below, bins))
      edges.insert(levels.all()[cut - 1].value);
  } else {
    for (int bin = 1; bin < bins; ++bin) {
      const double share = static_cast<double>(bin) / bins;
      edges.insert(levels.lowest() * (1 - share) + levels.highest() * share);
    }
  }
  std::set<double> ends = edges;
  ends.insert({levels.lowest(), levels.highest()});
  double narrowest = 1e300;
  for (auto end = std::next(ends.begin()); end != ends.end(); ++end)
    narrowest = std::min(narrowest, *end - *std::prev(end));
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(narrowest)));
  std::set<double> rounded;
  for (const double edge : edges) {
    // An edge stays as it is if rounding would take it past a value that many rows have.
    const double moved = rounded_up(edge, decimals);
    const double passed = below[levels.up_to(moved)] - below[levels.up_to(edge)];
    rounded.insert(passed > below.back() / bins / 4 ? edge : moved);
  }
  return {rounded.begin(), rounded.end()};
}

}  // namespace bnfastcore::detail
