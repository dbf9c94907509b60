// An LP solver written in Python, as the engine's.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/search/exact/linear_solver.hpp"

namespace bnfastcore::bindings {

/// It only borrows the object, so that it can be made and dropped without the GIL.
class PythonSolver final : public LinearSolver {
 public:
  explicit PythonSolver(py::handle solver) : solver_(solver) {}

  LinearSolution solve(const LinearProgramme& programme, int iterations) override {
    const AcquireGil acquire;
    const py::tuple answer =
        call_python(solver_.attr("solve"), to_array(programme.costs), to_array(programme.limits),
                    programme.equations,
                    py::make_tuple(to_array(programme.starts), to_array(programme.columns),
                                   to_array(programme.coefficients)),
                    to_array(programme.basic), iterations);
    return {answer[0].cast<bool>(), answer[1].cast<int>(), numbers<double>(answer[2]),
            numbers<double>(answer[3]), numbers<int>(answer[4])};
  }

  std::vector<double> probe(const std::vector<int>& rows, int iterations) override {
    const AcquireGil acquire;
    return numbers<double>(call_python(solver_.attr("probe"), rows, iterations));
  }

 private:
  template <class T>
  static std::vector<T> numbers(const py::object& sequence) {
    return to_vector(sequence.cast<Array<T>>());
  }

  py::handle solver_;
};

}  // namespace bnfastcore::bindings
