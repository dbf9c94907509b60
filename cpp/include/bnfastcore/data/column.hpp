// One variable's codes: a byte a row, or two where there are more than 255 states. A continuous
// variable has values as well, and its codes are their bins.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/scale.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

inline void check_states(int states) {
  if (states < 1 || states > kMaxStates)
    fail("a variable must have from 1 to ", kMaxStates, " states, not ", states);
}

class Column {
 public:
  /// Takes each row's code from `code_at(row)`. The code `states` marks a missing value.
  template <class CodeAt>
  Column(std::size_t rows, int states, const CodeAt& code_at) : rows_(rows), states_(states) {
    check_states(states);
    if (states <= UINT8_MAX) {
      fill(narrow_, code_at);
    } else {
      fill(wide_, code_at);
    }
  }

  /// From values in the variable's own units. NaN marks a missing value.
  Column(std::vector<double> measured, std::shared_ptr<const Scale> scale)
      : Column(measured.size(), scale->bins(), [&](std::size_t row) {
          check_magnitude(measured[row]);
          return std::isnan(measured[row]) ? scale->bins() : scale->bin(measured[row]);
        }) {
    scale_ = std::move(scale);
    measured_ = std::move(measured);
    if (scale_->knots.empty()) return;
    modelled_.reserve(rows_);
    for (const double value : measured_) modelled_.push_back(scale_->to_modelled(value));
  }

  std::size_t rows() const { return rows_; }
  int states() const { return states_; }
  std::size_t missing() const { return missing_; }
  int operator[](std::size_t row) const { return wide_.empty() ? narrow_[row] : wide_[row]; }

  /// Null where the codes take two bytes.
  const std::uint8_t* bytes() const { return wide_.empty() ? narrow_.data() : nullptr; }

  /// Of an ordinal variable: the number that each state stands for. Otherwise there are none.
  const std::vector<double>& levels() const { return levels_; }
  Column with_levels(std::vector<double> levels) && {
    bool fits = levels.empty() || (!continuous() && static_cast<int>(levels.size()) == states_);
    for (std::size_t state = 0; fits && state < levels.size(); ++state)
      fits = std::abs(levels[state]) <= kMaxMagnitude &&
             (state == 0 || levels[state - 1] < levels[state]);
    if (!fits) fail("an ordinal variable needs a finite level for each state, ascending");
    levels_ = std::move(levels);
    return std::move(*this);
  }

  bool continuous() const { return scale_ != nullptr; }
  /// Null for a discrete column, for which the next four have no meaning.
  const std::shared_ptr<const Scale>& scale() const { return scale_; }
  /// In the variable's own units.
  const std::vector<double>& measured() const { return measured_; }
  /// On the scale that is modelled as Gaussian. They are not centred.
  const double* values() const { return modelled_.empty() ? measured_.data() : modelled_.data(); }
  const std::vector<double>& edges() const { return scale_->edges; }
  double least_variance() const { return scale_->least_variance; }

  /// The rows named, in that order.
  Column take(const std::vector<std::uint32_t>& rows) const {
    if (!continuous()) {
      return Column(rows.size(), states_, [&](std::size_t row) { return (*this)[rows[row]]; })
          .with_levels(levels_);
    }
    std::vector<double> taken;
    taken.reserve(rows.size());
    for (const std::uint32_t row : rows) taken.push_back(measured_[row]);
    return {std::move(taken), scale_};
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
  std::shared_ptr<const Scale> scale_;
  std::vector<double> measured_, modelled_, levels_;
};

inline std::shared_ptr<const Scale> checked_scale(Scale scale) {
  check_scale(scale);
  return std::make_shared<const Scale>(std::move(scale));
}

}  // namespace bnfastcore::detail
