// The choice of kernel, made once a process.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "bnfastcore/stats/counts/avx2.hpp"
#include "bnfastcore/stats/counts/avx512.hpp"
#include "bnfastcore/stats/counts/kernel.hpp"
#include "bnfastcore/stats/counts/neon.hpp"
#include "bnfastcore/stats/counts/portable.hpp"
#include "bnfastcore/support/error.hpp"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "bnfastcore's bit tables assume a little-endian processor"
#endif

namespace bnfastcore::detail {

/// The kernels that this processor can run, fastest first.
inline std::vector<Kernel> available_kernels() {
  std::vector<Kernel> kernels;
#ifdef __x86_64__
  if (Avx512::supported()) kernels.push_back(Avx512::kernel());
  if (Avx2::supported()) kernels.push_back(Avx2::kernel());
#endif
#ifdef __aarch64__
  kernels.push_back(Neon::kernel());
#endif
  kernels.push_back(Portable::kernel());
  return kernels;
}

/// The fastest kernel, or the one that the environment variable BNFASTCORE_KERNEL names.
inline const Kernel& active_kernel() {
  static const Kernel chosen = [] {
    const char* const forced = std::getenv("BNFASTCORE_KERNEL");
    const std::string wanted = forced == nullptr ? "" : forced;
    std::string names;
    for (const Kernel& kernel : available_kernels()) {
      if (wanted.empty() || wanted == kernel.name) return kernel;
      names += (names.empty() ? "" : ", ") + std::string(kernel.name);
    }
    fail("BNFASTCORE_KERNEL is '", wanted, "', but this processor runs only: ", names);
  }();
  return chosen;
}

}  // namespace bnfastcore::detail
