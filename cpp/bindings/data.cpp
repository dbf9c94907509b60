// Columns and tables of codes.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/data/resample.hpp"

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
  const py::gil_scoped_release release;
  const int* const code_of = codes.data();
  const std::size_t known = codes.size();
  return std::make_shared<Column>(rows, states, [=](std::size_t row) {
    const auto index = static_cast<std::size_t>(index_of[row]);
    return index < known ? code_of[index] : -1;
  });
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

Dataset make_dataset(const std::vector<SharedColumn>& columns, const Array<std::uint32_t>& counts) {
  for (const SharedColumn& column : columns) {
    if (!column) detail::fail("a column is None");
  }
  return DatasetAccess::make({columns.begin(), columns.end()}, to_vector(counts));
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
  py::class_<Column, SharedColumn>(module, "Column")
      .def(py::init(&make_column))
      .def_property_readonly("states", &Column::states)
      .def_property_readonly("missing", &Column::missing)
      .def("codes", &codes_of)
      .def(py::pickle(
          [](const Column& column) { return py::make_tuple(codes_of(column), column.states()); },
          [](const py::tuple& state) {
            const auto codes = state[0].cast<Array<std::uint16_t>>();
            return std::make_shared<Column>(codes.size(), state[1].cast<int>(),
                                            [&](std::size_t row) { return codes.data()[row]; });
          }));

  py::class_<Dataset>(module, "Dataset")
      .def(py::init(&make_dataset))
      .def_property_readonly("rows", &Dataset::rows)
      .def_property_readonly("observations", &Dataset::observations)
      .def_property_readonly("has_missing", &Dataset::has_missing)
      .def("columns", &columns_of)
      .def("counts", [](const Dataset& data) { return to_array(DatasetAccess::counts(data)); })
      .def(
          "resample",
          [](const Dataset& data, std::uint64_t seed) {
            detail::Random random(seed);
            return detail::resample(data, random);
          },
          WithoutGil())
      .def(py::pickle(
          [](const Dataset& data) {
            return py::make_tuple(columns_of(data), to_array(DatasetAccess::counts(data)));
          },
          [](const py::tuple& state) {
            return make_dataset(state[0].cast<std::vector<SharedColumn>>(),
                                state[1].cast<Array<std::uint32_t>>());
          }));

  module.def("check_shape", &detail::check_shape);
}

}  // namespace bnfastcore::bindings
