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
class Watch {
 public:
  Watch() = default;
  explicit Watch(const Budget& budget) : budget_(&budget) {}
  explicit Watch(const Budget&&) = delete;

  /// Notes about this much work. Cheap enough for all but the innermost loops.
  void tick(Work work) const {
    unseen_ += work;
    if (unseen_ >= kWorkBetweenLooks) look();
  }

  void look() const {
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
    for (std::size_t first = 0; first < count; first += kWorkBetweenLooks) {
      const std::size_t last = std::min<std::size_t>(count, first + kWorkBetweenLooks);
      for (std::size_t index = first; index < last; ++index) visit(index);
      tick(last - first);
    }
  }

  /// Clearing gigabytes of fresh memory takes seconds.
  std::vector<double> zeros(std::size_t count) const {
    std::vector<double> values;
    values.reserve(count);
    while (values.size() < count) {
      const std::size_t step = std::min<std::size_t>(count - values.size(), kWorkBetweenLooks);
      values.resize(values.size() + step);
      tick(step);
    }
    return values;
  }

 private:
  /// A look reads the clock, which costs little beside this much work.
  static constexpr Work kWorkBetweenLooks = 1 << 17;

  const Budget* budget_ = nullptr;
  mutable Work unseen_ = 0;
};

/// Returns `job(watch)`, which the callback can cancel.
template <class Job>
auto watched(const ProgressCallback& progress, const Job& job) {
  Monitor monitor(progress);
  const Budget budget(monitor);
  return job(Watch(budget));
}

}  // namespace bnfastcore::detail
