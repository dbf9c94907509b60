// How many threads a call uses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

/// The cores that this process may use. Each thread does the default work, so counting cores that
/// a container cannot have would multiply the time of a run.
inline int usable_cores() {
  double cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  double quota = 0;
  double period = 0;
  if (limit >> quota >> period) cores = std::min(cores, std::ceil(quota / period));
#endif
  // Pools such as joblib's set this for their workers.
  const char* const setting = std::getenv("OMP_NUM_THREADS");
  const double wanted = setting == nullptr ? 0 : std::strtod(setting, nullptr);
  if (wanted >= 1) cores = std::min(cores, wanted);
  return static_cast<int>(std::clamp<double>(cores, 1, kMaxThreads));
}

/// The threads asked for, checked, or else the usable cores.
inline int thread_count(std::optional<int> wanted) {
  if (!wanted) return usable_cores();
  if (*wanted < 1 || *wanted > kMaxThreads) {
    fail("threads must be from 1 to ", kMaxThreads, ", not ", *wanted);
  }
  return *wanted;
}

}  // namespace bnfastcore::detail
