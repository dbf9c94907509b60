// Lets a budget end work that has no result until it is whole.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cstddef>
#include <vector>

#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/error.hpp"

namespace bnfastcore::detail {

/// Throws Cancelled soon after its budget is interrupted, and spends none of it. Without a budget
/// it never throws. Each thread needs its own copy.
class Cancellation {
 public:
  Cancellation() = default;
  explicit Cancellation(const Budget& budget) : budget_(&budget) {}
  explicit Cancellation(const Budget&&) = delete;

  /// Notes about this much work. Cheap enough for all but the innermost loops.
  void tick(Work work) const {
    unseen_ += work;
    if (unseen_ >= kWorkBetweenChecks) check();
  }

  void check() const {
    unseen_ = 0;
    if (budget_ == nullptr) return;
    // Inference reads the underflow flag, which a progress callback may set or clear.
    std::fexcept_t flags;
    std::fegetexceptflag(&flags, FE_UNDERFLOW);
    if (budget_->interrupted()) throw Cancelled();
    std::fesetexceptflag(&flags, FE_UNDERFLOW);
  }

  /// Calls `visit(index)` for each index below `count`, with ticks outside the inner loop.
  template <class Visit>
  void for_each(std::size_t count, const Visit& visit) const {
    for (std::size_t first = 0; first < count; first += kWorkBetweenChecks) {
      const std::size_t last = std::min<std::size_t>(count, first + kWorkBetweenChecks);
      for (std::size_t index = first; index < last; ++index) visit(index);
      tick(last - first);
    }
  }

  /// Clearing gigabytes of fresh memory takes seconds.
  std::vector<double> zeros(std::size_t count) const {
    std::vector<double> values;
    values.reserve(count);
    while (values.size() < count) {
      const std::size_t step = std::min<std::size_t>(count - values.size(), kWorkBetweenChecks);
      values.resize(values.size() + step);
      tick(step);
    }
    return values;
  }

 private:
  /// A check reads the clock, which costs little beside this much work.
  static constexpr Work kWorkBetweenChecks = 1 << 17;

  const Budget* budget_ = nullptr;
  mutable Work unseen_ = 0;
};

/// Returns `job(cancellation)`, which the callback can cancel.
template <class Job>
auto with_cancellation(const ProgressCallback& progress, const Job& job) {
  ProgressMonitor monitor(progress);
  const Budget budget(monitor);
  return job(Cancellation(budget));
}

}  // namespace bnfastcore::detail
