find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp data.cpp graph.cpp learn.cpp model.cpp)
target_link_libraries(_core PRIVATE bnfastcore::bnfastcore Threads::Threads)
target_compile_definitions(_core PRIVATE BNFASTCORE_VERSION="${PROJECT_VERSION}")
install(TARGETS _core DESTINATION .)
