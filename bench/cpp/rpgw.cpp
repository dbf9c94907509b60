// ASOBS on the orderings of RPGw, with a fair coin.
#include "queue.hpp"

using workload::evaluate_orderings;

BENCHMARK_CAPTURE(evaluate_orderings, rpgw, 0.5)
    ->ArgNames({"variables", "threads"})
    ->ArgsProduct({{40, 200, 1000}, {1, 2}})
    ->UseRealTime();
