// A reader of JSON (RFC 8259).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "bnfastcore/support/error.hpp"

namespace bnfastcore::detail {

/// A view of one value in a text, which must outlive it. Its parts are found when asked for, so
/// what is not used costs no memory.
class Json {
 public:
  explicit Json(std::string_view text) : text_(trimmed(text)) {}

  /// The members of a list; of an object, its keys and values in turn.
  std::vector<Json> items(char opening = '[') const {
    const char closing = opening == '[' ? ']' : '}';
    if (text_.size() < 2 || text_.front() != opening || text_.back() != closing)
      refuse(opening == '[' ? "a list" : "an object");
    std::vector<Json> found;
    std::size_t start = 1;
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 1; at + 1 < text_.size(); ++at) {
      const char sign = text_[at];
      in_string = in_string != (sign == '"');
      if (in_string) {
        at += sign == '\\' ? 1 : 0;
      } else if (depth == 0 && (sign == ',' || sign == ':')) {
        found.emplace_back(text_.substr(start, at - start));
        start = at + 1;
      } else {
        depth += (sign == '[' || sign == '{' ? 1 : 0) - (sign == ']' || sign == '}' ? 1 : 0);
      }
    }
    if (in_string || depth != 0) refuse("a value that ends");
    const Json last(text_.substr(start, text_.size() - 1 - start));
    if (!found.empty() || !last.text_.empty()) found.push_back(last);
    return found;
  }

  /// Calls `visit(key, value)` for each field of an object.
  template <class Visit>
  void for_each_field(const Visit& visit) const {
    const std::vector<Json> parts = items('{');
    if (parts.size() % 2 != 0) refuse("an object");
    for (std::size_t at = 0; at < parts.size(); at += 2) visit(parts[at].text(), parts[at + 1]);
  }

  /// A string's characters in UTF-8, or any other value as it is written.
  std::string text() const {
    if (text_.size() < 2 || text_.front() != '"') return std::string(text_);
    constexpr std::string_view kEscapes = "bfnrt";
    std::string plain;
    for (std::size_t at = 1; at + 1 < text_.size(); ++at) {
      if (text_[at] != '\\') {
        plain += text_[at];
      } else if (text_[++at] == 'u') {
        append_utf8(code_point(at), plain);
      } else {
        const std::size_t escape = kEscapes.find(text_[at]);
        plain += escape == std::string_view::npos ? text_[at] : "\b\f\n\r\t"[escape];
      }
    }
    return plain;
  }

  double number() const { return read_numbers({*this}).front(); }
  std::vector<double> numbers() const { return read_numbers(items()); }

 private:
  static std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }

  [[noreturn]] void refuse(const char* wanted) const {
    constexpr std::size_t kShown = 40;
    fail("expected ", wanted, " in the JSON, but found '", text_.substr(0, kShown), "'");
  }

  /// A stream can ignore the program's locale, which `strtod` cannot.
  static std::vector<double> read_numbers(const std::vector<Json>& words) {
    std::istringstream stream;
    stream.imbue(std::locale::classic());
    std::vector<double> numbers;
    for (const Json& word : words) {
      stream.clear();
      stream.str(std::string(word.text_));
      if (!(stream >> numbers.emplace_back()) || !stream.eof()) word.refuse("a number");
    }
    return numbers;
  }

  /// Reads the escape whose `u` is at this place, and its partner if it is half of a pair.
  std::uint32_t code_point(std::size_t& at) const {
    const auto unit = [&] {
      if (text_.find_first_not_of("0123456789abcdefABCDEF", at + 1) < at + 5 ||
          at + 5 >= text_.size())
        refuse("four hexadecimal digits");
      at += 4;
      return static_cast<std::uint32_t>(
          std::stoul(std::string(text_.substr(at - 3, 4)), nullptr, 16));
    };
    const std::uint32_t first = unit();
    if (first >> 10 != 0xD800 >> 10) return first;
    at += 2;
    return 0x10000 + ((first & 0x3FF) << 10 | (unit() & 0x3FF));
  }

  static void append_utf8(std::uint32_t point, std::string& text) {
    const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    text += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | point >> 6 * more);
    for (int left = more - 1; left >= 0; --left)
      text += static_cast<char>(0x80 | (point >> 6 * left & 0x3F));
  }

  std::string_view text_;
};

}  // namespace bnfastcore::detail
