// The processor time that Linux's control groups allow this process.
#pragma once

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>

namespace bnfastcore::detail {

/// In cores, the quota that one group sets, in the files of version 2 or of version 1.
inline double group_cpu_quota(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : std::numeric_limits<double>::infinity();
}

/// The process's group in the hierarchy that has this controller. Version 2 names none.
inline std::string own_group(const std::string& proc, const std::string& controller) {
  std::ifstream groups(proc + "/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if ((',' + controllers + ',').find(',' + controller + ',') != std::string::npos) return path;
  }
  return "";
}

/// In cores, the least quota of the process's group and of those above it; infinite without one.
/// `proc` is the process's folder of the proc file system.
inline double cpu_quota(const std::string& proc = "/proc/self") {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream mounts(proc + "/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const bool version_2 = line.find(" - cgroup2 ") != std::string::npos;
    if (!version_2 && line.find(" - cgroup ") == std::string::npos) continue;
    std::string skipped, top, mount_point;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> mount_point;
    // A container's mount shows only the part of the hierarchy below `top`.
    if (top == "/") top.clear();
    std::string path = own_group(proc, version_2 ? "" : "cpu") + '/';
    const bool is_shown = path.rfind(top + '/', 0) == 0;
    path = is_shown ? path.substr(top.size()) : "/";
    while (!path.empty()) {
      path.resize(path.rfind('/'));
      least = std::min(least, group_cpu_quota(mount_point + path));
    }
  }
  return least;
}

}  // namespace bnfastcore::detail
