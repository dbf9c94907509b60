cmake_minimum_required(VERSION 3.18...4.1)
project(bnfastcore VERSION 0.3.0 LANGUAGES CXX)

option(BNFASTCORE_OPENMP "Use OpenMP if the compiler has it; otherwise standard threads" ON)
option(BNFASTCORE_TESTS "Build the C++ tests" OFF)
option(BNFASTCORE_BENCHMARKS "Build the benchmarks; needs Google Benchmark" OFF)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(bnfastcore INTERFACE)
add_library(bnfastcore::bnfastcore ALIAS bnfastcore)
target_compile_features(bnfastcore INTERFACE cxx_std_17)
target_include_directories(bnfastcore INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The installed package makes this choice again, for the compiler that uses it.
include(cmake/bnfastcoreThreads.cmake)
target_link_libraries(bnfastcore INTERFACE $<BUILD_INTERFACE:${BNFASTCORE_THREADS}>)

include(cmake/bnfastcoreCompiled.cmake)
bnfastcore_add_compiled(cpp/src/bnfastcore.cpp)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/bnfastcore)
write_basic_package_version_file(bnfastcoreConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS bnfastcore EXPORT bnfastcoreTargets)
install(EXPORT bnfastcoreTargets NAMESPACE bnfastcore:: DESTINATION ${config_dir})
install(FILES
  cmake/bnfastcoreCompiled.cmake
  cmake/bnfastcoreConfig.cmake
  cmake/bnfastcoreThreads.cmake
  cpp/src/bnfastcore.cpp
  ${PROJECT_BINARY_DIR}/bnfastcoreConfigVersion.cmake
  DESTINATION ${config_dir})

if(SKBUILD AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  add_subdirectory(cpp/bindings)
endif()
if(BNFASTCORE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(BNFASTCORE_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()
