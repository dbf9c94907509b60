// Runs the cases whose names contain the argument, or all of them.
#include <exception>
#include <iostream>
#include <string>

#include "bnfastcore/stats/counts/dispatch.hpp"
#include "check.hpp"

int main(int count, char** arguments) {
  int passed = 0;
  int failed = 0;
  for (const auto& [name, run] : testing::cases()) {
    if (count > 1 && name.find(arguments[1]) == std::string::npos) continue;
    try {
      run();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << "FAILED " << name << ": " << error.what() << '\n';
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed; kernels:";
  for (const auto& kernel : bnfastcore::detail::available_kernels())
    std::cout << ' ' << kernel.name;
  std::cout << '\n';
  return failed > 0 || passed == 0 ? 1 : 0;
}
