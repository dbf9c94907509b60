link_libraries(bnfastcore::compiled)

# Needs no other library.
add_executable(orderings orderings.cpp)

find_package(benchmark REQUIRED)
foreach(topic counting limit scoring insightful_searching asobs rpgw)
  add_executable(bench_${topic} ${topic}.cpp)
  target_link_libraries(bench_${topic} PRIVATE benchmark::benchmark_main)
endforeach()
