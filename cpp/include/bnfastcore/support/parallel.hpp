// The one parallel loop: OpenMP where the compiler has it, standard threads otherwise.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <optional>
#include <thread>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

/// The threads asked for, checked, or else the cores that this process may use.
inline int thread_count(std::optional<int> wanted) {
  if (wanted) {
    if (*wanted < 1 || *wanted > kMaxThreads) {
      fail("threads must be from 1 to ", kMaxThreads, ", not ", *wanted);
    }
    return *wanted;
  }
#ifdef _OPENMP
  const int cores = omp_get_num_procs();
#else
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
#endif
  return std::clamp(cores, 1, kMaxThreads);
}

/// Calls `task(index, worker)` for each index below `count`, handing indices out as workers free
/// up. `worker` is below `threads` and selects scratch memory; results must not depend on it.
/// The first exception ends the loop and is rethrown on the calling thread.
template <class Task>
void parallel_for(std::size_t count, int threads, const Task& task) {
  if (threads == 1 || count <= 1) {
    for (std::size_t index = 0; index < count; ++index) task(static_cast<int>(index), 0);
    return;
  }
  std::atomic<std::size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&](int worker) {
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) {
        task(static_cast<int>(index), worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
  work(omp_get_thread_num());
#else
  std::vector<std::thread> helpers;
  for (int worker = 1; worker < threads; ++worker) helpers.emplace_back(work, worker);
  work(0);
  for (std::thread& helper : helpers) helper.join();
#endif
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bnfastcore::detail
