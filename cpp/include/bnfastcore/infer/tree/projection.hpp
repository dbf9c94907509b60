// Walks a clique's table together with a smaller table over some of its variables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/infer/tree/clique_plan.hpp"

namespace bnfastcore::detail {

/// An index into the smaller table is an outer offset plus an inner one. Listing both takes far
/// less than the table does, and leaves the inner loop a load and an add.
class Projection {
 public:
  void resize(int cliques) { strides_.assign(cliques, 0); }

  /// Says that the smaller table has this axis. `walk` forgets the axes again.
  void set_stride(int clique, std::size_t stride) {
    strides_[clique] = static_cast<std::uint32_t>(stride);
  }

  /// Makes the smaller table one over a clique's separator.
  void set_separator(const CliquePlan& plan, int clique) {
    std::size_t stride = 1;
    const std::vector<int>& separator = plan.separator(clique);
    for (auto axis = separator.rbegin(); axis != separator.rend(); ++axis) {
      set_stride(*axis, stride);
      stride *= plan.states(*axis);
    }
  }

  /// Calls `visit(clique's index, smaller table's index)` for each entry of the clique's table.
  template <class Visit>
  void walk(const CliquePlan& plan, int clique, const Cancellation& cancellation,
            const Visit& visit) {
    inner_.start();
    outer_.start();
    const auto add_axis = [&](int axis) {
      (inner_.size < kInnerEntries ? inner_ : outer_).repeat(plan.states(axis), strides_[axis]);
      strides_[axis] = 0;
    };
    const std::vector<int>& separator = plan.separator(clique);
    for (auto axis = separator.rbegin(); axis != separator.rend(); ++axis) add_axis(*axis);
    add_axis(clique);

    const std::uint32_t* const inner = inner_.offsets.data();
    const std::size_t run = inner_.size;
    for (std::size_t outer = 0; outer < outer_.size; ++outer) {
      const std::size_t first = outer_.offsets[outer];
      for (std::size_t entry = 0; entry < run; ++entry)
        visit(outer * run + entry, first + inner[entry]);
      cancellation.tick(run);
    }
  }

 private:
  static constexpr std::size_t kInnerEntries = 64;

  struct Offsets {
    std::vector<std::uint32_t> offsets{0};
    std::size_t size = 1;

    void start() { size = 1; }
    /// Adds a slower axis.
    void repeat(std::size_t states, std::uint32_t stride) {
      if (offsets.size() < size * states) offsets.resize(size * states);
      std::uint32_t* const values = offsets.data();
      const std::size_t run = size;
      for (std::size_t index = run; index < run * states; ++index)
        values[index] = values[index - run] + stride;
      size *= states;
    }
  };

  std::vector<std::uint32_t> strides_;
  Offsets inner_, outer_;
};

}  // namespace bnfastcore::detail
