// A dynamic Bayesian network, and the ordinary one that it is over some steps.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/data/slices.hpp"
#include "bnfastcore/local/kinds.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore {

/// The model is over the columns of a lagged table, and holds at every step.
struct DynamicModel {
  DynamicModel(Slices own_slices, Model own_model)
      : slices(std::move(own_slices)), model(std::move(own_model)) {
    const std::vector<Slot>& slots = slices.slots();
    if (model.variables() != static_cast<int>(slots.size()))
      detail::fail("the model has ", model.variables(), " variables, not ", slots.size());
    const auto is_fixed = [&](const Slot& slot) { return slices.is_static(slot.variable); };
    for (int column = 0; column < model.variables(); ++column) {
      const Slot& slot = slots[column];
      const int states = slot.is_baseline ? slices.baselines()[slot.variable].bins()
                                          : model.states()[slot.variable];
      if (model.states()[column] != states ||
          model.continuous(column) != model.continuous(slot.variable) ||
          (slot.is_baseline && model.continuous(column)))
        detail::fail(detail::Named{column}, " does not have the states of its variable");
      for (const int parent : model.parents()[column]) {
        const bool is_earlier = is_fixed(slots[parent]) || slots[parent].step < 0;
        if (slot.is_baseline || (slot.step < 0 && !is_earlier) ||
            (is_fixed(slot) && !is_fixed(slots[parent])))
          detail::fail(detail::Named{parent}, " cannot be a parent of ", detail::Named{column});
      }
    }
  }

  Slices slices;
  Model model;
};

struct Unrolled {
  Model model;
  std::vector<Slot> slots;  ///< By variable of that model. The static ones come first.
};

namespace detail {

/// The same distribution, for values that are larger by so much.
inline AnyDistribution shifted(const AnyDistribution& local, double shift) {
  Domain domain = local->domain();
  Scale scale = *domain.scale;
  if (scale.knots.empty()) scale.knots = scale.normal_scores = {0, std::max(1.0, std::abs(shift))};
  for (double& knot : scale.knots) knot += shift;
  for (double& edge : scale.edges) edge += shift;
  scale.lowest += shift;
  scale.highest += shift;
  scale.whole = false;
  scale.step = 0;
  domain.scale = checked_scale(std::move(scale));
  return kind_named(local->kind(), domain).rebuild(local->parameters(), domain);
}

/// The distribution of a column of the lagged table at a time, in its variable's own units.
inline AnyDistribution local_at(const DynamicModel& dynamic, int column, double time,
                                double level) {
  const Slot& slot = dynamic.slices.slots()[column];
  const Baseline& baseline = dynamic.slices.baselines()[slot.variable];
  if (slot.is_baseline) {
    Cpt certain(baseline.bins(), std::vector<double>(baseline.bins()));
    certain.table[baseline.bin(time)] = 1;
    return certain;
  }
  const AnyDistribution& local = dynamic.model.locals()[column];
  return baseline && dynamic.model.continuous(column) ? shifted(local, level + baseline.at(time))
                                                      : local;
}

/// Over the steps from `first` to `last`, where step 0 is at the time `now`. The earliest steps, as
/// many as there are lags, stand for the past columns of the lagged table. `levels` are a group's,
/// by variable.
inline Unrolled unroll_between(const DynamicModel& dynamic, int first, int last, Time now,
                               const std::vector<double>& levels) {
  const Slices& slices = dynamic.slices;
  const std::vector<Slot>& columns = slices.slots();
  const int first_present = first + slices.lags();
  std::vector<int> of_a_step;  // the columns that each step repeats
  std::vector<int> sources;    // by variable of the result, its column
  std::vector<Slot> slots;
  for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
    if (slices.is_static(columns[column].variable)) {
      sources.push_back(column);
      slots.push_back(columns[column]);
    } else if (columns[column].step == 0) {
      of_a_step.push_back(column);
    }
  }
  const double size = (1.0 + last - first) * static_cast<double>(of_a_step.size());
  if (size + static_cast<double>(slots.size()) > kMaxVariables) {
    fail<TooLargeError>("over ", last, " steps the network has ", size, " variables; the limit is ",
                        kMaxVariables);
  }
  for (int step = first; step <= last; ++step) {
    for (const int column : of_a_step) {
      const Slot& slot = columns[column];
      if (step < first_present && slot.is_baseline) continue;
      sources.push_back(step < first_present ? slices.column(slot.variable, first_present - step)
                                             : column);
      slots.push_back({slot.variable, step, slot.is_baseline});
    }
  }
  const auto key = [&](const Slot& slot) {
    const int step = slices.is_static(slot.variable) ? 0 : slot.step - first;
    return 2 * (static_cast<std::size_t>(step) * slices.variables() + slot.variable) +
           (slot.is_baseline ? 1 : 0);
  };
  std::vector<int> numbers(2 * static_cast<std::size_t>(1 + last - first) * slices.variables());
  for (int number = 0; number < static_cast<int>(slots.size()); ++number)
    numbers[key(slots[number])] = number;

  Parents parents(slots.size());
  std::vector<AnyDistribution> locals;
  for (std::size_t number = 0; number < slots.size(); ++number) {
    const int column = sources[number];
    for (const int parent : dynamic.model.parents()[column]) {
      Slot moved = columns[parent];
      moved.step += slots[number].step - columns[column].step;
      parents[number].push_back(numbers[key(moved)]);
    }
    const auto time = static_cast<double>(now + slots[number].step);
    locals.push_back(local_at(dynamic, column, time, levels[slots[number].variable]));
  }
  return {{std::move(parents), std::move(locals)}, std::move(slots)};
}

inline void check_steps(int steps) {
  if (steps < 1 || steps > kMaxVariables)
    fail("steps must be from 1 to ", kMaxVariables, ", not ", steps);
}

}  // namespace detail

/// The network over so many steps after the table that was learned from. Step 0 and the steps
/// before it are there for evidence, and know nothing of each other. Where groups have
/// levels of their own, it is for one at the mean.
inline Unrolled unroll(const DynamicModel& dynamic, int steps) {
  detail::check_steps(steps);
  return detail::unroll_between(dynamic, 1 - dynamic.slices.lags(), steps,
                                dynamic.slices.last_time(),
                                std::vector<double>(dynamic.slices.variables()));
}

}  // namespace bnfastcore
