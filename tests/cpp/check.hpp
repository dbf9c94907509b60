// The whole test framework: cases that register themselves, and checks that throw.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "bnfastcore/support/error.hpp"

namespace testing {

struct Failure : std::runtime_error {
  explicit Failure(const bnfastcore::detail::Message& message)
      : std::runtime_error(message.numbered()) {}
};

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> all;
  return all;
}

inline void check(bool holds, const char* what, int line) {
  if (!holds) bnfastcore::detail::fail<Failure>("line ", line, ": ", what);
}

inline void check_near(double found, double wanted, double tolerance, int line) {
  if (found == wanted || std::abs(found - wanted) <= tolerance) return;
  bnfastcore::detail::fail<Failure>("line ", line, ": ", found, " is ", found - wanted, " from ",
                                    wanted);
}

/// Whether the action throws this exception, with these words in its message.
template <class Exception = bnfastcore::Error, class Action>
bool refuses(const std::string& words, const Action& action) {
  try {
    action();
  } catch (const Exception& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

}  // namespace testing

#define TEST(name)                                                                   \
  static void name();                                                                \
  static const bool name##_is_listed = testing::cases().emplace(#name, name).second; \
  static void name()

#define CHECK(...) testing::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_NEAR(found, wanted, tolerance) testing::check_near(found, wanted, tolerance, __LINE__)
