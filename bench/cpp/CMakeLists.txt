# Needs no other library.
add_executable(orderings orderings.cpp)
target_link_libraries(orderings PRIVATE bnfastcore::bnfastcore)

find_package(benchmark REQUIRED)
foreach(topic counting limit scoring insightful_searching asobs rpgw)
  add_executable(bench_${topic} ${topic}.cpp)
  target_link_libraries(bench_${topic} PRIVATE bnfastcore::bnfastcore benchmark::benchmark_main)
endforeach()
