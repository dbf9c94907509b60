#include "bindings.hpp"
#include "bnfastcore/support/cores.hpp"
#include "bnfastcore/support/limits.hpp"
#include "engine.hpp"

PYBIND11_MODULE(_core, module) {
  namespace detail = bnfastcore::detail;
  using namespace bnfastcore::bindings;

  module.attr("VERSION") = BNFASTCORE_VERSION;
  module.attr("MAX_VARIABLES") = detail::kMaxVariables;
  module.attr("MAX_STATES") = detail::kMaxStates;
  module.attr("MAX_ROWS") = detail::kMaxRows;
  module.attr("MAX_TABLE_CELLS") = static_cast<std::size_t>(detail::kMaxCptCells);
  module.attr("MAX_MODEL_CELLS") = static_cast<std::size_t>(detail::kMaxModelCells);
  module.def("kernel", &engine::kernel);
  module.def("thread_count", &detail::thread_count);

  register_errors(module);
  register_data(module);
  register_graph(module);
  register_model(module);
  register_inference(module);
  register_causal(module);
  register_learn(module);
  register_dynamic(module);
  register_pag(module);
}
