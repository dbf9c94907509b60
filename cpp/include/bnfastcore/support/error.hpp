// The exceptions that the engine throws about its caller's input.
#pragma once

#include <cstddef>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bnfastcore/support/message.hpp"

namespace bnfastcore {

/// The data or an argument is not valid. The message names the bad value, and writes variable 3
/// as #3.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& text) : Error(detail::Message{{text}, {}}) {}
  explicit Error(const detail::Message& message)
      : std::runtime_error(message.numbered()),
        message_(std::make_shared<const detail::Message>(message)) {}

  /// The variables that the message mentions, in order.
  const std::vector<int>& variables() const { return message_->variables; }
  /// The words before, between and after them.
  const std::vector<std::string>& texts() const { return message_->texts; }

 private:
  std::shared_ptr<const detail::Message> message_;  ///< Shared, so that copying cannot throw.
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
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  Message message;
  (message << ... << parts);
  throw Exception(message);
}

inline void check_variable(int variable, std::size_t variables) {
  if (variable < 0 || static_cast<std::size_t>(variable) >= variables) {
    fail("there is no variable ", variable, "; there are ", variables);
  }
}

/// A size for a message, such as "1.5 GB".
inline std::string readable_bytes(double bytes) {
  if (bytes >= 999.5e15) return "over 999 PB";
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
