// The text of an error, in which variables stay apart from the words around them.
#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace bnfastcore::detail {

/// Stands for a variable in a message.
struct Named {
  int variable;
};

/// Reads `texts[0]`, `variables[0]`, `texts[1]` and so on, so a caller that has names for the
/// variables can put them in.
struct Message {
  std::vector<std::string> texts{""};
  std::vector<int> variables;

  /// Without this, each length of literal would instantiate the template below.
  [[gnu::noinline]] Message& operator<<(const char* words) {
    texts.back() += words;
    return *this;
  }
  template <class Part>
  [[gnu::noinline]] Message& operator<<(const Part& part) {
    std::ostringstream text;
    text << part;
    texts.back() += text.str();
    return *this;
  }
  [[gnu::noinline]] Message& operator<<(Named named) {
    variables.push_back(named.variable);
    texts.emplace_back();
    return *this;
  }
  Message& operator<<(const Message& more) {
    texts.back() += more.texts.front();
    texts.insert(texts.end(), more.texts.begin() + 1, more.texts.end());
    variables.insert(variables.end(), more.variables.begin(), more.variables.end());
    return *this;
  }

  /// With variable 3 written as #3.
  std::string numbered() const {
    std::string text = texts.front();
    for (std::size_t index = 0; index < variables.size(); ++index) {
      text += "#" + std::to_string(variables[index]) + texts[index + 1];
    }
    return text;
  }
};

}  // namespace bnfastcore::detail
