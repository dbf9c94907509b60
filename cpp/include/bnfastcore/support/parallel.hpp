// The one parallel loop.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/cores.hpp"
#include "bnfastcore/support/function_ref.hpp"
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
inline void parallel_for(std::size_t count, int threads, FunctionRef<void(int, int)> task) {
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
  Team::lead(threads, [&] { Team::share(work); });
  if (failure) std::rethrow_exception(failure);
}

/// Spends the work of tasks that could all have run at once, and returns its sum.
inline double spend_side_by_side(const Budget& budget, const std::vector<Work>& work) {
  if (work.empty()) return 0;
  const Work total = std::accumulate(work.begin(), work.end(), Work{0});
  budget.spend(total);
  budget.monitor().overlap(total - *std::max_element(work.begin(), work.end()));
  return static_cast<double>(total);
}

/// `parallel_for` over tasks that return their work. Spends the sum, and returns it.
inline double share_out(const Budget& budget, std::size_t count, int threads,
                        FunctionRef<Work(int, int)> task) {
  std::vector<Work> work(count);
  parallel_for(count, threads, [&](int index, int worker) { work[index] = task(index, worker); });
  return spend_side_by_side(budget, work);
}

}  // namespace bnfastcore::detail
