// Giving up the GIL and taking it back, also while the interpreter shuts down.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

namespace bnfastcore::bindings {

namespace py = pybind11;

[[noreturn]] inline void wait_for_exit() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Makes a call of Python's C API that may wait for the GIL. At shutdown, Python before 3.14 ends
/// a daemon thread there by unwinding its stack, and a C++ destructor on the way would abort the
/// process. So the thread stays where it is, as it does in later versions.
template <class Call>
auto without_unwinding(const Call& call) noexcept {
  try {
    return call();
  } catch (...) {
    wait_for_exit();
  }
}

class ReleaseGil {
 public:
  ReleaseGil() = default;
  ReleaseGil(const ReleaseGil&) = delete;
  ReleaseGil& operator=(const ReleaseGil&) = delete;
  ~ReleaseGil() {
    without_unwinding([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// For any thread, also one of the engine's.
class AcquireGil {
 public:
  AcquireGil() {
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) wait_for_exit();
    state_ = without_unwinding(PyGILState_Ensure);
  }
  AcquireGil(const AcquireGil&) = delete;
  AcquireGil& operator=(const AcquireGil&) = delete;
  ~AcquireGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

using WithoutGil = py::call_guard<ReleaseGil>;

/// Python code gives up the GIL now and then, so a call into it needs the same care.
template <class... Arguments>
py::object call_python(const py::object& function, const Arguments&... arguments) {
  const py::tuple packed = py::make_tuple(arguments...);
  PyObject* const result =
      without_unwinding([&] { return PyObject_CallObject(function.ptr(), packed.ptr()); });
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

}  // namespace bnfastcore::bindings
