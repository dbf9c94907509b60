# All cases link into one program, which also shows that the headers break no one-definition rule.
file(GLOB cases CONFIGURE_DEPENDS *_test.cpp)
add_executable(engine_tests main.cpp ${cases})
target_link_libraries(engine_tests PRIVATE bnfastcore::bnfastcore)
target_compile_options(engine_tests PRIVATE -Wall -Wextra -Wshadow -Werror)
add_test(NAME engine COMMAND engine_tests)
