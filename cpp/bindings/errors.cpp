// The engine's errors, in the parts from which Python words them.
#include <exception>
#include <utility>

#include "bindings.hpp"
#include "bnfastcore/support/error.hpp"

namespace bnfastcore::bindings {
namespace {

void raise_as(py::handle kind, const Error& error) {
  py::set_error(kind, py::make_tuple(error.texts(), error.variables()));
}

}  // namespace

void register_errors(py::module_& module) {
  static const py::handle base = py::exception<Error>(module, "Error").release();
  static const py::handle too_large =
      py::exception<TooLargeError>(module, "TooLargeError", base).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const TooLargeError& error) {
      raise_as(too_large, error);
    } catch (const Error& error) {
      raise_as(base, error);
    }
  });
}

}  // namespace bnfastcore::bindings
