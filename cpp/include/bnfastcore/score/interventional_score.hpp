// Any score, for a table with interventions: each family is scored on the rows in which its child
// was not set. Variables that were set in the same rows share one inner score.
//
// Each inner score has covariances of its own, which for an experiment on every variable would take
// cubic memory. So only some are built. The others score single families from the rows, and take
// their passes as estimates from the score that leaves out the fewest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/interventions.hpp"
#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/score/enumeration.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// The score of a variable that was set in every row: the table says nothing of its parents.
class NoEvidence final : public DataScore {
 public:
  using DataScore::DataScore;
  void build(int /*threads*/, const Budget& /*budget*/) override {}
  FamilyScore score_any(int /*child*/, Span<Variable> /*parents*/,
                        Worker& /*worker*/) const override {
    return {0, 0};
  }
  void extend(Span<Pass> /*batch*/, Extensions* /*out*/, Worker& /*worker*/) const override {}
  double ceiling(const Family& /*family*/) const override { return 0; }
  double bound(const Family& /*family*/) const override { return 0; }
  double cost() const override { return 1; }
};

class InterventionalScore final : public DataScore {
 public:
  /// `make(table)` returns the score of a table without interventions.
  template <class Make>
  InterventionalScore(const Dataset& data, const Make& make)
      : DataScore(data.variables()),
        rows_(static_cast<double>(data.rows())),
        has_continuous_(data.has_continuous()) {
    std::map<std::vector<std::uint32_t>, std::size_t> numbers;  // by the rows left out
    const std::vector<std::uint32_t> none;
    for (int child = 0; child < variables(); ++child) {
      const auto set = data.interventions().find(child);
      const auto& rows = set == data.interventions().end() ? none : set->second;
      part_numbers_.push_back(numbers.try_emplace(rows, numbers.size()).first->second);
    }
    check_memory(data, numbers.size());
    parts_.resize(numbers.size());
    std::vector<std::size_t> left_out(numbers.size());
    for (const auto& [rows, number] : numbers) {
      left_out[number] = rows.size();
      if (const std::optional<Dataset> left = without_rows(data, rows)) {
        parts_[number] = make(*left);
        informed_.push_back(number);
      } else {
        parts_[number] = std::make_unique<NoEvidence>(variables());
      }
    }
    sort_stably(informed_, [&](std::size_t a, std::size_t b) { return left_out[a] < left_out[b]; });
    // Estimates serve worst where the most rows are left out, so those parts are built.
    borrows_.resize(parts_.size());
    for (std::size_t rank = 1; rank + most_built(data) <= informed_.size(); ++rank)
      borrows_[informed_[rank]] = true;
  }

  void build(int threads, const Budget& budget) override {
    for (std::size_t number = 0; number < parts_.size(); ++number) {
      if (!borrows_[number] && !budget.interrupted()) parts_[number]->build(threads, budget);
      built_ = built_ && !budget.interrupted();
    }
  }

  std::unique_ptr<Worker> worker() const override {
    auto scratch = std::make_unique<Scratch>();
    for (const auto& part : parts_) scratch->parts.push_back(part->worker());
    return scratch;
  }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    return part_of(child).score_any(child, parents, worker_of(child, worker));
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    const auto is_short = [](const Pass& pass) { return pass.among != nullptr; };
    // A discrete table's parts know no shortlist but their own.
    if (!built_ ||
        (!has_continuous_ && !typical().takes_any_shortlist() && any_of(batch, is_short)))
      return LocalScore::extend(batch, out, worker);
    for (std::size_t first = 0, end = 0; first < batch.size(); first = end) {
      const int child = batch[first].family.child;
      while (end < batch.size() && &part_of(batch[end].family.child) == &part_of(child)) ++end;
      if (borrows_[part_numbers_[child]]) {
        for (std::size_t at = first; at < end; ++at) estimate(batch[at], out[at], worker);
      } else {
        part_of(child).extend({&batch[first], end - first}, out + first, worker_of(child, worker));
      }
    }
  }

  void shrink(const Family& family, double own, Extensions& out, Worker& worker) const override {
    part_of(family.child).shrink(family, own, out, worker_of(family.child, worker));
  }

  bool admissible(const Family& family) const override {
    return part_of(family.child).admissible(family);
  }
  double ceiling(const Family& family) const override {
    return part_of(family.child).ceiling(family);
  }
  double bound(const Family& family) const override { return part_of(family.child).bound(family); }
  double penalty(const Family& family) const override {
    return part_of(family.child).penalty(family);
  }

  double cost() const override { return typical().cost(); }
  double usual_cost() const override { return typical().usual_cost(); }
  std::size_t batch_size() const override { return typical().batch_size(); }
  bool favours_stages() const override { return typical().favours_stages(); }
  bool favours_shortlists() const override {
    return built_ && has_continuous_ && typical().favours_shortlists();
  }
  bool favours_regrowing() const override { return built_ && typical().favours_regrowing(); }

  std::vector<Adjacency> suggested_graphs(const Budget& budget) const override {
    return built_ ? typical().suggested_graphs(budget) : std::vector<Adjacency>{};
  }

  double listing_cost(const SearchSpace& space) const override {
    return enumeration_cost(space, std::min(cost(), 500 + 4 * rows_));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    return enumerate_sets(*this, space, budget);
  }

 private:
  struct Scratch : Worker {
    std::vector<std::unique_ptr<Worker>> parts;
  };

  /// The bytes of a part's rows, unless all columns are continuous, and of what building it adds.
  static std::pair<double, double> bytes_of_part(const Dataset& data) {
    const auto continuous = static_cast<double>(continuous_variables(data).size());
    const auto rows = static_cast<double>(data.rows());
    const double covariances = 8 * continuous * continuous;
    if (continuous == data.variables()) return {12 * rows + 64 * continuous, covariances};
    return {(40 + 3.0 * data.variables() + 8 * continuous) * rows,
            covariances + 8 * continuous * rows};
  }

  static std::size_t most_built(const Dataset& data) {
    constexpr double kBytes = 1e8;
    constexpr double kFewest = 8;
    return static_cast<std::size_t>(std::max(kFewest, kBytes / (1 + bytes_of_part(data).second)));
  }

  static void check_memory(const Dataset& data, std::size_t parts) {
    constexpr double kMostBytes = 8e9;
    const auto [each, built] = bytes_of_part(data);
    const double more = each * static_cast<double>(parts - 1) +
                        built * static_cast<double>(std::min(parts, most_built(data)) - 1);
    if (more > kMostBytes) {
      fail<TooLargeError>("the variables were set in ", parts - 1,
                          " different sets of rows, whose statistics need ", readable_bytes(more),
                          "; the limit is ", readable_bytes(kMostBytes));
    }
  }

  /// Answers a pass from the typical part, unless its gains must be sure.
  void estimate(Pass pass, Extensions& out, Worker& worker) const {
    if (pass.to_beat < kInfinity) return LocalScore::extend({&pass, 1}, &out, worker);
    Worker& typical_worker = *static_cast<Scratch&>(worker).parts[informed_.front()];
    const FamilyScore there = typical().score_one(pass.family, typical_worker);
    pass.score = there.score;
    out.work += there.work;
    typical().extend({&pass, 1}, &out, typical_worker);
    for (Extension& by : out.found) by.exact = false;
  }

  const DataScore& part_of(int child) const { return *parts_[part_numbers_[child]]; }
  Worker& worker_of(int child, Worker& worker) const {
    return *static_cast<Scratch&>(worker).parts[part_numbers_[child]];
  }
  /// The part that leaves out the fewest rows.
  const DataScore& typical() const { return *parts_[informed_.empty() ? 0 : informed_.front()]; }

  double rows_;
  bool has_continuous_;
  std::vector<std::unique_ptr<DataScore>> parts_;
  std::vector<std::size_t> informed_;      ///< Those that have rows, the fullest first.
  std::vector<bool> borrows_;              ///< By part, whether it is never built.
  std::vector<std::size_t> part_numbers_;  ///< By child.
  bool built_ = true;                      ///< Until a `build` is interrupted.
};

}  // namespace bnfastcore::detail
