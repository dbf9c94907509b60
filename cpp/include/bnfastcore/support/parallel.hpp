// The one parallel loop.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "bnfastcore/support/cores.hpp"
#include "bnfastcore/support/team.hpp"

namespace bnfastcore::detail {

/// Returns `job()`, whose parallel loops then share one team of threads.
template <class Job>
auto with_team(int threads, const Job& job) {
  std::optional<decltype(job())> result;
  Team::lead(threads, [&] { result = job(); });
  return std::move(result).value();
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
    if (worker >= threads) return;
    try {
      for (std::size_t index = next++; index < count && !failed; index = next++) {
        task(static_cast<int>(index), worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  Team::lead(threads, [&] { Team::share(std::cref(work)); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bnfastcore::detail
