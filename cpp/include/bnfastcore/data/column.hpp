// One variable's codes: a byte a row, or two where there are more than 255 states.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

class Column {
 public:
  /// Takes each row's code from `code_at(row)`. The code `states` marks a missing value.
  template <class CodeAt>
  Column(std::size_t rows, int states, const CodeAt& code_at) : rows_(rows), states_(states) {
    if (states < 1 || states > kMaxStates) {
      fail("a variable must have from 1 to ", kMaxStates, " states, not ", states);
    }
    if (states <= UINT8_MAX) {
      fill(narrow_, code_at);
    } else {
      fill(wide_, code_at);
    }
  }

  std::size_t rows() const { return rows_; }
  int states() const { return states_; }
  std::size_t missing() const { return missing_; }
  int operator[](std::size_t row) const { return wide_.empty() ? narrow_[row] : wide_[row]; }

  /// Null where the codes take two bytes.
  const std::uint8_t* bytes() const { return wide_.empty() ? narrow_.data() : nullptr; }

  /// The rows named, in that order.
  Column take(const std::vector<std::uint32_t>& rows) const {
    return {rows.size(), states_, [&](std::size_t row) { return (*this)[rows[row]]; }};
  }

 private:
  template <class Code, class CodeAt>
  void fill(std::vector<Code>& codes, const CodeAt& code_at) {
    codes.resize(rows_);
    Code* const out = codes.data();
    const std::size_t rows = rows_;
    unsigned largest = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto code = static_cast<unsigned>(code_at(row));
      largest = std::max(largest, code);
      out[row] = static_cast<Code>(code);
    }
    if (largest > static_cast<unsigned>(states_)) {
      fail("code ", static_cast<int>(largest), " is not one of the ", states_, " states");
    }
    if (largest == static_cast<unsigned>(states_)) {
      missing_ = std::count(codes.begin(), codes.end(), static_cast<Code>(states_));
    }
  }

  std::size_t rows_;
  int states_;
  std::size_t missing_ = 0;
  std::vector<std::uint8_t> narrow_;
  std::vector<std::uint16_t> wide_;
};

}  // namespace bnfastcore::detail
