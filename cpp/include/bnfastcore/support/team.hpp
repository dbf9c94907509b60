// Threads that stand by for a whole run: OpenMP's where the compiler has it, else standard ones.
//
// A search runs thousands of short loops. An OpenMP region for each would wait for every thread
// to arrive, and on a busy machine that costs a time slice a loop: a hundred times the work. Here
// one region lasts the run, and a loop waits only for the threads that have joined it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/function_ref.hpp"

namespace bnfastcore::detail {

/// A thread's first exception allocates thread-local memory, and the process ends if that fails.
/// So a new thread allocates it at once, and not when memory has run out.
inline void prepare_to_throw() {
  [[maybe_unused]] const volatile int unwinding = std::uncaught_exceptions();
}

class Team {
 public:
  /// Given the number of the worker that runs it. It must not throw.
  using Task = FunctionRef<void(int)>;

  /// Runs `job` on this thread, as the leader of a team, unless it leads one already. Throws
  /// TooLargeError if the system cannot start the threads.
  static void lead(int threads, FunctionRef<void()> job) {
    if (threads == 1 || led() != nullptr) {
      job();
      return;
    }
    Team team;
    std::exception_ptr failure;
    const auto play = [&](int worker) {
      if (worker > 0) return team.help(worker);
      led() = &team;
      try {
        job();
      } catch (...) {
        failure = std::current_exception();
      }
      led() = nullptr;
      team.dismiss();
    };
#ifdef _OPENMP
    try_to_start(threads);
#pragma omp parallel num_threads(threads)
    play(omp_get_thread_num());
#else
    on_standard_threads(threads, play);
#endif
    if (failure) std::rethrow_exception(failure);
  }

  /// Runs the task on the leader, which calls this, and on each helper that turns up in time.
  static void share(const Task& task) {
    Team& team = *std::exchange(led(), nullptr);  // a loop within the task forms its own team
    team.task_ = &task;
    ++team.tasks_;
    team.wake();
    task(0);
    team.task_ = nullptr;
    team.await([&] { return team.at_work_ == 0; });
    led() = &team;
  }

 private:
  /// Most waits are shorter than falling asleep and being woken would take.
  static constexpr std::chrono::microseconds kSpinTime{500};

  static Team*& led() {
    thread_local Team* team = nullptr;
    return team;
  }

  /// Calls `play(worker)` for every worker at once, or for none.
  static void on_standard_threads(int threads, const Task& play) {
    std::vector<std::thread> helpers;
    helpers.reserve(threads);
    std::mutex starting;
    std::unique_lock<std::mutex> gate(starting);
    bool whole = true;
    const auto help = [&](int worker) {
      {
        const std::lock_guard<std::mutex> wait(starting);
      }
      if (whole) play(worker);
    };
    try {
      for (int worker = 1; worker < threads; ++worker) helpers.emplace_back(help, worker);
    } catch (const std::exception&) {
      whole = false;
    }
    gate.unlock();
    if (whole) play(0);
    for (std::thread& helper : helpers) helper.join();
    if (!whole) {
      fail<TooLargeError>("the system could start only ", helpers.size(), " of ", threads,
                          " threads; ask for fewer with threads=");
    }
  }

  /// OpenMP ends the process if it cannot start a thread, so standard ones try first. It then
  /// keeps its threads for the same leader.
  static void try_to_start(int threads) {
    thread_local int tried = 1;
    if (threads <= tried) return;
    Team team;
    on_standard_threads(threads, [&](int worker) {
      if (worker > 0) return team.help(worker);
      team.await([&] { return team.arrived_ == threads - 1; });
      team.dismiss();
    });
    tried = threads;
  }

  void dismiss() {
    dismissed_ = true;
    wake();
  }

  void help(int worker) {
    prepare_to_throw();
    ++arrived_;
    wake();
    for (std::uint64_t seen = 0; !dismissed_;) {
      await([&] { return dismissed_ || tasks_ != seen; });
      seen = tasks_;
      ++at_work_;
      if (const Task* const task = task_) (*task)(worker);
      --at_work_;
      wake();
    }
  }

  void await(FunctionRef<bool()> ready) {
    const auto spin_until = std::chrono::steady_clock::now() + kSpinTime;
    while (std::chrono::steady_clock::now() < spin_until) {
      if (ready()) return;
      std::this_thread::yield();
    }
    std::unique_lock<std::mutex> lock(mutex_);
    ++asleep_;
    changed_.wait(lock, ready);
    --asleep_;
  }

  void wake() {
    if (asleep_ == 0) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    changed_.notify_all();
  }

  std::atomic<const Task*> task_{nullptr};
  std::atomic<std::uint64_t> tasks_{0};
  std::atomic<int> arrived_{0};
  std::atomic<int> at_work_{0};
  std::atomic<int> asleep_{0};
  std::atomic<bool> dismissed_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace bnfastcore::detail
