find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

pybind11_add_module(_core NO_EXTRAS
  module.cpp causal.cpp data.cpp dynamic.cpp engine.cpp errors.cpp graph.cpp inference.cpp
  learn.cpp model.cpp pag.cpp)
# Two units, which build side by side: the engine without pybind11, and all the bindings.
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
set_source_files_properties(engine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(_core PRIVATE bnfastcore::bnfastcore Threads::Threads)
target_compile_definitions(_core PRIVATE BNFASTCORE_COMPILED BNFASTCORE_VERSION="${PROJECT_VERSION}")
install(TARGETS _core DESTINATION .)
