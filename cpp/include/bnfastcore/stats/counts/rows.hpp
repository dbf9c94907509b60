// A stretch of the rows of a table: all of them, or a tile.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace bnfastcore::detail {

/// The first `plain` rows count once, and the rest are *heavy*. Rows are numbered from `first`.
struct Rows {
  std::size_t size = 0;
  std::size_t plain = 0;
  const std::uint32_t* counts = nullptr;  ///< Read for heavy rows alone.
  std::size_t first = 0;                  ///< In the table.

  std::size_t heavy() const { return size - plain; }

  /// At most `length` of these rows.
  Rows tile(std::size_t from, std::size_t length) const {
    const std::size_t end = std::min(size, from + length);
    return {end - from, std::clamp(plain, from, end) - from, end > plain ? counts + from : nullptr,
            first + from};
  }
};

}  // namespace bnfastcore::detail
