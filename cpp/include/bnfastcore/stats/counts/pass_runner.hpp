// One thread's extension passes, a batch at a time.
//
// A pass reads its rows bucket by bucket, which is fast only while they are in a cache. So the
// whole batch visits one block of columns before the next. A long table is also taken a tile of
// rows at a time, and every pass adds to its own tallies until the last tile is done.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/stats/counts/counter.hpp"
#include "bnfastcore/support/log_gamma.hpp"

namespace bnfastcore::detail {

struct PassRequest {
  const OneHot* table;
  int child;
  Span<Variable> parents;
  int lanes;  ///< The first so many are wanted.
  /// As in `PassInput`.
  float cell_prior;
  float configuration_prior;
  /// If not null, the prior count of each state of the child in every configuration. They add up to
  /// `configuration_prior`, and `cell_prior` is 0.
  const float* state_priors = nullptr;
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
      buckets_.for_each_counted(
          [&](const Bucket& counted) { uncounted[state] -= tally(counted, state); });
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
  std::vector<SharedPrior> shared_priors_;
  bool counted_ = false;
  Work work_ = 0;
};

class PassRunner {
 public:
  /// More passes at a time read the table less often, and their lists of rows crowd the cache.
  static constexpr std::size_t kPassesTogether = 16;

  explicit PassRunner(const CountIndex& index) : index_(&index), counter_(index) {}

  /// Calls `use(number of the request, counted pass)` for each.
  template <class Use>
  void run(Span<PassRequest> requests, const Use& use) {
    for (std::size_t first = 0; first < requests.size(); first += begun_) {
      std::size_t bytes = 0;
      for (begun_ = 0;
           first + begun_ < requests.size() && begun_ < kPassesTogether && bytes < kMostBytes;
           ++begun_) {
        if (passes_.size() == begun_) passes_.emplace_back();
        bytes += begin(requests[first + begun_], passes_[begun_]);
      }
      for (std::size_t index = 0; index < begun_; ++index) tabulate_prior(passes_[index]);
      if (index_->tiled(1)) index_->for_each_tile([&](const Rows& tile) { count_tile(tile); });
      for_each_block([&](CountedPass& pass, const Block& block, std::int32_t* tallies) {
        reduce(pass, block, tallies);
      });
      for (std::size_t index = 0; index < begun_; ++index) use(first + index, passes_[index]);
      if (bytes >= kMostBytes) passes_.clear();  // or each pass would keep its largest memory
    }
  }

 private:
  /// With more buckets, a tile has too few rows for each.
  static constexpr std::size_t kMostTiledBuckets = 1024;
  /// Of the tallies and lists of the passes that go together.
  static constexpr std::size_t kMostBytes = 1 << 24;

  /// Plans a pass's buckets and, unless it waits for the tiles, fills them. Returns its bytes.
  std::size_t begin(const PassRequest& request, CountedPass& pass) {
    pass.request_ = request;
    pass.tallies_.clear();
    pass.work_ = 0;
    pass.counted_ = request.lanes > 0 && index_->built();
    if (!pass.counted_) return 0;
    pass.sums_.assign(round_up(request.lanes, kLanes), 0);
    const int states = index_->states(request.child);
    const bool skip_pure = request.configuration_prior == 0;
    double cells = states;
    for (const int parent : request.parents) cells *= index_->states(parent);
    if (index_->tiled(cells)) {
      pass.buckets_.plan(counter_.count(request.child, request.parents).cells, states, skip_pure);
      pass.work_ += counter_.take_work();
      if (pass.buckets_.list().size() <= kMostTiledBuckets) {
        std::size_t tallies = 0;
        for (const Block& block : pass.blocks()) tallies += tallies_of(block, pass.buckets_);
        pass.tallies_.assign(tallies, 0);
        return tallies * sizeof(std::int32_t);
      }
    }
    pass.counted_ = counter_.bucket(request.child, request.parents, skip_pure, pass.buckets_);
    charge_counting(pass);
    return index_->rows().size * sizeof(std::uint32_t);
  }

  /// Fills in a pass's shared priors, as far as its small buckets reach.
  void tabulate_prior(CountedPass& pass) {
    const PassRequest& request = pass.request_;
    if (!pass.counted_ || request.state_priors == nullptr) return;
    const double unit = index_->unit();
    tabulated_.assign(index_->states(request.child) + 1, 0);
    pass.shared_priors_.resize(tabulated_.size());
    const auto reach = [&](std::size_t entry, float prior, std::uint32_t size) {
      SharedPrior& shared = pass.shared_priors_[entry];
      if (tabulated_[entry] == 0 && shared.count != prior) {
        constexpr double kHalfLogTwoPi = 0.9189385332046728;
        shared.count = prior;
        shared.stirling_offset = static_cast<float>(kHalfLogTwoPi - log_gamma(prior));
      }
      for (std::uint32_t& n = tabulated_[entry]; size < kTabulatedCounts && n < size; ++n) {
        shared.terms[n + 1] =
            unit == 1 ? shared.terms[n] + std::log(prior + static_cast<float>(n))
                      : static_cast<float>(log_gamma(prior + unit * (n + 1)) - log_gamma(prior));
        pass.work_ += 6;
      }
    };
    std::uint32_t observations = 0;
    for (const Bucket& bucket : pass.buckets_.list()) {
      reach(bucket.state + 1, request.state_priors[bucket.state], bucket.size);
      observations += bucket.size;
      if (bucket.ends_configuration)
        reach(0, request.configuration_prior, std::exchange(observations, 0));
    }
  }

  /// Calls `visit(pass, block, its tallies or null)` for every pass's first block, then for every
  /// pass's second, and so on.
  template <class Visit>
  void for_each_block(const Visit& visit) {
    std::array<std::size_t, kPassesTogether> offsets{};
    for (std::size_t number = 0, visited = 1; std::exchange(visited, 0) > 0; ++number) {
      for (std::size_t index = 0; index < begun_; ++index) {
        CountedPass& pass = passes_[index];
        if (!pass.counted_ || number >= pass.blocks().size()) continue;
        const Block& block = pass.blocks()[number];
        visit(pass, block, pass.tallied() ? &pass.tallies_[offsets[index]] : nullptr);
        offsets[index] += tallies_of(block, pass.buckets_);
        ++visited;
      }
    }
  }

  void count_tile(const Rows& tile) {
    for (std::size_t index = 0; index < begun_; ++index) {
      CountedPass& pass = passes_[index];
      if (!pass.tallied()) continue;
      counter_.bucket_tile(pass.request_.child, pass.request_.parents, tile, pass.buckets_);
      charge_counting(pass);
    }
    for_each_block([&](const CountedPass& pass, const Block& block, std::int32_t* tallies) {
      if (tallies == nullptr) return;
      pass.buckets_.for_each_counted([&](const Bucket& bucket) {
        if (bucket.plain_rows + bucket.heavy_rows == 0) return;
        index_->kernel().count_bucket(block, pass.buckets_, bucket, true,
                                      tallies + bucket.number * block.slots * kLanes);
      });
    });
  }

  /// For the rows that are in the pass's buckets now.
  void charge_counting(CountedPass& pass) {
    pass.work_ += counter_.take_work();
    if (!pass.counted_) return;
    const Buckets& buckets = pass.buckets_;
    for (const Block& block : pass.blocks()) {
      pass.work_ += buckets.listed_rows() * 3 / 4 + buckets.table().heavy() * block.slots / 2 +
                    buckets.list().size() * (40 + block.slots);
    }
  }

  void reduce(CountedPass& pass, const Block& block, const std::int32_t* tallies) const {
    const PassRequest& request = pass.request_;
    const bool shared = request.state_priors != nullptr;
    index_->kernel().extension_pass(
        {request.table, &block, &pass.buckets_, tallies, request.lanes, request.cell_prior,
         request.configuration_prior, shared ? pass.shared_priors_.data() : nullptr,
         static_cast<float>(index_->unit())},
        pass.sums_.data());
    // A logarithm of gamma costs several times an entropy, and a lookup less.
    const std::vector<Bucket>& buckets = pass.buckets_.list();
    std::size_t per_slot = buckets.size() * (request.cell_prior > 0 ? 17 : shared ? 3 : 4);
    for (std::size_t number = 0; shared && number < buckets.size(); ++number)
      per_slot += buckets[number].size < kTabulatedCounts ? 0 : 14;
    pass.work_ += per_slot * (block.slots + block.groups.size());
  }

  const CountIndex* index_;
  Counter counter_;
  std::vector<CountedPass> passes_;
  std::vector<std::uint32_t> tabulated_;  ///< How far each shared prior's terms go.
  std::size_t begun_ = 0;                 ///< The passes at work are the first so many.
};

}  // namespace bnfastcore::detail
