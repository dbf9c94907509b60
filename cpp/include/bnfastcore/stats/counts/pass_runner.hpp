// One thread's extension passes, a batch at a time.
//
// A pass reads its rows bucket by bucket, which is fast only while they are in a cache. So a long
// table is taken a tile of rows at a time: the whole batch visits each tile, and every pass adds to
// its own tallies until the last tile is done.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/stats/counts/counter.hpp"

namespace bnfastcore::detail {

struct PassRequest {
  const OneHot* table;
  int child;
  Span<Variable> parents;
  int lanes;  ///< The first so many are wanted.
  /// As in `PassInput`.
  float cell_prior;
  float configuration_prior;
};

/// A pass, with the memory that it is counted in.
class CountedPass {
 public:
  /// A sum for each lane. Null if there was no pass: the bit tables are not built, or the family
  /// has too many cells to bucket.
  const float* sums() const { return counted_ ? sums_.data() : nullptr; }
  Work work() const { return work_; }

  /// Whether `extended_counts` is available.
  bool tallied() const { return !tallies_.empty(); }

  /// The counts of the family with a lane's variable as one more parent, but for the pure
  /// configurations that the pass skipped.
  void extended_counts(int lane, FamilyCounts& counts) const {
    const std::int32_t* tallies = tallies_.data();
    const Block* block = request_.table->blocks().data();
    while (lane >= block->groups.back().first_lane + kLanes)
      tallies += tallies_of(*block++, buckets_);
    const Group& group = block->groups[(lane - block->groups.front().first_lane) / kLanes];
    const std::size_t first = group.first_slot * kLanes + lane % kLanes;
    const auto states = static_cast<std::size_t>(request_.table->states()[lane]);

    std::vector<std::int32_t> uncounted(states - 1);
    const auto tally = [&](const Bucket& bucket, std::size_t state) {
      return tallies[bucket.number * block->slots * kLanes + first + state * kLanes];
    };
    for (std::size_t state = 0; state + 1 < states; ++state) {
      uncounted[state] = block->marginals[first + state * kLanes];
      buckets_.for_each_counted([&](const Bucket& it) { uncounted[state] -= tally(it, state); });
    }
    counts.cells.clear();
    counts.configurations.assign(states, 0);
    for (const Bucket& bucket : buckets_.list()) {
      const bool subtracted = buckets_.last_by_subtraction() && &bucket == &buckets_.list().back();
      std::uint32_t left = bucket.size;
      for (std::size_t state = 0; state < states; ++state) {
        const std::uint32_t count = state + 1 == states ? left
                                    : subtracted        ? uncounted[state]
                                                        : tally(bucket, state);
        left -= count;
        counts.cells.push_back(count);
        counts.configurations[counts.configurations.size() - states + state] += count;
      }
      if (bucket.ends_configuration)
        counts.configurations.resize(counts.configurations.size() + states);
    }
  }

 private:
  friend class PassRunner;

  Span<Block> blocks() const { return request_.table->blocks_of(request_.lanes); }

  PassRequest request_{};
  Buckets buckets_;
  AlignedVector<std::int32_t> tallies_;
  AlignedVector<float> sums_;
  bool counted_ = false;
  Work work_ = 0;
};

class PassRunner {
 public:
  /// More passes to a tile read a long table less often, and their rows' lists crowd the cache.
  static constexpr std::size_t kPassesPerTile = 16;

  explicit PassRunner(const CountIndex& index) : index_(&index), counter_(index) {}

  /// Calls `use(number of the request, counted pass)` for each, in no fixed order.
  template <class Use>
  void run(Span<PassRequest> requests, const Use& use) {
    waiting_.clear();
    std::size_t tallies = 0;
    for (std::size_t number = 0; number < requests.size(); ++number) {
      if (passes_.size() == waiting_.size()) passes_.emplace_back();
      CountedPass& pass = passes_[waiting_.size()];
      if (begin(requests[number], pass)) {
        waiting_.push_back(number);
        tallies += pass.tallies_.size();
      } else {
        use(number, pass);
      }
      const bool full = waiting_.size() == kPassesPerTile || tallies > kMostTallies;
      if (waiting_.empty() || (!full && number + 1 < requests.size())) continue;
      count_tiles();
      for (std::size_t index = 0; index < waiting_.size(); ++index) {
        use(waiting_[index], passes_[index]);
        passes_[index].tallies_ =
            AlignedVector<std::int32_t>();  // or each pass would come to hold the most
      }
      waiting_.clear();
      tallies = 0;
    }
  }

 private:
  /// With more buckets, a tile has too few rows for each.
  static constexpr std::size_t kMostTiledBuckets = 1024;
  /// Of the passes that wait together: 16 MB.
  static constexpr std::size_t kMostTallies = 1 << 22;

  /// Returns whether the pass waits for the tiles. If not, it is done.
  bool begin(const PassRequest& request, CountedPass& pass) {
    pass.request_ = request;
    pass.tallies_.clear();
    pass.counted_ = false;
    pass.work_ = 0;
    if (request.lanes == 0 || !index_->built()) return false;
    const int states = index_->states(request.child);
    const bool skip_pure = request.cell_prior == 0;
    double cells = states;
    for (const int parent : request.parents) cells *= index_->states(parent);
    if (index_->tiled(cells)) {
      pass.buckets_.plan(counter_.count(request.child, request.parents).cells, states, skip_pure);
      pass.work_ += counter_.take_work();
      if (pass.buckets_.list().size() <= kMostTiledBuckets) {
        std::size_t tallies = 0;
        for (const Block& block : pass.blocks()) tallies += tallies_of(block, pass.buckets_);
        pass.tallies_.assign(tallies, 0);
        return true;
      }
    }
    if (counter_.bucket(request.child, request.parents, skip_pure, pass.buckets_)) {
      charge_counting(pass);
      reduce(pass);
    }
    pass.work_ += counter_.take_work();
    return false;
  }

  void count_tiles() {
    const auto passes = passes_.begin();
    const auto end = passes + static_cast<std::ptrdiff_t>(waiting_.size());
    std::size_t blocks = 0;
    for (auto pass = passes; pass != end; ++pass) blocks = std::max(blocks, pass->blocks().size());
    std::vector<std::int32_t*> tallies(waiting_.size());
    index_->for_each_tile([&](const Rows& tile) {
      for (auto pass = passes; pass != end; ++pass) {
        counter_.bucket_tile(pass->request_.child, pass->request_.parents, tile, pass->buckets_);
        pass->work_ += counter_.take_work();
        charge_counting(*pass);
        tallies[pass - passes] = pass->tallies_.data();
      }
      for (std::size_t block = 0; block < blocks; ++block) {
        for (auto pass = passes; pass != end; ++pass) {
          if (block < pass->blocks().size())
            tally(*pass, pass->blocks()[block], tallies[pass - passes]);
        }
      }
    });
    std::for_each(passes, end, [&](CountedPass& pass) { reduce(pass); });
  }

  /// Adds a tile's counts to the block's tallies, and moves on to the next block's.
  void tally(const CountedPass& pass, const Block& block, std::int32_t*& tallies) const {
    pass.buckets_.for_each_counted([&](const Bucket& bucket) {
      if (bucket.plain_rows + bucket.heavy_rows == 0) return;
      index_->kernel().count_bucket(block, pass.buckets_, bucket, true,
                                    tallies + bucket.number * block.slots * kLanes);
    });
    tallies += tallies_of(block, pass.buckets_);
  }

  static void charge_counting(CountedPass& pass) {
    const Buckets& buckets = pass.buckets_;
    for (const Block& block : pass.blocks()) {
      pass.work_ += buckets.listed_rows() * 3 / 4 + buckets.table().heavy() * block.slots / 2 +
                    buckets.list().size() * (40 + block.slots);
    }
  }

  void reduce(CountedPass& pass) const {
    const PassRequest& request = pass.request_;
    pass.sums_.resize(request.table->states().size());
    index_->kernel().extension_pass(
        {request.table, &pass.buckets_, pass.tallied() ? pass.tallies_.data() : nullptr,
         request.lanes, request.cell_prior, request.configuration_prior},
        pass.sums_.data());
    pass.counted_ = true;
    const std::size_t work_per_slot = request.cell_prior > 0 ? 17 : 4;
    for (const Block& block : pass.blocks()) {
      pass.work_ +=
          pass.buckets_.list().size() * work_per_slot * (block.slots + block.groups.size());
    }
  }

  const CountIndex* index_;
  Counter counter_;
  std::vector<CountedPass> passes_;
  std::vector<std::size_t> waiting_;  ///< The numbers of the requests in the first of `passes_`.
};

}  // namespace bnfastcore::detail
