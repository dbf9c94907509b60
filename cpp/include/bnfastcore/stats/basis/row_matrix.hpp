// Products of several row vectors at once.
//
// One pair at a time, each multiplication waits for two loads. Here a few vectors meet a few others
// in registers, over a stretch of rows that is short enough to stay in the processor's cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/stats/basis/row_vector.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// Vectors of one length.
using RowMatrix = std::vector<const RowVector*>;

inline RowMatrix matrix_of(const std::vector<RowVector>& vectors) {
  RowMatrix matrix;
  matrix.reserve(vectors.size());
  for (const RowVector& vector : vectors) matrix.push_back(&vector);
  return matrix;
}

/// Longer sums of floats would lose digits.
inline constexpr std::size_t kRowsPerStretch = 512;

/// Adds to `out[a * stride + b]` the products over one stretch of rows, for `Height` vectors of
/// `left` and up to `Width` of `right`.
template <std::size_t Height, std::size_t Width>
BNFASTCORE_DETAIL_INLINE void add_products(const RowVector* const* left,
                                           Span<const RowVector*> right, std::size_t first,
                                           std::size_t end, double* out, std::size_t stride) {
  const float* lefts[Height];
  for (std::size_t a = 0; a < Height; ++a) lefts[a] = left[a]->data();
  const float* rights[Width];
  for (std::size_t b = 0; b < Width; ++b) rights[b] = right[std::min(b, right.size() - 1)]->data();
  EightFloats sums[Height * Width] = {};
  for (std::size_t row = first; row < end; row += kRowLanes) {
#pragma GCC unroll 12
    for (std::size_t pair = 0; pair < Height * Width; ++pair) {
      EightFloats x, y;
      load(x, lefts[pair % Height] + row);
      load(y, rights[pair / Height] + row);
      sums[pair] += x * y;
    }
  }
#pragma GCC unroll 12
  for (std::size_t pair = 0; pair < Height * Width; ++pair) {
    if (pair / Height < right.size())
      out[pair % Height * stride + pair / Height] += sum_of_lanes(sums[pair]);
  }
}

/// Adds to `out[a * stride + b]` the dot product of `left[a]` and `right[b]`. Its rounding does not
/// depend on the other vectors.
inline void add_products(Span<const RowVector*> left, Span<const RowVector*> right, double* out,
                         std::size_t stride) {
  const std::size_t rows = left.empty() ? 0 : left[0]->size();
  if (rows == kRowBlock) {  // as for `dot`
    for (std::size_t a = 0; a < left.size(); ++a) {
      for (std::size_t b = 0; b < right.size(); ++b)
        out[a * stride + b] += dot(*left[a], *right[b]);
    }
    return;
  }
  vectorised([=] {
    constexpr std::size_t kAtOnce = 4;
    for (std::size_t from = 0; from < right.size(); from += kAtOnce) {
      const Span<const RowVector*> some(&right[from], std::min(kAtOnce, right.size() - from));
      for (std::size_t first = 0; first < rows; first += kRowsPerStretch) {
        const std::size_t end = std::min(rows, first + kRowsPerStretch);
        std::size_t a = 0;
        for (; a + 3 <= left.size(); a += 3)
          add_products<3, kAtOnce>(&left[a], some, first, end, out + a * stride + from, stride);
        for (; a < left.size(); ++a)
          add_products<1, kAtOnce>(&left[a], some, first, end, out + a * stride + from, stride);
      }
    }
  });
}

/// Calls `use(a, b, product)` with the weighted dot product of each two vectors, b <= a, for the a
/// from `first` to `end`.
template <class Use>
void for_each_product(const RowMatrix& vectors, const RowVector& weights, std::size_t first,
                      std::size_t end, const Use& use) {
  constexpr std::size_t kAtOnce = 12;
  std::vector<RowVector> weighted;
  std::vector<double> products;
  for (; first < end; first += kAtOnce) {
    const std::size_t next = std::min(end, first + kAtOnce);
    weighted.resize(next - first);
    for (std::size_t a = first; a < next; ++a)
      weighted[a - first] = times(std::move(weighted[a - first] = *vectors[a]), weights);
    products.assign(weighted.size() * next, 0);
    add_products(matrix_of(weighted), {vectors.data(), next}, products.data(), next);
    for (std::size_t a = first; a < next; ++a) {
      for (std::size_t b = 0; b <= a; ++b) use(a, b, products[(a - first) * next + b]);
    }
  }
}

/// Adds to one stretch of rows of `Height` sums. Each has its factors `stride` after the last's.
template <std::size_t Height>
BNFASTCORE_DETAIL_INLINE void add_terms(RowVector* sums, Span<const RowVector*> terms,
                                        const float* factors, std::size_t stride, std::size_t first,
                                        std::size_t end) {
  constexpr std::size_t kParts = Height * kRowBlock / kRowLanes;
  float* outs[Height];
  for (std::size_t a = 0; a < Height; ++a) outs[a] = sums[a].data();
  for (std::size_t row = first; row < end; row += kRowBlock) {
    EightFloats own[kParts];
#pragma GCC unroll 12
    for (std::size_t part = 0; part < kParts; ++part)
      load(own[part], outs[part % Height] + row + part / Height * kRowLanes);
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const float* const values = terms[term]->data() + row;
#pragma GCC unroll 12
      for (std::size_t part = 0; part < kParts; ++part) {
        EightFloats x;
        load(x, values + part / Height * kRowLanes);
        own[part] += factors[part % Height * stride + term] * x;
      }
    }
#pragma GCC unroll 12
    for (std::size_t part = 0; part < kParts; ++part)
      store(outs[part % Height] + row + part / Height * kRowLanes, own[part]);
  }
}

/// Adds to `sums[a]` each term b times `factors[a * terms.size() + b]`.
inline void add_terms(std::vector<RowVector>& sums, const RowMatrix& terms,
                      const std::vector<float>& factors) {
  constexpr std::size_t kAtOnce = 8;  // the processor fetches ahead in only so many vectors
  vectorised([&] {
    const std::size_t rows = sums.front().size();
    const std::size_t size = terms.size();
    for (std::size_t from = 0; from < size; from += kAtOnce) {
      const Span<const RowVector*> some(&terms[from], std::min(kAtOnce, size - from));
      for (std::size_t first = 0; first < rows; first += kRowsPerStretch) {
        const std::size_t end = std::min(rows, first + kRowsPerStretch);
        std::size_t a = 0;
        for (; a + 3 <= sums.size(); a += 3)
          add_terms<3>(&sums[a], some, &factors[a * size + from], size, first, end);
        for (; a < sums.size(); ++a)
          add_terms<1>(&sums[a], some, &factors[a * size + from], size, first, end);
      }
    }
  });
}

}  // namespace bnfastcore::detail
