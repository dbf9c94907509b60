// How many threads a call uses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#include "bnfastcore/support/cpu_quota.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

/// With OMP_PROC_BIND, OpenMP pins the first thread to one place as it loads, and every new thread
/// inherits that. These are the cores of all the places; none where there is no binding.
inline std::vector<int> bound_cores() {
  std::vector<int> cores;
#ifdef _OPENMP
  for (int place = 0; omp_get_proc_bind() != omp_proc_bind_false && place < omp_get_num_places();
       ++place) {
    const std::size_t first = cores.size();
    cores.resize(first + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data() + first);
  }
#endif
  std::sort(cores.begin(), cores.end());
  cores.erase(std::unique(cores.begin(), cores.end()), cores.end());
  return cores;
}

/// Lets a new thread use the cores that its creator may use: so many, among all the `bound_cores`.
inline void inherit_cores([[maybe_unused]] int usable) {
#ifdef __linux__
  cpu_set_t allowed{};
  for (const int core : bound_cores()) CPU_SET(core, &allowed);
  if (CPU_COUNT(&allowed) > 0) sched_setaffinity(0, sizeof allowed, &allowed);
#endif
#ifdef _OPENMP
  omp_set_num_threads(usable);
#endif
}

/// The cores that this thread's calls may use. Threads beyond a container's quota would only take
/// turns, and every parallel loop would wait for the one that was stopped.
inline int usable_cores() {
  double cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  if (const std::size_t bound = bound_cores().size(); bound > 0) cores = static_cast<double>(bound);
  static const double quota = std::ceil(cpu_quota());  // reading it takes longer than a query
  cores = std::min(cores, quota);
#endif
#ifdef _OPENMP
  // A program sets this with omp_set_num_threads, as threadpoolctl does.
  cores = std::min<double>(cores, omp_get_max_threads());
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
