// The pass that answers, for a child X and parents P, what P + {z} is worth for every z at once.
//
// Each bucket of rows, one for each configuration of P and state of X, is counted for every state
// of every z. The counts are reduced as they appear, so no contingency table is ever stored. The
// sums are in float: a screen, good to `Screen::tolerance`, and whatever is kept is rescored.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "bnfastcore/stats/counts/buckets.hpp"
#include "bnfastcore/stats/counts/one_hot.hpp"
#include "bnfastcore/stats/counts/positional_popcount.hpp"
#include "bnfastcore/stats/counts/vectors.hpp"

namespace bnfastcore::detail {

/// Counts below this are looked up, where the instruction set can.
inline constexpr std::size_t kTabulatedCounts = 64;

/// A Dirichlet prior on the child that is the same in every configuration, with or without z.
struct SharedPrior {
  float count;            ///< a
  float stirling_offset;  ///< As in `StirlingTerm`.
  /// ln Gamma(n + a) - ln Gamma(a), as far as any small bucket needs.
  std::array<float, kTabulatedCounts> terms;
};

struct PassInput {
  const OneHot* table;
  const Block* block;
  const Buckets* buckets;
  /// The buckets' counts as [bucket's number][slot][lane], if tiles have added them up
  /// already. Otherwise null, and the pass counts the rows itself.
  const std::int32_t* tallies;
  int lanes;  ///< Only the first so many are wanted.
  /// With 0, a lane's sum is N * I(X; z | P). Otherwise it is BDeu(X | P + {z}), and these are the
  /// prior counts of a cell of (P, X) and of a configuration of P.
  float cell_prior;
  float configuration_prior;
  /// If not null, a lane's sum is the marginal likelihood under this prior instead: the
  /// configurations' entry, and then one for each state of X.
  const SharedPrior* shared_priors;
  float unit;  ///< The observations that a count of 1 stands for.
};

/// How many of a pass's tallies are this block's.
inline std::size_t tallies_of(const Block& block, const Buckets& buckets) {
  return (buckets.list().size() + 1) * block.slots * kLanes;
}

/// x ln x for small counts.
inline const float* x_ln_x_table() {
  static const auto table = [] {
    std::array<float, kTabulatedCounts> values{};
    for (std::size_t x = 2; x < values.size(); ++x) {
      values[x] = static_cast<float>(static_cast<double>(x) * std::log(static_cast<double>(x)));
    }
    return values;
  }();
  return table.data();
}

/// x ln(x / size). Dividing inside the logarithm keeps the sums small, and so precise.
template <class Isa>
struct EntropyTerm {
  float reciprocal;

  BNFASTCORE_DETAIL_INLINE void start(typename Isa::Floats& sum, int /*lane*/) {
    sum = typename Isa::Floats{};
  }
  BNFASTCORE_DETAIL_INLINE void add(typename Isa::Floats& sum,
                                    const typename Isa::Ints& count) const {
    typename Isa::Floats x;
    typename Isa::Floats ln;
    to_floats(x, count);
    logarithm<Isa>(ln, x * reciprocal);
    sum += x * ln;
  }
};

/// A term by lookup, for a bucket smaller than the instruction set's table.
template <class Isa>
struct TabulatedTerm {
  const float* table;
  float whole;  ///< Is taken from the sum.

  BNFASTCORE_DETAIL_INLINE void start(typename Isa::Floats& sum, int /*lane*/) {
    sum = typename Isa::Floats{} - whole;
  }
  BNFASTCORE_DETAIL_INLINE void add(typename Isa::Floats& sum,
                                    const typename Isa::Ints& count) const {
    typename Isa::Floats value;
    Isa::look_up(value, table, count);
    sum += value;
  }
};

/// ln Gamma(x + a) - ln Gamma(a), where a is the prior, divided among the lane's states if those
/// are given.
template <class Isa>
struct DirichletTerm {
  using Floats = typename Isa::Floats;
  const float* states;
  float prior;
  float unit;
  Floats share{};
  Floats at_zero{};
  bool started = false;

  /// Stirling's series at y + 2, without its constant, brought back to y.
  BNFASTCORE_DETAIL_INLINE static void log_gamma(Floats& result, const Floats& y) {
    const Floats shifted = y + 2.0F;
    const Floats inverse = 1.0F / shifted;
    const Floats square = inverse * inverse;
    Floats ln_shifted;
    Floats ln_steps;
    logarithm<Isa>(ln_shifted, shifted);
    logarithm<Isa>(ln_steps, y * (y + 1.0F));
    result = (shifted - 0.5F) * ln_shifted - shifted - ln_steps +
             inverse * (1.0F / 12 - square * (1.0F / 360 - square * (1.0F / 1260)));
  }
  BNFASTCORE_DETAIL_INLINE void start(Floats& sum, int lane) {
    sum = Floats{};
    if (states != nullptr) {
      load(share, states + lane);
      share = prior / share;
    } else if (std::exchange(started, true)) {
      return;
    } else {
      share = Floats{} + prior;
    }
    log_gamma(at_zero, share);
  }
  BNFASTCORE_DETAIL_INLINE void add(Floats& sum, const typename Isa::Ints& count) const {
    Floats x;
    Floats value;
    to_floats(x, count);
    log_gamma(value, x * unit + share);
    sum += value - at_zero;
  }
};

/// The same for whole observations and one prior, at half the cost: x + a is then at least 1, where
/// Stirling's series needs no shift to be within 0.003, or else x is 0, and so is the term.
template <class Isa>
struct StirlingTerm {
  using Floats = typename Isa::Floats;
  float prior;
  float offset;  ///< ln(2 pi) / 2 - ln Gamma(a)

  BNFASTCORE_DETAIL_INLINE void start(Floats& sum, int /*lane*/) { sum = Floats{}; }
  BNFASTCORE_DETAIL_INLINE void add(Floats& sum, const typename Isa::Ints& count) const {
    Floats y;
    Floats ln;
    to_floats(y, count);
    y += prior;
    logarithm<Isa>(ln, y);
    const Floats value = (y - 0.5F) * ln + (offset - y) + 1.0F / 12 / y;
    sum += count > 0 ? value : Floats{};
  }
};

template <class Isa>
class BlockPass {
 public:
  BNFASTCORE_DETAIL_INLINE BlockPass(const PassInput& input, float* sums)
      : input_(input), block_(*input.block), sums_(sums), cells_(block_.slots * kLanes) {}

  BNFASTCORE_DETAIL_INLINE void run() {
    const Buckets& buckets = *input_.buckets;
    const bool subtract = buckets.last_by_subtraction();
    if (subtract) {
      count(buckets.pure(), counts_);
      combine<-1>(uncounted_, block_.marginals.data(), counts_.data());
    }
    std::uint32_t observations = 0;  // of the configuration so far
    for (const Bucket& bucket : buckets.list()) {
      // A configuration's first bucket is counted straight into its totals.
      Counts& counts = observations == 0 ? totals_ : counts_;
      if (!subtract || &bucket != &buckets.list().back()) {
        // Under a shared prior, a configuration of one row has the same terms in every lane.
        const bool is_alone = observations == 0 && bucket.ends_configuration && bucket.size == 1;
        if (subtract || !is_alone || input_.shared_priors == nullptr) count(bucket, counts);
      } else if (observations == 0) {
        counts = uncounted_;
      } else {
        combine<-1>(counts, uncounted_.data(), totals_.data());
      }
      reduce(counts, bucket.size, bucket.state + 1);
      if (observations > 0) combine<1>(totals_, totals_.data(), counts_.data());
      observations += bucket.size;
      if (!bucket.ends_configuration) continue;
      reduce(totals_, observations, 0);
      if (subtract) combine<-1>(uncounted_, uncounted_.data(), totals_.data());
      observations = 0;
    }
    const int end = std::min(input_.lanes, block_.groups.back().first_lane + kLanes);
    for (int lane = block_.groups.front().first_lane; in_every_lane_ != 0 && lane < end; ++lane)
      sums_[lane] += in_every_lane_;
  }

 private:
  using Ints = typename Isa::Ints;
  using Floats = typename Isa::Floats;
  using Counts = std::array<std::int32_t, kCellsPerBlock>;

  BNFASTCORE_DETAIL_INLINE void count(const Bucket& bucket, Counts& counts) {
    if (input_.tallies == nullptr) {
      Isa::count(block_, *input_.buckets, bucket, false, counts.data());
    } else {
      std::copy_n(input_.tallies + bucket.number * cells_, cells_, counts.data());
    }
  }

  template <int Sign>
  BNFASTCORE_DETAIL_INLINE void combine(Counts& out, const std::int32_t* a,
                                        const std::int32_t* b) const {
    const int cells = cells_;
    for (int cell = 0; cell < cells; cell += Isa::kWidth) {
      Ints left;
      Ints right;
      load(left, a + cell);
      load(right, b + cell);
      store(&out[cell], left + right * Sign);
    }
  }

  /// Adds the terms of a bucket, whose `entry` is its state plus 1, or with `entry` 0 subtracts
  /// those of a configuration.
  BNFASTCORE_DETAIL_INLINE void reduce(const Counts& counts, std::uint32_t size,
                                       std::uint32_t entry) {
    const SharedPrior* const shared =
        input_.shared_priors == nullptr ? nullptr : input_.shared_priors + entry;
    const float prior = shared != nullptr ? shared->count
                        : entry > 0       ? input_.cell_prior
                                          : input_.configuration_prior;
    const bool entropy = prior == 0;
    const float factor = (entry > 0 ? 1.0F : -1.0F) * (entropy ? input_.unit : 1);
    if (entropy && size == 1) return;  // one row has none
    if (shared != nullptr && size == 1) {
      in_every_lane_ += factor * shared->terms[1];
      return;
    }
    if constexpr (Isa::kTableSize > 0) {
      if (size < Isa::kTableSize && (entropy || shared != nullptr)) {
        return reduce_by(entropy ? TabulatedTerm<Isa>{x_ln_x_, x_ln_x_[size]}
                                 : TabulatedTerm<Isa>{shared->terms.data(), 0},
                         counts, size, factor);
      }
    }
    if (entropy)
      return reduce_by(EntropyTerm<Isa>{1 / static_cast<float>(size)}, counts, size, factor);
    if (shared != nullptr && input_.unit == 1)
      return reduce_by(StirlingTerm<Isa>{prior, shared->stirling_offset}, counts, size, factor);
    const float* const states = shared != nullptr ? nullptr : input_.table->states().data();
    reduce_by(DirichletTerm<Isa>{states, prior, input_.unit}, counts, size, factor);
  }

  /// Adds to each lane's sum the term of each of its states, the one without a slot too.
  template <class Term>
  BNFASTCORE_DETAIL_INLINE void reduce_by(const Term& term, const Counts& counts,
                                          std::uint32_t size, float factor) {
    // The parts of a group go side by side, since each term is a long chain of operations.
    constexpr int kParts = std::min(2, kLanes / Isa::kWidth);
    const int lanes = input_.lanes;
    float* const sums = sums_;
    Term terms[2] = {term, term};
    for (const Group group : block_.groups) {
      if (group.first_lane >= lanes) break;
      for (int first = 0; first < kLanes; first += kParts * Isa::kWidth) {
        Floats sum[kParts] = {};
        Ints last_state[kParts] = {};
#pragma GCC unroll 2
        for (int part = 0; part < kParts; ++part) {
          terms[part].start(sum[part], group.first_lane + first + part * Isa::kWidth);
          last_state[part] += static_cast<std::int32_t>(size);
        }
        for (int slot = group.first_slot; slot < group.first_slot + group.slots; ++slot) {
#pragma GCC unroll 2
          for (int part = 0; part < kParts; ++part) {
            Ints count;
            load(count, &counts[slot * kLanes + first + part * Isa::kWidth]);
            last_state[part] -= count;
            terms[part].add(sum[part], count);
          }
        }
#pragma GCC unroll 2
        for (int part = 0; part < kParts; ++part) {
          float* const own = sums + group.first_lane + first + part * Isa::kWidth;
          terms[part].add(sum[part], last_state[part]);
          Floats so_far;
          load(so_far, own);
          store(own, so_far + sum[part] * factor);
        }
      }
    }
  }

  alignas(kCacheLine) Counts counts_;     ///< Of one bucket.
  alignas(kCacheLine) Counts totals_;     ///< Of the configuration so far.
  alignas(kCacheLine) Counts uncounted_;  ///< Of this configuration and those to come.
  const PassInput& input_;
  const Block& block_;
  float* sums_;
  const float* x_ln_x_ = x_ln_x_table();
  int cells_;
  float in_every_lane_ = 0;  ///< The terms of single rows, which no further parent can part.
};

/// Adds to the sums of one block's lanes.
template <class Isa>
BNFASTCORE_DETAIL_INLINE void extension_pass(const PassInput& input, float* sums) {
  BlockPass<Isa>(input, sums).run();
}

}  // namespace bnfastcore::detail
