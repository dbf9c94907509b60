// The exceptions that the engine throws about its caller's input.
#pragma once

#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>

namespace bnfastcore {

/// The data or an argument is not valid. The message names the bad value.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work would need more memory than is allowed. Thrown before allocating.
class TooLargeError : public Error {
 public:
  using Error::Error;
};

/// A progress callback cancelled a call that has no result so far to return.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

namespace detail {

template <class Exception = Error, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Exception(message.str());
}

inline void check_variable(int variable, std::size_t variables) {
  if (variable < 0 || static_cast<std::size_t>(variable) >= variables) {
    fail("there is no variable ", variable, "; there are ", variables);
  }
}

/// A size for a message, such as "1.5 GB".
inline std::string readable_bytes(double bytes) {
  const char* unit = "bytes";
  for (const char* larger : {"kB", "MB", "GB", "TB", "PB"}) {
    if (bytes < 999.5) break;
    bytes /= 1000;
    unit = larger;
  }
  std::ostringstream text;
  text.precision(3);
  text << bytes << ' ' << unit;
  return text.str();
}

}  // namespace detail
}  // namespace bnfastcore
