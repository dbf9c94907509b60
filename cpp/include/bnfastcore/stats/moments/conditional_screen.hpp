// Estimates what each further parent would add to the likelihood of a continuous child, in a table
// that has discrete variables too. The sums are in single precision.
//
// Rows are grouped by the configuration of the discrete parents. Within each, the constant, the
// continuous parents and the child's residual are made orthonormal. A continuous candidate then
// needs only its products with those; a discrete one, the sums of their products over each of its
// states.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/counts/row_keys.hpp"
#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/stats/moments/panels.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread.
class ConditionalScreen {
 public:
  /// `members` are the continuous parents and then the child, as `columns` numbers them.
  void prepare(const Panels& columns, Span<int> discrete, Span<int> members) {
    const Dataset& data = columns.data();
    group_rows(data, discrete);
    const std::size_t rows = rows_.size();
    basis_.resize((members.size() + 1) * rows);
    for (std::size_t place = 0; place < rows; ++place)
      basis_[place] = std::sqrt(weight_of(data, rows_[place]));
    roots_.assign(basis_.data(), basis_.data() + rows);
    width_ = 1;
    for (const int member : members) {
      double* const vector = &basis_[width_++ * rows];
      for (std::size_t place = 0; place < rows; ++place)
        vector[place] = basis_[place] * columns.standard(member, rows_[place]);
    }
    products_.clear();
    vectorised([&] {
      for (Group& group : groups_) orthonormalise(group);
    });
    const std::size_t stride = round_up(width_, kSumsAtOnce);
    weighted_.assign(stride * rows, 0);
    weights_.resize(rows);
    for (std::size_t place = 0; place < rows; ++place) {
      for (std::size_t k = 0; k < width_; ++k)
        weighted_[place * stride + k] =
            static_cast<float>(roots_[place] * basis_[k * rows + place]);
      weights_[place] = static_cast<float>(roots_[place] * roots_[place]);
    }
  }

  /// The gains in log-likelihood from each column of a panel.
  std::array<double, Panels::kWidth> continuous_gains(const float* panel) const {
    std::array<double, Panels::kWidth> gains{};
    for (const Group& group : groups_) {
      if (group.count <= static_cast<double>(width_)) continue;
      EightFloats left{};
      EightFloats with_residual{};
      vectorised([&] {
        std::array<EightFloats, kMaxParents + 2 + kSumsAtOnce> sums;
        for (std::size_t k = 0; k < width_; k += kSumsAtOnce)
          sum_products(panel, group, k, &sums[k]);
        EightFloats squares;
        sum_squares(panel, group, squares);
        left = squares * (1 + kRounding);
        for (std::size_t k = 0; k + 1 < width_; ++k) left -= sums[k] * sums[k];
        with_residual = sums[width_ - 1];
      });
      for (std::size_t lane = 0; lane < gains.size(); ++lane) {
        if (left[lane] > 0)
          gains[lane] +=
              gain(group.count, 1 - with_residual[lane] * with_residual[lane] / left[lane]);
      }
    }
    return gains;
  }

  /// The gains in log-likelihood from the columns of a bundle.
  const std::vector<double>& discrete_gains(const Dataset& data, const Bundle& bundle) {
    if (products_.empty()) multiply_basis();
    gains_.assign(bundle.variables.size(), 0);
    for (const Group& group : groups_) {
      vectorised([&] { sum_by_code(bundle, group); });
      std::size_t range = bundle.range;
      // The highest digit is summed out of the codes as its column is dealt with.
      for (std::size_t digit = gains_.size(); digit-- > 0;) {
        const std::size_t states = data.states(bundle.variables[digit]);
        range /= states;
        vectorised([&] { sum_by_state(states, range); });
        for (std::size_t state = 0; state < states; ++state) {
          gains_[digit] += state_gain(group, &by_state_[state * product_stride()]);
        }
      }
    }
    return gains_;
  }

  /// The work of `prepare`, of `continuous_gains` and of `discrete_gains`.
  Work preparing_work() const { return rows_.size() * (2 + width_ * (1 + width_) / 2); }
  Work continuous_work() const {
    return rows_.size() * (3 + round_up(width_, kSumsAtOnce)) / 8 + 80 * groups_.size();
  }
  Work discrete_work(const Bundle& bundle) const {
    const std::size_t per_group = 2 * bundle.range + 80 * bundle.variables.size();
    return (rows_.size() / 2 + groups_.size() * per_group) * product_stride() / Panels::kWidth;
  }

 private:
  /// The share of a sum of squares that single precision may have lost.
  static constexpr float kRounding = 1e-5F;

  /// Sums that one reading of a panel makes, each in a register.
  static constexpr std::size_t kSumsAtOnce = 4;

  /// The rows of one configuration.
  struct Group {
    std::size_t begin;
    std::size_t end;
    double count = 0;
  };

  /// From leaving this share of the residual's squares.
  static double gain(double count, double share) {
    return -count / 2 * std::log(std::max<double>(share, kRounding));
  }

  void group_rows(const Dataset& data, Span<int> discrete) {
    keys_.reset(data.rows());
    for (const int parent : discrete) keys_.append(column_of(data, parent), active_kernel());
    std::vector<std::uint32_t> next;
    keys_.histogram({data.rows(), data.rows()}, next);
    groups_.clear();
    std::uint32_t end = 0;
    for (std::uint32_t& size : next) {
      if (size > 0) groups_.push_back({end, end + size});
      end += std::exchange(size, end);
    }
    rows_.resize(data.rows());
    for (std::uint32_t row = 0; row < data.rows(); ++row) rows_[next[keys_.data()[row]]++] = row;
  }

  static double dot_product(const double* a, const double* b, std::size_t length) {
    FourDoubles sums[2] = {};
    std::size_t place = 0;
    for (; place + 8 <= length; place += 8) {
#pragma GCC unroll 2
      for (int part = 0; part < 2; ++part) {
        FourDoubles left;
        FourDoubles right;
        load(left, a + place + 4 * part);
        load(right, b + place + 4 * part);
        sums[part] += left * right;
      }
    }
    sums[0] += sums[1];
    return std::inner_product(a + place, a + length, b + place,
                              sums[0][0] + sums[0][1] + sums[0][2] + sums[0][3]);
  }

  /// Gram and Schmidt's method. A vector that is collinear with those before it becomes 0.
  void orthonormalise(Group& group) {
    const std::size_t length = group.end - group.begin;
    const auto vector = [&](std::size_t k) { return &basis_[k * rows_.size() + group.begin]; };
    const auto dot = [&](const double* a, const double* b) { return dot_product(a, b, length); };
    for (std::size_t k = 0; k < width_; ++k) {
      double* const own = vector(k);
      const double before = dot(own, own);
      if (k == 0) group.count = before;
      for (std::size_t j = 0; j < k; ++j) {
        const double* const earlier = vector(j);
        const double overlap = dot(own, earlier);
        for (std::size_t place = 0; place < length; ++place) own[place] -= overlap * earlier[place];
      }
      const double left = dot(own, own);
      const double scale = left > kCollinear * before ? 1 / std::sqrt(left) : 0;
      for (std::size_t place = 0; place < length; ++place) own[place] *= scale;
    }
  }

  /// Over a group, the panel's products with the vectors from k on. Even and odd rows add to
  /// separate sums, so that neither waits for the other.
  void sum_products(const float* panel, const Group& group, std::size_t k, EightFloats* out) const {
    const std::size_t stride = round_up(width_, kSumsAtOnce);
    EightFloats sums[2][kSumsAtOnce] = {};
    in_turns<2>(panel, group, [&](int turn, std::size_t place, const EightFloats& values) {
      const float* const weighted = &weighted_[place * stride + k];
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kSumsAtOnce; ++j) sums[turn][j] += weighted[j] * values;
    });
#pragma GCC unroll 4
    for (std::size_t j = 0; j < kSumsAtOnce; ++j) out[j] = sums[0][j] + sums[1][j];
  }

  void sum_squares(const float* panel, const Group& group, EightFloats& out) const {
    EightFloats sums[4] = {};
    in_turns<4>(panel, group, [&](int turn, std::size_t place, const EightFloats& values) {
      sums[turn] += weights_[place] * values * values;
    });
    out = sums[0] + sums[1] + sums[2] + sums[3];
  }

  /// Calls `add(turn, place, the panel's row)` for each row of the group.
  template <int Turns, class Add>
  void in_turns(const float* panel, const Group& group, const Add& add) const {
    const auto visit = [&](int turn, std::size_t place) {
      EightFloats values;
      load(values, panel + rows_[place] * Panels::kWidth);
      add(turn, place, values);
    };
    std::size_t place = group.begin;
    for (; place + Turns <= group.end; place += Turns) {
#pragma GCC unroll 4
      for (int turn = 0; turn < Turns; ++turn) visit(turn, place + turn);
    }
    for (; place < group.end; ++place) visit(0, place);
  }

  static void add_to(float* sums, const float* more, std::size_t count) {
    for (std::size_t first = 0; first < count; first += Panels::kWidth) {
      EightFloats left;
      EightFloats right;
      load(left, sums + first);
      load(right, more + first);
      store(sums + first, left + right);
    }
  }

  void sum_by_code(const Bundle& bundle, const Group& group) {
    const std::size_t stride = product_stride();
    by_code_.assign(bundle.range * stride, 0);
    const std::uint16_t* const codes = bundle.codes.data();
    const std::uint32_t* const rows = rows_.data();
    const std::size_t end = group.end;
    for (std::size_t first = 0; first < stride; first += Panels::kWidth) {
      float* const sums = by_code_.data() + first;
      const float* const products = products_.data() + first;
      for (std::size_t place = group.begin; place < end; ++place) {
        add_to(sums + codes[rows[place]] * stride, products + place * stride, Panels::kWidth);
      }
    }
  }

  /// Sums `by_code_` for each state of its highest digit, and leaves there the `range` lower codes.
  void sum_by_state(std::size_t states, std::size_t range) {
    const std::size_t stride = product_stride();
    by_state_.assign(states * stride, 0);
    for (std::size_t state = 0; state < states; ++state) {
      const float* const own = &by_code_[state * range * stride];
      for (std::size_t code = 0; code < range; ++code)
        add_to(&by_state_[state * stride], own + code * stride, stride);
      if (state > 0) add_to(by_code_.data(), own, range * stride);
    }
  }

  std::size_t product_stride() const { return round_up(triangle(width_), Panels::kWidth); }

  void multiply_basis() {
    const std::size_t rows = rows_.size();
    products_.assign(rows * product_stride(), 0);
    for (std::size_t place = 0; place < rows; ++place) {
      float* out = &products_[place * product_stride()];
      for (std::size_t k = 0; k < width_; ++k) {
        for (std::size_t j = 0; j <= k; ++j)
          *out++ = static_cast<float>(basis_[k * rows + place] * basis_[j * rows + place]);
      }
    }
  }

  /// From giving the rows of one state their own regression.
  double state_gain(const Group& group, const float* sums) {
    moments_.assign(sums, sums + triangle(width_));
    const double share = moments_.front();  // of the group's observations
    const double count = share * group.count;
    const double squares = moments_.back();
    if (count < static_cast<double>(width_) - 0.5 || squares == 0) return 0;
    return gain(count, factorise(moments_.data(), width_) / share) +
           (group.count * squares - count) / 2;
  }

  RowKeys keys_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> rows_;  ///< Group by group. The arrays below are in this order.
  std::size_t width_ = 0;            ///< The constant, the continuous parents and the residual.
  std::vector<double> roots_;        ///< Of the row counts.
  std::vector<double> basis_;        ///< [vector][row]
  std::vector<float> weights_;
  std::vector<float> weighted_;    ///< [row]: each vector times the root.
  AlignedVector<float> products_;  ///< [row]: the triangle of the vectors' products.
  AlignedVector<float> by_code_, by_state_;
  std::vector<double> moments_, gains_;
};

}  // namespace bnfastcore::detail
