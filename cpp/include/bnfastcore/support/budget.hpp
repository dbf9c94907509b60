// How long a run may go on, how it reports progress, and how it is cancelled.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace bnfastcore {

struct Progress {
  const char* phase = "";
  double seconds = 0;
  double best_score = 0;  ///< Minus infinity until there is a network.
  /// No network scores above this. Infinite until such a bound is known.
  double upper_bound = std::numeric_limits<double>::infinity();
};

/// Called about twenty times a second, by one thread at a time. Return false to cancel the run.
using ProgressCallback = std::function<bool(const Progress&)>;

namespace detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Work is counted from the operations done, never from the clock, so that it is reproducible.
/// The unit is scaled to be about a nanosecond of one current core.
using Work = std::uint64_t;

/// The clock, work counter and callback that all phases of one run share.
class ProgressMonitor {
 public:
  explicit ProgressMonitor(ProgressCallback callback = {}) : callback_(std::move(callback)) {}

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  double work() const { return static_cast<double>(work_.load()); }
  void spend(Work work) { work_.fetch_add(work, std::memory_order_relaxed); }
  /// The part of `work` that no number of cores could shorten.
  double serial_work() const { return work() - static_cast<double>(overlapped_.load()); }
  /// Notes that so much of the work spent could be done beside a longer task.
  void overlap(Work work) { overlapped_.fetch_add(work, std::memory_order_relaxed); }
  void enter(const char* phase) { phase_ = phase; }
  void show(double best_score) { best_score_ = best_score; }
  void show_bound(double upper_bound) { upper_bound_ = upper_bound; }
  bool cancelled() const { return cancelled_; }

  /// Starts measuring `pace`. What came before, such as building tables, counts no work.
  void start_pacing() {
    paced_since_ = seconds();
    unpaced_work_ = work();
  }

  /// The work that these threads do in a second. It starts as a guess, which measurement soon
  /// outweighs: processors differ several times over.
  double pace(int threads) const {
    constexpr double kGuess = 1e9;
    constexpr double kSecondsOfGuess = 1e-3;
    if (!paced_since_) return kGuess * threads;
    return (kGuess * threads * kSecondsOfGuess + work() - unpaced_work_) /
           (kSecondsOfGuess + seconds() - *paced_since_);
  }

  /// Calls the callback if it is due. Any thread may poll.
  void poll(double now) {
    if (!callback_ || now < next_call_ || cancelled_) return;
    const std::unique_lock<std::mutex> lock(calling_, std::try_to_lock);
    if (!lock) return;
    next_call_ = now + kSecondsBetweenCalls;
    if (!callback_({phase_, now, best_score_, upper_bound_})) cancelled_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kSecondsBetweenCalls = 0.05;

  Clock::time_point start_ = Clock::now();
  std::optional<double> paced_since_;
  double unpaced_work_ = 0;
  ProgressCallback callback_;
  std::mutex calling_;
  std::atomic<Work> work_{0};
  std::atomic<Work> overlapped_{0};
  std::atomic<double> next_call_{0};
  std::atomic<double> best_score_{-kInfinity};
  std::atomic<double> upper_bound_{kInfinity};
  std::atomic<const char*> phase_{"starting"};
  std::atomic<bool> cancelled_{false};
};

/// A stretch of a run that ends at a deadline or after an amount of work. Cheap to copy.
class Budget {
 public:
  /// Ends at `deadline` on the monitor's clock. With none, only cancelling ends it.
  explicit Budget(ProgressMonitor& monitor, std::optional<double> deadline = {})
      : monitor_(&monitor),
        opened_at_(monitor.seconds()),
        deadline_(deadline.value_or(kInfinity)),
        work_before_(monitor.work()) {}

  ProgressMonitor& monitor() const { return *monitor_; }
  bool timed() const { return deadline_ < kInfinity; }
  void spend(Work work) const { monitor_->spend(work); }

  /// Starts now, and also ends after this much more work.
  Budget capped(double work) const {
    Budget part = share(1);
    part.work_limit_ = std::min(work_limit_, part.work_before_ + work);
    return part;
  }

  /// Starts now, and has this positive fraction of what is left.
  Budget share(double fraction) const {
    Budget part(*monitor_);
    part.deadline_ = part.opened_at_ + fraction * (deadline_ - part.opened_at_);
    part.work_limit_ = part.work_before_ + fraction * (work_limit_ - part.work_before_);
    return part;
  }

  /// The same deadline with no limit on work, for a task inside a parallel loop.
  Budget by_clock() const { return Budget(*monitor_, deadline_); }

  /// For a short step that must finish, even after a deadline or a cancellation.
  Budget regardless() const {
    Budget part(*monitor_);
    part.interruptible_ = false;
    return part;
  }

  /// Out of time, or cancelled. This is the test to use inside a parallel loop: it does not look
  /// at the work that other threads have done, so it cannot make an untimed run vary.
  bool interrupted() const {
    const double now = monitor_->seconds();
    monitor_->poll(now);
    return interruptible_ && (monitor_->cancelled() || now >= deadline_);
  }

  /// Interrupted, or out of work. For use between parallel loops.
  bool exhausted() const { return interrupted() || monitor_->work() >= work_limit_; }

  /// The fraction used so far, from 0 to 1.
  double used() const {
    if (exhausted()) return 1;
    return std::min(1.0,
                    std::max((monitor_->seconds() - opened_at_) / (deadline_ - opened_at_),
                             (monitor_->work() - work_before_) / (work_limit_ - work_before_)));
  }

  /// The work that these threads can still do; an estimate where there is a deadline.
  double work_left(int threads) const {
    const double by_clock = (deadline_ - monitor_->seconds()) * monitor_->pace(threads);
    return std::max(0.0, std::min(by_clock, work_limit_ - monitor_->work()));
  }

 private:
  ProgressMonitor* monitor_;
  double opened_at_;
  double deadline_;
  double work_before_;
  double work_limit_ = kInfinity;
  bool interruptible_ = true;
};

}  // namespace detail
}  // namespace bnfastcore
