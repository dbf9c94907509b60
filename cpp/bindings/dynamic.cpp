// Lagged tables, and the dynamic networks that are learned from them.
#include "bnfastcore/learn/dynamic.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/infer/forecast.hpp"

namespace bnfastcore::bindings {
namespace {

using Doubles = std::vector<double>;

std::vector<std::tuple<int, int, bool>> as_tuples(const std::vector<Slot>& slots) {
  std::vector<std::tuple<int, int, bool>> tuples;
  tuples.reserve(slots.size());
  for (const Slot& slot : slots) tuples.emplace_back(slot.variable, slot.step, slot.is_baseline);
  return tuples;
}

Slices find_slices(const Dataset& data, const Array<Time>& times, int lags,
                   const std::vector<int>& statics, bool detrend, std::optional<int> threads) {
  const LagOptions lagging{lags, to_vector(times), statics, detrend};
  return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    Options options;
    options.threads = threads;
    options.progress = progress;
    return detail::slices_for(data, detail::Timeline(data, lagging.times), lagging, options);
  });
}

Dataset lagged_table(const Slices& slices, const Dataset& data, const Array<Time>& times,
                     std::optional<Time> after) {
  std::vector<Time> steps = to_vector(times);
  const ReleaseGil release;
  const detail::Timeline timeline(data, std::move(steps));
  return detail::lagged_table(data, timeline, slices, after);
}

/// For each variable that changes, the probabilities of its states, or its mean, its sd and these
/// quantiles, at each step of each group. Then the largest standard error of a sampled probability,
/// or of a mean in sds.
py::tuple forecast_numbers(const DynamicModel& dynamic, const Dataset& history, int steps,
                           const Array<Time>& times, const Doubles& levels,
                           std::optional<std::size_t> samples, std::uint64_t seed) {
  const std::vector<Time> given = to_vector(times);
  std::vector<Doubles> numbers(dynamic.slices.changing().size());
  double error = 0;
  run_here([&](const ProgressCallback& progress) {
    for (const Forecast& own :
         forecast(dynamic, history, steps, given, {samples, seed, 1, progress})) {
      for (std::size_t place = 0; place < own.size(); ++place) {
        const Posterior& posterior = own[place];
        Doubles& out = numbers[place % numbers.size()];
        out.insert(out.end(), posterior.probabilities.begin(), posterior.probabilities.end());
        const double unit = posterior.continuous ? posterior.continuous->sd() : 1;
        for (const double own_error : posterior.standard_errors)
          error = std::max(error, own_error / unit);
        if (!posterior.continuous) continue;
        out.insert(out.end(), {posterior.continuous->mean(), unit});
        for (const double level : levels) out.push_back(posterior.continuous->quantile(level));
      }
    }
  });
  py::list arrays;
  for (const Doubles& own : numbers) arrays.append(to_array(own));
  return py::make_tuple(arrays, error);
}

}  // namespace

void register_dynamic(py::module_& module) {
  py::class_<Baseline>(module, "Baseline")
      .def(py::init<double, double, Doubles, Doubles, Doubles, Doubles, Doubles, bool>())
      .def_readonly("first", &Baseline::first)
      .def_readonly("last", &Baseline::last)
      .def_readonly("levels", &Baseline::levels)
      .def_readonly("frequencies", &Baseline::frequencies)
      .def_readonly("cosines", &Baseline::cosines)
      .def_readonly("sines", &Baseline::sines)
      .def_readonly("edges", &Baseline::edges)
      .def_readonly("by_group", &Baseline::by_group);

  py::class_<Slices>(module, "Slices")
      .def(py::init<int, const std::vector<int>&, std::vector<Baseline>, Time>())
      .def_static("find", &find_slices)
      .def_property_readonly("lags", &Slices::lags)
      .def_property_readonly("changing", &Slices::changing)
      .def_property_readonly("baselines", &Slices::baselines)
      .def_property_readonly("last_time", &Slices::last_time)
      .def("slots", [](const Slices& slices) { return as_tuples(slices.slots()); })
      .def("column", &Slices::column)
      .def("table", &lagged_table)
      .def("order_of_time", [](const Slices& slices, const Dataset& table) {
        const Knowledge known = detail::order_of_time(table, slices);
        return std::pair(known.roots, known.forbidden);
      });

  py::class_<DynamicModel>(module, "DynamicModel")
      .def(py::init<Slices, Model>())
      .def("forecast", &forecast_numbers)
      .def("unroll", [](const DynamicModel& dynamic, int steps) {
        const Unrolled unrolled = unroll(dynamic, steps);
        py::list scales;
        for (int variable = 0; variable < unrolled.model.variables(); ++variable)
          scales.append(std::const_pointer_cast<Scale>(unrolled.model.scale(variable)));
        return py::make_tuple(unrolled.model, unrolled.model.parents(), as_tuples(unrolled.slots),
                              scales);
      });
}

}  // namespace bnfastcore::bindings
