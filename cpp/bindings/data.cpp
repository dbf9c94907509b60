// Columns, their scales, and tables.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/data/resample.hpp"
#include "bnfastcore/stats/intraclass.hpp"
#include "bnfastcore/stats/serial_dependence.hpp"

namespace bnfastcore::bindings {
namespace {

using detail::Column;
using detail::DatasetAccess;
using SharedColumn = std::shared_ptr<Column>;

/// A row's code is `codes[indices[row]]`; the code `states` is a missing value.
SharedColumn make_column(const Array<std::int32_t>& indices, const std::vector<int>& codes,
                         int states) {
  const std::int32_t* const index_of = indices.data();
  const std::size_t rows = indices.size();
  const ReleaseGil release;
  const int* const code_of = codes.data();
  const std::size_t known = codes.size();
  return std::make_shared<Column>(rows, states, [=](std::size_t row) {
    const auto index = static_cast<std::size_t>(index_of[row]);
    return index < known ? code_of[index] : -1;
  });
}

using Numbers = std::vector<double>;
using SharedScale = std::shared_ptr<Scale>;

SharedScale make_scale(Numbers edges, Numbers knots, Numbers normal_scores, double lowest,
                       double highest, bool whole, double least_variance, double edge_margin,
                       double step, bool recorded) {
  Scale scale{std::move(edges), std::move(knots), std::move(normal_scores),
              lowest,           highest,          whole,
              least_variance,   edge_margin,      step,
              recorded};
  detail::check_scale(scale);
  return std::make_shared<Scale>(std::move(scale));
}

Scale scale_for(const Array<double>& values, const Array<double>& counts, bool copula,
                bool recorded, int bins, const Numbers& edges) {
  using detail::Numeric;
  const ReleaseGil release;
  Scale scale = detail::fit_scale(values, counts,
                                  copula     ? Numeric::kCopula
                                  : recorded ? Numeric::kRecorded
                                             : Numeric::kGaussian,
                                  bins, edges);
  detail::check_scale(scale);
  return scale;
}

Numbers bin_edges(const Array<double>& values, const Array<double>& weights, int bins,
                  bool uniform) {
  const ReleaseGil release;
  return detail::bin_edges(detail::Levels(values, detail::Span<double>(weights)), bins,
                           uniform ? detail::Binning::kUniform : detail::Binning::kQuantile);
}

SharedColumn make_continuous_column(const Array<double>& values, const SharedScale& scale) {
  if (!scale) detail::fail("a scale is None");
  const ReleaseGil release;
  return std::make_shared<Column>(to_vector(values), scale);
}

/// Python cannot change a scale, so it may hold one without const.
SharedScale scale_of(const Column& column) {
  return std::const_pointer_cast<Scale>(column.scale());
}

void register_scale(py::module_& module) {
  const Scale plain;
  py::class_<Scale, SharedScale>(module, "Scale")
      .def(py::init(&make_scale), py::kw_only(), py::arg("edges") = py::tuple(),
           py::arg("knots") = py::tuple(), py::arg("normal_scores") = py::tuple(),
           py::arg("lowest") = plain.lowest, py::arg("highest") = plain.highest,
           py::arg("whole") = plain.whole, py::arg("least_variance") = plain.least_variance,
           py::arg("edge_margin") = plain.edge_margin, py::arg("step") = plain.step,
           py::arg("recorded") = plain.recorded)
      .def_static("fit", &scale_for, py::arg("values"), py::arg("counts"), py::kw_only(),
                  py::arg("copula") = false, py::arg("recorded") = false,
                  py::arg("bins") = detail::kDefaultBins, py::arg("edges") = py::tuple())
      .def_readonly("edges", &Scale::edges)
      .def_readonly("edge_margin", &Scale::edge_margin)
      .def_readonly("knots", &Scale::knots)
      .def_readonly("normal_scores", &Scale::normal_scores)
      .def_readonly("lowest", &Scale::lowest)
      .def_readonly("highest", &Scale::highest)
      .def_readonly("step", &Scale::step)
      .def_readonly("recorded", &Scale::recorded)
      .def_readonly("whole", &Scale::whole)
      .def_readonly("least_variance", &Scale::least_variance)
      .def(py::pickle(
          [](const Scale& scale) {
            return py::make_tuple(scale.edges, scale.knots, scale.normal_scores, scale.lowest,
                                  scale.highest, scale.whole, scale.least_variance,
                                  scale.edge_margin, scale.step, scale.recorded);
          },
          [](const py::tuple& state) {
            return make_scale(state[0].cast<Numbers>(), state[1].cast<Numbers>(),
                              state[2].cast<Numbers>(), state[3].cast<double>(),
                              state[4].cast<double>(), state[5].cast<bool>(),
                              state[6].cast<double>(), state[7].cast<double>(),
                              state.size() > 8 ? state[8].cast<double>() : 0,
                              state.size() > 9 && state[9].cast<bool>());
          }));
}

template <class Code>
py::array codes_as(const Column& column) {
  Array<Code> codes(static_cast<py::ssize_t>(column.rows()));
  Code* const out = codes.mutable_data();
  for (std::size_t row = 0; row < column.rows(); ++row) out[row] = static_cast<Code>(column[row]);
  return codes;
}

py::array codes_of(const Column& column) {
  return column.states() <= UINT8_MAX ? codes_as<std::uint8_t>(column)
                                      : codes_as<std::uint16_t>(column);
}

using RowNumbers = Array<std::uint32_t>;
using RowsSet = std::map<int, RowNumbers>;

Dataset make_dataset(const std::vector<SharedColumn>& columns, const Array<std::uint32_t>& counts,
                     const Array<double>& weights, const RowsSet& interventions) {
  for (const SharedColumn& column : columns) {
    if (!column) detail::fail("a column is None");
  }
  detail::Observations observed{to_vector(counts), to_vector(weights)};
  for (const auto& [variable, rows] : interventions)
    observed.interventions[variable] = to_vector(rows);
  return DatasetAccess::observed({columns.begin(), columns.end()}, std::move(observed));
}

const detail::Grouping& grouping_of(const Dataset& data) {
  return DatasetAccess::observations(data).grouping;
}

Dataset with_grouping(const Dataset& data, detail::Grouping grouping) {
  detail::Observations changed = DatasetAccess::observations(data);
  changed.grouping = std::move(grouping);
  return DatasetAccess::observed(DatasetAccess::columns(data), std::move(changed));
}

Dataset with_columns(const Dataset& data, const std::vector<SharedColumn>& columns) {
  if (detail::is_in(nullptr, columns)) detail::fail("a column is None");
  return detail::with_columns(data, {columns.begin(), columns.end()});
}

RowsSet interventions_of(const Dataset& data) {
  RowsSet interventions;
  for (const auto& [variable, rows] : data.interventions())
    interventions.emplace(variable, to_array(rows));
  return interventions;
}

Dataset take(const Dataset& data, const RowNumbers& numbers) {
  const std::vector<std::uint32_t> rows = to_vector(numbers);
  const ReleaseGil release;
  detail::check_shape(rows.size(), data.variables());
  for (const std::uint32_t row : rows) {
    if (row >= data.rows()) detail::fail("there is no row ", row);
  }
  return detail::take_rows(data, rows);
}

/// Columns have no changing member, so Python may hold them without const.
std::vector<SharedColumn> columns_of(const Dataset& data) {
  std::vector<SharedColumn> columns;
  for (const auto& column : DatasetAccess::columns(data))
    columns.push_back(std::const_pointer_cast<Column>(column));
  return columns;
}

}  // namespace

void register_data(py::module_& module) {
  register_scale(module);
  py::class_<Column, SharedColumn>(module, "Column")
      .def(py::init(&make_column))
      .def_property_readonly("states", &Column::states)
      .def_property_readonly("missing", &Column::missing)
      .def("codes", &codes_of)
      .def_property_readonly("levels", &Column::levels)
      .def("with_levels",
           [](Column column, Numbers levels) {
             return std::move(column).with_levels(std::move(levels));
           })
      .def_static("continuous", &make_continuous_column)
      .def_property_readonly("scale", &scale_of)
      .def("values", [](const Column& column) { return to_array(column.measured()); })
      .def(py::pickle(
          [](const Column& column) -> py::tuple {
            if (column.continuous())
              return py::make_tuple(to_array(column.measured()), scale_of(column));
            return py::make_tuple(codes_of(column), column.states(), column.levels());
          },
          [](const py::tuple& state) {
            if (py::isinstance<Scale>(state[1]))
              return make_continuous_column(state[0].cast<Array<double>>(),
                                            state[1].cast<SharedScale>());
            const auto codes = state[0].cast<Array<std::uint16_t>>();
            Column column(codes.size(), state[1].cast<int>(),
                          [&](std::size_t row) { return codes.data()[row]; });
            return std::make_shared<Column>(std::move(column).with_levels(
                state.size() > 2 ? state[2].cast<Numbers>() : Numbers{}));
          }));

  py::class_<Dataset>(module, "Dataset")
      .def(py::init(&make_dataset), py::arg("columns"), py::arg("counts"),
           py::arg("weights") = py::tuple(), py::arg("interventions") = py::dict())
      .def_property_readonly("rows", &Dataset::rows)
      .def_property_readonly("observations", &Dataset::observations)
      .def_property_readonly("sample_size", &Dataset::sample_size)
      .def_property_readonly("has_missing", &Dataset::has_missing)
      .def_property_readonly("has_continuous", &Dataset::has_continuous)
      .def("columns", &columns_of)
      .def("counts", [](const Dataset& data) { return to_array(DatasetAccess::counts(data)); })
      .def("weights", [](const Dataset& data) { return to_array(data.weights()); })
      .def("interventions", &interventions_of)
      .def("groups", [](const Dataset& data) { return to_array(data.groups()); })
      .def("units", [](const Dataset& data) { return to_array(grouping_of(data).units()); })
      .def("take", &take)
      .def("with_columns", &with_columns)
      .def("with_groups",
           [](const Dataset& data, const RowNumbers& groups) {
             return data.with_groups(to_vector(groups));
           })
      .def("with_counts",
           [](const Dataset& data, const Array<std::uint32_t>& counts) {
             return detail::with_counts(data, to_vector(counts));
           })
      .def(
          "resample",
          [](const Dataset& data, std::uint64_t seed) {
            detail::Random random(seed);
            return detail::resample(data, random);
          },
          WithoutGil())
      .def(py::pickle(
          [](const Dataset& data) {
            const detail::Grouping& grouping = grouping_of(data);
            return py::make_tuple(columns_of(data), to_array(DatasetAccess::counts(data)),
                                  to_array(data.weights()), interventions_of(data),
                                  to_array(grouping.groups), to_array(grouping.blocks),
                                  grouping.previous);
          },
          [](const py::tuple& state) {
            const Dataset data = make_dataset(
                state[0].cast<std::vector<SharedColumn>>(), state[1].cast<Array<std::uint32_t>>(),
                state[2].cast<Array<double>>(), state[3].cast<RowsSet>());
            return with_grouping(
                data, {to_vector(state[4].cast<RowNumbers>()),
                       to_vector(state[5].cast<RowNumbers>()), state[6].cast<std::vector<int>>()});
          }));

  module.def("design_effect", &detail::design_effect, WithoutGil());
  module.def(
      "serial_dependence",
      [](const Dataset& data) { return detail::SerialDependence(data).variables(); }, WithoutGil());
  module.def("bin_edges", &bin_edges);
  module.def("check_shape", &detail::check_shape);
}

}  // namespace bnfastcore::bindings
