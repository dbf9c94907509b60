// ASOBS on random orderings.
#include "queue.hpp"

using workload::evaluate_orderings;

BENCHMARK_CAPTURE(evaluate_orderings, asobs, 1)
    ->ArgNames({"variables", "threads"})
    ->ArgsProduct({{40, 200, 1000}, {1, 2}})
    ->UseRealTime();
