// Vectors of numbers for the loops over moments, which are written once and compiled twice: for
// every processor, and for those with AVX2.
#pragma once

#include <cstddef>
#include <string_view>

#include "bnfastcore/stats/counts/dispatch.hpp"
#include "bnfastcore/stats/counts/vectors.hpp"

namespace bnfastcore::detail {

using FourDoubles [[gnu::vector_size(32)]] = double;
using EightFloats [[gnu::vector_size(32)]] = float;

#ifdef __x86_64__
template <class Job>
BNFASTCORE_DETAIL_AVX2 [[gnu::flatten]] void with_avx2(const Job& job) {
  job();
}
#endif

/// Runs the job, compiled for the instruction set of the active kernel.
template <class Job>
void vectorised(const Job& job) {
#ifdef __x86_64__
  static const bool wide = std::string_view(active_kernel().name) != "portable";
  if (wide) return with_avx2(job);
#endif
  job();
}

}  // namespace bnfastcore::detail
