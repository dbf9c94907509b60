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
#include "bnfastcore/stats/moments/correlations.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The standardised continuous columns, in panels of eight laid out as [row][column].
class Panels {
 public:
  static constexpr std::size_t kWidth = 8;

  Panels() = default;
  Panels(const Correlations& columns, std::size_t rows)
      : rows_(rows), values_(round_up(columns.size(), kWidth) * rows) {
    for (int column = 0; column < columns.size(); ++column) {
      float* const out = &values_[column / kWidth * kWidth * rows + column % kWidth];
      for (std::size_t row = 0; row < rows; ++row)
        out[row * kWidth] = static_cast<float>(columns.standard(column, row));
    }
  }

  const float* panel(std::size_t number) const { return &values_[number * kWidth * rows_]; }

 private:
  std::size_t rows_ = 0;
  AlignedVector<float> values_;
};

/// Belongs to one thread.
class ConditionalScreen {
 public:
  /// `members` are the continuous parents and then the child, as `columns` numbers them.
  void prepare(const Dataset& data, const Correlations& columns, Span<int> discrete,
               Span<int> members) {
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
    for (Group& group : groups_) orthonormalise(group);
    weighted_.resize((width_ + 1) * rows);
    for (std::size_t place = 0; place < rows; ++place) {
      float* const out = &weighted_[place * (width_ + 1)];
      for (std::size_t k = 0; k < width_; ++k)
        out[k] = static_cast<float>(roots_[place] * basis_[k * rows + place]);
      out[width_] = static_cast<float>(roots_[place] * roots_[place]);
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
        EightFloats squares;
        sum_products<true>(panel, group, width_, squares);
        left = squares;
        for (std::size_t k = 0; k < width_; ++k) {
          sum_products<false>(panel, group, k, with_residual);
          if (k + 1 < width_) left -= with_residual * with_residual;
        }
        left += squares * kRounding;
      });
      for (std::size_t lane = 0; lane < gains.size(); ++lane) {
        if (left[lane] > 0)
          gains[lane] +=
              gain(group.count, 1 - with_residual[lane] * with_residual[lane] / left[lane]);
      }
    }
    return gains;
  }

  /// The gain in log-likelihood from a discrete column.
  double discrete_gain(const Column& column) {
    if (products_.empty()) multiply_basis();
    const std::size_t stride = product_stride();
    const std::size_t states = column.states();
    double total = 0;
    for (const Group& group : groups_) {
      // Even and odd rows add to separate sums, so that neither waits for the other.
      sums_.assign(2 * states * stride, 0);
      vectorised([&] {
        const std::uint8_t* const codes = column.bytes();
        float* const sums = sums_.data();
        const float* const products = products_.data();
        const std::uint32_t* const rows = rows_.data();
        const std::size_t end = group.end;
        for (std::size_t first = 0; first < stride; first += Panels::kWidth) {
          for (std::size_t place = group.begin; place < end; ++place) {
            const std::size_t state = codes != nullptr ? codes[rows[place]] : column[rows[place]];
            float* const sum = sums + (2 * state + place % 2) * stride + first;
            EightFloats so_far;
            EightFloats more;
            load(so_far, sum);
            load(more, products + place * stride + first);
            store(sum, so_far + more);
          }
        }
      });
      for (std::size_t state = 0; state < states; ++state)
        total += state_gain(group, &sums_[2 * state * stride]);
    }
    return total;
  }

  /// The work of `prepare`, of `continuous_gains` and of `discrete_gain`.
  Work preparing_work() const { return rows_.size() * (4 + width_ * (2 + width_)); }
  Work continuous_work() const { return (rows_.size() / 2 + 100 * groups_.size()) * (width_ + 1); }
  Work discrete_work(int states) const {
    return (rows_.size() + 60 * groups_.size() * states) * product_stride() / Panels::kWidth;
  }

 private:
  /// The share of a sum of squares that single precision may have lost.
  static constexpr float kRounding = 1e-5F;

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

  /// Gram and Schmidt's method. A vector that is collinear with those before it becomes 0.
  void orthonormalise(Group& group) {
    const std::size_t length = group.end - group.begin;
    const auto vector = [&](std::size_t k) { return &basis_[k * rows_.size() + group.begin]; };
    const auto dot = [&](const double* a, const double* b) {
      return std::transform_reduce(a, a + length, b, 0.0);
    };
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

  /// Over a group, the sum of entry k of `weighted_` times the panel, or times its square.
  template <bool Squared>
  void sum_products(const float* panel, const Group& group, std::size_t k,
                    EightFloats& total) const {
    const auto add = [&](EightFloats& sum, std::size_t place) {
      EightFloats values;
      load(values, panel + rows_[place] * Panels::kWidth);
      if constexpr (Squared) values *= values;
      sum += weighted_[place * (width_ + 1) + k] * values;
    };
    EightFloats sums[4] = {};
    std::size_t place = group.begin;
    for (; place + 4 <= group.end; place += 4) {
      for (int part = 0; part < 4; ++part) add(sums[part], place + part);
    }
    for (; place < group.end; ++place) add(sums[0], place);
    total = sums[0] + sums[1] + sums[2] + sums[3];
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

  /// From giving the rows of one state their own regression. `sums` has their two halves.
  double state_gain(const Group& group, const float* sums) {
    moments_.resize(triangle(width_));
    for (std::size_t entry = 0; entry < moments_.size(); ++entry)
      moments_[entry] = sums[entry] + sums[product_stride() + entry];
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
  std::vector<float> weighted_;      ///< [row]: each vector times the root, and then the count.
  AlignedVector<float> products_;    ///< [row]: the triangle of the vectors' products.
  AlignedVector<float> sums_;
  std::vector<double> moments_;
};

}  // namespace bnfastcore::detail
