// What the binding files share. A binding converts, releases the GIL and calls.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/cores.hpp"
#include "bnfastcore/support/team.hpp"
#include "gil.hpp"

namespace bnfastcore::bindings {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

void register_causal(py::module_& module);
void register_data(py::module_& module);
void register_dynamic(py::module_& module);
void register_errors(py::module_& module);
void register_graph(py::module_& module);
void register_inference(py::module_& module);
void register_learn(py::module_& module);
void register_model(py::module_& module);
void register_pag(py::module_& module);

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  Array<T> array(static_cast<py::ssize_t>(values.size()));
  std::copy(values.begin(), values.end(), array.mutable_data());  // NumPy would release the GIL
  return array;
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// A getter that copies a member into an array.
template <class Owner>
auto as_array(std::vector<double> Owner::* member) {
  return [member](const Owner& owner) { return to_array(owner.*member); };
}

inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// The list of `convert(value)`. Millions of objects take seconds to make, so it handles signals.
template <class T, class Convert>
py::list to_list(const std::vector<T>& values, const Convert& convert) {
  py::list list;
  for (const T& value : values) {
    list.append(convert(value));
    check_signals();
  }
  return list;
}

/// Runs `job(progress callback)` on this thread, without the GIL; the callback handles signals.
/// For jobs of one thread, which may take less time than starting another would.
template <class Job>
auto run_here(const Job& job) {
  const ReleaseGil release;
  return job([](const Progress& progress) {
    constexpr double kSecondsUnchecked = 0.02;  // the GIL may take milliseconds to get back
    if (progress.seconds < kSecondsUnchecked) return true;
    const AcquireGil acquire;
    check_signals();
    return true;
  });
}

/// Runs `job(progress callback)` on a thread of its own, while this one handles signals and calls
/// `show(phase, seconds, best score, upper bound)`. If either raises, the job is cancelled, and the
/// exception goes on; a KeyboardInterrupt has whatever the job still returned as its attribute
/// `partial`.
///
/// The fresh thread also gives OpenMP a fresh pool. A pool inherited across a fork has no threads,
/// and using it would hang.
template <class Job>
auto run_interruptibly(const py::object& show, const Job& job) {
  constexpr std::chrono::milliseconds kPatience{40};
  std::atomic<bool> going{true};
  std::mutex latest_in_use;
  Progress latest{"starting", 0, -detail::kInfinity};
  const ProgressCallback callback = [&](const Progress& progress) {
    const std::lock_guard<std::mutex> lock(latest_in_use);
    latest = progress;
    return going.load();
  };
  std::future<std::invoke_result_t<Job, ProgressCallback>> future;
  try {
    future = std::async(std::launch::async, [&, cores = detail::usable_cores()] {
      detail::prepare_to_throw();
      detail::inherit_cores(cores);
      return job(callback);
    });
  } catch (const std::system_error& error) {
    detail::fail<TooLargeError>("cannot start a thread: ", error.what());
  }
  const auto finished = [&] {
    const ReleaseGil release;
    return future.wait_for(kPatience) == std::future_status::ready;
  };
  try {
    for (bool done = false; !done;) {
      done = finished();
      check_signals();
      if (done || show.is_none()) continue;
      std::unique_lock<std::mutex> lock(latest_in_use);
      const Progress progress = latest;
      lock.unlock();
      call_python(show, progress.phase, progress.seconds, progress.best_score,
                  progress.upper_bound);
    }
  } catch (const py::error_already_set& stop) {
    going = false;
    while (!finished()) {
    }
    py::object partial = py::none();
    try {
      if constexpr (std::is_same_v<decltype(future.get()), Result>)
        partial = py::cast(future.get());
    } catch (const Error&) {
      partial = py::none();  // the job failed too; the user's interruption matters more
    }
    if (stop.matches(PyExc_KeyboardInterrupt)) py::setattr(stop.value(), "partial", partial);
    throw;
  }
  return future.get();
}

/// The score and its settings, keyed as Python's options are.
py::dict score_choices(const Options& options);

}  // namespace bnfastcore::bindings
