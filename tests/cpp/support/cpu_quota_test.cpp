// Quotas, read from trees of files that are laid out as Linux lays out its control groups.
#include "bnfastcore/support/cpu_quota.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "bnfastcore/support/budget.hpp"
#include "check.hpp"

namespace {

/// The quota of a process in these groups, where the hierarchy's folder `top` is mounted.
double quota_in(const std::string& groups, const std::string& kind, const std::string& top,
                const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("quota" + std::to_string(getpid()));
  fs::create_directories(root);
  std::ofstream(root / "cgroup") << groups;
  std::ofstream(root / "mountinfo")
      << "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 20 0:9 " << top << ' ' << (root / "fs").string()
      << " rw shared:4 - " << kind << " none rw\n";
  for (const auto& [name, text] : files) {
    fs::create_directories((root / "fs" / name).parent_path());
    std::ofstream(root / "fs" / name) << text;
  }
  const double quota = bnfastcore::detail::cpu_quota(root);
  fs::remove_all(root);
  return quota;
}

}  // namespace

TEST(the_least_quota_above_a_process_counts_in_either_version_of_control_groups) {
  using bnfastcore::detail::kInfinity;
  CHECK(quota_in("0::/\n", "cgroup2", "/", {{"cpu.max", "150000 100000\n"}}) == 1.5);
  CHECK(quota_in("0::/\n", "cgroup2", "/", {{"cpu.max", "max 100000\n"}}) == kInfinity);
  CHECK(quota_in("0::/job/step\n", "cgroup2", "/",
                 {{"job/cpu.max", "200 100"},
                  {"job/step/cpu.max", "300 100"},
                  {"other/cpu.max", "100 100"}}) == 2);
  CHECK(quota_in("4:cpuset:/other\n3:cpu,cpuacct:/box/job\n", "cgroup", "/box",
                 {{"cpu.cfs_quota_us", "-1"},
                  {"cpu.cfs_period_us", "100"},
                  {"job/cpu.cfs_quota_us", "400"},
                  {"job/cpu.cfs_period_us", "100"}}) == 4);
  CHECK(quota_in("0::/elsewhere\n", "cgroup2", "/box", {{"cpu.max", "300 100"}}) == 3);
}
