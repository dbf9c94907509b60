// The table row by row, a bit for each state: the input of the extension pass.
//
// Variables are sorted by their number of states and packed sixteen to a *group*, one in each
// *lane*. A *slot* holds one state of a group's sixteen variables, so everything that the pass
// does for a variable stays in its lane. The last state has no slot: its count is what the others
// leave. Up to 32 slots make a *block*, which takes at most one cache line a row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/counts/bit_planes.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/sorting.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

inline constexpr int kLanes = 16;
inline constexpr int kSlotsPerBlock = 32;
inline constexpr int kCellsPerBlock = kLanes * kSlotsPerBlock;

/// Slot s of a row is bit s % 8 of the sixteen bytes at this offset. Transposing bit-sliced
/// counters then leaves each slot's sixteen counts side by side, at every vector width.
constexpr int slot_offset(int slot) { return slot / 8 * kLanes; }

struct Group {
  int first_lane;  ///< Among all lanes of the table.
  int first_slot;  ///< Within the block.
  int slots;
};

struct Block {
  std::vector<Group> groups;
  int slots = 0;
  std::size_t row_bytes = 0;  ///< 16, 32 or 64.
  /// The rows, then one blank row that pads lists of rows.
  AlignedVector<std::uint8_t> bits;
  /// [slot][lane]: the counts over the whole table.
  AlignedVector<std::int32_t> marginals;
};

class OneHot {
 public:
  OneHot() = default;

  /// Lays the blocks out for these variables; `build` fills them. Constant ones get no lane.
  OneHot(const Dataset& data, const std::vector<int>& variables) {
    for (const int variable : variables) {
      const int states = data.states(variable);
      if (states > 1) (states <= kMaxIndexedStates ? variables_ : left_out_).push_back(variable);
    }
    sort_stably(variables_, [&](int a, int b) { return data.states(a) < data.states(b); });
    for (const int variable : variables_)
      states_.push_back(static_cast<float>(data.states(variable)));
    states_.resize(round_up(variables_.size(), kLanes), 1);

    for (int first = 0; first < lanes(); first += kLanes) {
      const int slots = data.states(variables_[std::min(first + kLanes, lanes()) - 1]) - 1;
      if (blocks_.empty() || blocks_.back().slots + slots > kSlotsPerBlock) blocks_.emplace_back();
      Block& block = blocks_.back();
      block.groups.push_back({first, block.slots, slots});
      block.slots += slots;
      block.row_bytes = block.slots <= 8 ? 16 : block.slots <= 16 ? 32 : 64;
    }
  }

  /// Fills a block, given each variable's count of each state. Blocks may be built at once.
  void build(int index, const Dataset& data,
             const std::vector<std::vector<std::uint32_t>>& counts) {
    Block& block = blocks_[index];
    block.bits.assign((data.rows() + 1) * block.row_bytes, 0);
    block.marginals.assign(kCellsPerBlock, 0);
    for (const Group& group : block.groups) {
      for (int lane = 0; lane < kLanes && group.first_lane + lane < lanes(); ++lane) {
        const std::vector<std::uint32_t>& of_state = counts[variables_[group.first_lane + lane]];
        for (std::size_t state = 0; state + 1 < of_state.size(); ++state) {
          block.marginals[(group.first_slot + state) * kLanes + lane] =
              static_cast<std::int32_t>(of_state[state]);
        }
      }
    }
    for (std::size_t first = 0; first < data.rows(); first += kTileRows) {
      fill_tile(block, data, first, std::min(kTileRows, data.rows() - first));
    }
  }

  const std::vector<Block>& blocks() const { return blocks_; }
  /// The blocks that hold the first so many lanes.
  Span<Block> blocks_of(int lanes) const {
    const auto end = std::partition_point(blocks_.begin(), blocks_.end(), [&](const Block& block) {
      return block.groups.front().first_lane < lanes;
    });
    return {blocks_.data(), static_cast<std::size_t>(end - blocks_.begin())};
  }
  int lanes() const { return static_cast<int>(variables_.size()); }
  int variable(int lane) const { return variables_[lane]; }
  /// Each lane's number of states, ascending, padded to whole groups with 1.
  const AlignedVector<float>& states() const { return states_; }
  /// The variables that have too many states for a lane.
  const std::vector<int>& left_out() const { return left_out_; }

 private:
  /// Rows filled at a time: they stay in the first-level cache while each column visits them.
  static constexpr std::size_t kTileRows = 256;

  /// Eight slots of a tile.
  using Octets = std::array<std::uint8_t, kLanes * kTileRows>;

  /// Interleaves two halves, which moves the top bit of each index to the bottom. It vectorises,
  /// and four of them turn [lane][row] into [row][lane].
  static void interleave(const Octets& from, Octets& to) {
    constexpr std::size_t kHalf = sizeof(Octets) / 2;
    for (std::size_t index = 0; index < kHalf; ++index) {
      to[2 * index] = from[index];
      to[2 * index + 1] = from[kHalf + index];
    }
  }

  void fill_tile(Block& block, const Dataset& data, std::size_t first, std::size_t count) const {
    std::array<Octets, kSlotsPerBlock / 8> octets;
    for (int slot = 0; slot < block.slots; slot += 8) octets[slot / 8].fill(0);
    for (const Group& group : block.groups) {
      for (int lane = 0; lane < kLanes && group.first_lane + lane < lanes(); ++lane) {
        const Column& column = column_of(data, variables_[group.first_lane + lane]);
        const std::uint8_t* const codes = column.bytes() + first;
        for (int state = 0; state + 1 < column.states(); ++state) {
          const int slot = group.first_slot + state;
          const auto code = static_cast<std::uint8_t>(state);
          const auto mark = static_cast<std::uint8_t>(1U << (slot % 8));
          std::uint8_t* const octet = &octets[slot / 8][lane * kTileRows];
          for (std::size_t row = 0; row < count; ++row) octet[row] |= codes[row] == code ? mark : 0;
        }
      }
    }
    const std::size_t row_bytes = block.row_bytes;
    for (int slot = 0; slot < block.slots; slot += 8) {
      Octets& own = octets[slot / 8];
      Octets spare;
      for (int round = 0; round < 2; ++round) {
        interleave(own, spare);
        interleave(spare, own);
      }
      std::uint8_t* const tile = &block.bits[first * row_bytes + slot_offset(slot)];
      for (std::size_t row = 0; row < count; ++row)
        std::memcpy(tile + row * row_bytes, &own[row * kLanes], kLanes);
    }
  }

  std::vector<int> variables_;
  std::vector<int> left_out_;
  AlignedVector<float> states_;
  std::vector<Block> blocks_;
};

}  // namespace bnfastcore::detail
