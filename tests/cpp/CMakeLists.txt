# All cases link into one program, which also shows that the headers break no one-definition rule.
file(GLOB cases CONFIGURE_DEPENDS *_test.cpp)
add_executable(engine_tests main.cpp ${cases})
target_link_libraries(engine_tests PRIVATE bnfastcore::bnfastcore)
target_compile_options(engine_tests PRIVATE -Wall -Wextra -Wshadow -Werror)
add_test(NAME engine COMMAND engine_tests)

# Every header must compile alone. Not part of the default build: cmake --build . -t lone_headers
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/include/*.hpp)
set(checks)
foreach(header IN LISTS headers)
  get_filename_component(name ${header} NAME_WE)
  file(CONFIGURE OUTPUT lone/${name}.cpp CONTENT "#include \"${header}\"\n")
  add_custom_command(OUTPUT lone/${name}.checked
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -I${PROJECT_SOURCE_DIR}/cpp/include lone/${name}.cpp)
  set_source_files_properties(lone/${name}.checked PROPERTIES SYMBOLIC ON)
  list(APPEND checks lone/${name}.checked)
endforeach()
add_custom_target(lone_headers DEPENDS ${checks})
