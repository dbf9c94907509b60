// A table's rows in the order of their groups and times.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"

namespace bnfastcore {

/// In whole steps.
using Time = std::int64_t;

namespace detail {

/// Doubles hold such times exactly, and no difference of two overflows.
inline constexpr Time kMaxTime = 1'000'000'000'000;

inline void check_time(Time time) {
  if (time < -kMaxTime || time > kMaxTime) fail("a time must be within ", kMaxTime, " steps of 0");
}

struct Timeline {
  /// Without times, each group's rows follow each other from time 0.
  Timeline(const Dataset& data, std::vector<Time> given)
      : times(std::move(given)), depths(data.rows()) {
    const bool is_timed = !times.empty();
    if (is_timed && times.size() != data.rows())
      fail("there are ", times.size(), " times for ", data.rows(), " rows");
    for (const Time time : times) check_time(time);
    times.resize(data.rows());
    sequences =
        members_of(data.groups().empty() ? std::vector<std::uint32_t>(data.rows()) : data.groups());
    for (std::vector<std::uint32_t>& rows : sequences) {
      std::sort(rows.begin(), rows.end(), [&](std::uint32_t a, std::uint32_t b) {
        return std::pair(times[a], a) < std::pair(times[b], b);
      });
      for (std::size_t place = 1; place < rows.size(); ++place) {
        const std::uint32_t row = rows[place];
        const std::uint32_t before = rows[place - 1];
        if (!is_timed) times[row] = times[before] + 1;
        if (times[row] == times[before]) {
          fail("rows ", before + 1, " and ", row + 1, " have the same time",
               data.groups().empty() ? "; if they are of different series, name the column that "
                                       "tells those apart in groups="
                                     : " and the same group");
        }
        if (times[row] == times[before] + 1) depths[row] = depths[before] + 1;
      }
    }
  }

  std::vector<Time> times;  ///< By row.
  /// By row, how many of the steps before it have rows, without a gap.
  std::vector<std::uint32_t> depths;
  std::vector<std::vector<std::uint32_t>> sequences;  ///< Each group's rows, earliest first.
};

}  // namespace detail
}  // namespace bnfastcore
