// Message passing on a query's junction tree. One propagator belongs to one thread.
//
// Collecting multiplies probabilities and rescales each message. That cannot save a state which a
// thousand observations push 10^-400 below another and the next thousand bring back. So if the
// processor reports an underflow, the pass is redone in logarithms. So it is if a message is
// subnormal: that can come about exactly, with no report, and dividing by it would overflow.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/tree/clique_plan.hpp"
#include "bnfastcore/infer/tree/projection.hpp"

namespace bnfastcore::detail {

struct Probabilities {
  static constexpr double kZero = 0;
  static double from(double probability) { return probability; }
  static double times(double a, double b) { return a * b; }
  static double plus(double a, double b) { return a + b; }
  static double inverse(double a) { return 1 / a; }
  static bool too_small(double a) { return a > 0 && a < std::numeric_limits<double>::min(); }
};

struct Logarithms {
  static constexpr double kZero = -kInfinity;
  static double from(double probability) { return std::log(probability); }
  static double times(double a, double b) { return a + b; }
  static double plus(double a, double b) {
    return a == kZero ? b : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
  }
  static double inverse(double a) { return -a; }
  static bool too_small(double /*a*/) { return false; }
};

/// The logarithm of a long product, at the price of few logarithms.
class LogProduct {
 public:
  void multiply(Probabilities /*domain*/, double factor) {
    pending_ *= factor;
    if (pending_ < 1e-100 || pending_ > 1e100) logarithm_ += std::log(std::exchange(pending_, 1));
  }
  void multiply(Logarithms /*domain*/, double factor) { logarithm_ += factor; }
  double logarithm() const { return logarithm_ + std::log(pending_); }

 private:
  double logarithm_ = 0;
  double pending_ = 1;
};

enum class Combine : std::uint8_t { kSum, kMax };

class alignas(kCacheLine) Propagator {
 public:
  explicit Propagator(const CompiledModel& compiled) : compiled_(&compiled) {}

  /// After a cancellation, the next query must start again from `plan`.
  void obey(const Cancellation& cancellation) { cancellation_ = cancellation; }

  /// Shapes the tree, and returns the entries that its tables will have. Allocates none of them.
  double plan(const Query& query) {
    plan_.plan(*compiled_, query, cancellation_);
    return plan_.cells();
  }
  const CliquePlan& tree() const { return plan_; }

  /// Passes messages to the roots, and returns the logarithm of the sum, or maximum, of the needed
  /// CPTs' product. `values` has a code for each observed variable.
  double collect(const int* values, Combine combine = Combine::kSum) {
    values_ = values;
    cancellation_.tick(10 * compiled_->model().states().size());
    allocate();
    std::feclearexcept(FE_UNDERFLOW);
    const std::optional<double> result = collect_in<Probabilities>(combine);
    if (result && std::fetestexcept(FE_UNDERFLOW) == 0) return *result;

    const double exact = collect_in<Logarithms>(combine).value_or(-kInfinity);
    // What follows needs only each variable's distribution given its separator, which is in range.
    for (int clique = 0; clique < plan_.cliques(); ++clique) {
      double* const message = message_of(clique);
      for_each_entry(clique, [&](double& entry, std::size_t index) {
        entry = entry == Logarithms::kZero ? 0 : std::exp(entry - message[index]);
      });
      std::fill_n(message, places_[clique].message_size, 1.0);
    }
    return exact;
  }

  /// After summing, and if the evidence is possible, turns the tables into posteriors.
  void distribute() {
    for (int clique = plan_.cliques() - 1; clique >= 0; --clique) {
      const std::size_t size = places_[clique].message_size;
      double* const ratio = scratch_.data();
      std::fill_n(ratio, size, plan_.parent(clique) == CliquePlan::kNone ? 1.0 : 0.0);
      if (plan_.parent(clique) != CliquePlan::kNone) {
        projection_.set_separator(plan_, clique);
        add_projection(plan_.parent(clique), ratio, 1);
      }
      const double* const message = message_of(clique);
      cancellation_.for_each(size, [=](std::size_t index) {
        ratio[index] /= message[index] > 0 ? message[index] : 1;
      });
      for_each_entry(clique, [&](double& entry, std::size_t index) { entry *= ratio[index]; });
    }
  }

  /// After `distribute`: a target's posterior.
  void marginal(int variable, double* out) {
    const int clique = plan_.clique_of(variable);
    const int states = compiled_->model().states()[variable];
    if (clique == CliquePlan::kNone) {
      for (int state = 0; state < states; ++state) out[state] = state == values_[variable] ? 1 : 0;
      return;
    }
    const std::size_t size = places_[clique].message_size;
    for (int state = 0; state < states; ++state) {
      const double* const row = table_of(clique) + state * size;
      out[state] = std::reduce(row, row + size);
    }
  }

  /// After `distribute`: adds the posterior of a joint query's targets to a row-major table.
  void add_joint(const std::vector<int>& targets, double* out) {
    std::size_t first = 0;
    std::size_t stride = 1;
    for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
      first += place_axis(*target, stride);
      stride *= compiled_->model().states()[*target];
    }
    add_projection(plan_.joint_home(), out + first, 1);
  }

  /// After `distribute`: adds each needed family's posterior, times a weight, to its counts.
  void add_expected_counts(std::vector<std::vector<double>>& counts, double weight) {
    for (std::size_t index = 0; index < plan_.cpts().size(); ++index) {
      const int child = plan_.cpts()[index];
      add_projection(plan_.home(index), counts[child].data() + place_family(child), weight);
    }
  }

  /// After `collect`: sets the unobserved values from the roots down. `choose(states, weight)`
  /// picks a state, given each one's weight under the values chosen so far.
  template <class Choose>
  void complete(int* values, const Choose& choose) {
    for (int clique = plan_.cliques() - 1; clique >= 0; --clique) {
      std::size_t index = 0;
      for (const int axis : plan_.separator(clique))
        index = index * plan_.states(axis) + values[plan_.variable(axis)];
      const double* const column = table_of(clique) + index;
      const std::size_t size = places_[clique].message_size;
      values[plan_.variable(clique)] =
          choose(plan_.states(clique), [&](int state) { return column[state * size]; });
    }
  }

 private:
  /// A clique's table, followed by its message: the table with its own variable taken out.
  struct Place {
    std::size_t start;
    std::size_t message_size;
  };

  double* table_of(int clique) { return &entries_[places_[clique].start]; }
  double* message_of(int clique) {
    return table_of(clique) + plan_.states(clique) * places_[clique].message_size;
  }

  void allocate() {
    places_.clear();
    std::size_t end = 0;
    std::size_t largest = 0;
    for (int clique = 0; clique < plan_.cliques(); ++clique) {
      std::size_t size = 1;
      for (const int axis : plan_.separator(clique)) size *= plan_.states(axis);
      places_.push_back({end, size});
      end += size * (plan_.states(clique) + 1);
      largest = std::max(largest, size);
    }
    grow(entries_, end);
    grow(scratch_, largest);
    projection_.resize(plan_.cliques());
  }

  void grow(std::vector<double>& memory, std::size_t size) const {
    if (memory.size() >= size) return;
    memory = std::vector<double>();  // or both would be held at once
    memory = cancellation_.zeros(size);
  }

  /// Visits a clique's entries, each with its index in the message.
  template <class Visit>
  void for_each_entry(int clique, const Visit& visit) {
    const std::size_t size = places_[clique].message_size;
    double* row = table_of(clique);
    for (int state = 0; state < plan_.states(clique); ++state, row += size) {
      cancellation_.for_each(size, [&](std::size_t index) { visit(row[index], index); });
    }
  }

  /// Makes a variable an axis of the projection or, if it is observed, returns its offset.
  std::size_t place_axis(int variable, std::size_t stride) {
    if (plan_.clique_of(variable) == CliquePlan::kNone) return stride * values_[variable];
    projection_.set_stride(plan_.clique_of(variable), stride);
    return 0;
  }

  std::size_t place_family(int child) {
    std::size_t first = 0;
    compiled_->for_each_axis(
        child, [&](int member, std::size_t stride) { first += place_axis(member, stride); });
    return first;
  }

  /// Sums a clique's table onto the projection's axes. With no clique there is one entry, a 1.
  void add_projection(int clique, double* out, double weight) {
    if (clique == CliquePlan::kNone) {
      *out += weight;
      return;
    }
    const double* const table = table_of(clique);
    projection_.walk(plan_, clique, cancellation_, [=](std::size_t entry, std::size_t index) {
      out[index] += weight * table[entry];
    });
  }

  /// Multiplies a clique's table by `factor(index)` along the projection's axes.
  template <class Domain, class Factor>
  void absorb(int clique, const Factor& factor) {
    double* const table = table_of(clique);
    if (std::exchange(filled_[clique], 1) == 0) {
      projection_.walk(plan_, clique, cancellation_,
                       [=](std::size_t entry, std::size_t index) { table[entry] = factor(index); });
    } else {
      projection_.walk(plan_, clique, cancellation_, [=](std::size_t entry, std::size_t index) {
        table[entry] = Domain::times(table[entry], factor(index));
      });
    }
  }

  /// Nothing if a message is too small for the domain.
  template <class Domain>
  std::optional<double> collect_in(Combine combine) {
    LogProduct result;
    filled_.assign(plan_.cliques(), 0);
    for (std::size_t index = 0; index < plan_.cpts().size(); ++index) {
      const int child = plan_.cpts()[index];
      const double* const slice = compiled_->table(child) + place_family(child);
      if (plan_.home(index) == CliquePlan::kNone) {
        result.multiply(Domain{}, Domain::from(*slice));
      } else {
        absorb<Domain>(plan_.home(index),
                       [=](std::size_t entry) { return Domain::from(slice[entry]); });
      }
    }
    for (int clique = 0; clique < plan_.cliques(); ++clique) {
      double* const message = message_of(clique);
      const std::size_t size = places_[clique].message_size;
      std::fill_n(message, size, Domain::kZero);
      if (combine == Combine::kSum) {
        for_each_entry(clique, [=](double entry, std::size_t index) {
          message[index] = Domain::plus(message[index], entry);
        });
      } else {
        for_each_entry(clique, [=](double entry, std::size_t index) {
          message[index] = std::max(message[index], entry);
        });
      }
      const double largest = std::reduce(message, message + size, Domain::kZero,
                                         [](double a, double b) { return std::max(a, b); });
      if (std::any_of(message, message + size, [](double a) { return Domain::too_small(a); }))
        return std::nullopt;
      if (largest == Domain::kZero) return -kInfinity;
      result.multiply(Domain{}, largest);
      if (plan_.parent(clique) == CliquePlan::kNone) continue;
      const double scale = Domain::inverse(largest);
      projection_.set_separator(plan_, clique);
      absorb<Domain>(plan_.parent(clique),
                     [=](std::size_t index) { return Domain::times(message[index], scale); });
    }
    return result.logarithm();
  }

  const CompiledModel* compiled_;
  Cancellation cancellation_;
  CliquePlan plan_;
  Projection projection_;
  const int* values_ = nullptr;
  std::vector<Place> places_;
  std::vector<double> entries_, scratch_;
  std::vector<std::uint8_t> filled_;  ///< By clique, whether its table has had its first factor.
};

}  // namespace bnfastcore::detail
