// The .jkl format of BLIP and GOBNILP: the number of variables; then for each, a line `id count`
// and `count` lines of `score size parent...`. Lines that start with # are comments.
#pragma once

#include <cstddef>
#include <limits>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/parent_sets.hpp"

namespace bnfastcore::detail {

inline std::string write_jkl(const ParentSets& sets) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(std::numeric_limits<double>::max_digits10);
  text << sets.variables() << '\n';
  for (int child = 0; child < sets.variables(); ++child) {
    text << child << ' ' << sets.size(child) << '\n';
    for (const ScoredSet& set : ParentSetsAccess::caches(sets)[child]) {
      text << set.score << ' ' << set.parents.size();
      for (const int parent : set.parents) text << ' ' << parent;
      text << '\n';
    }
  }
  return text.str();
}

class JklReader {
 public:
  explicit JklReader(const std::string& text) : text_(text) {
    fields_.imbue(std::locale::classic());
  }

  /// The ids, which may be names, and their sets. Ids 0 to n - 1 are put in that order.
  std::pair<std::vector<std::string>, ParentSets> read(bool complete) {
    next_line("the number of variables");
    sets_.resize(read_count("the number of variables", kMaxVariables));
    end_line();
    if (sets_.empty()) refuse("there are no variables");
    std::vector<int> order;
    std::vector<bool> has_block(sets_.size());
    while (order.size() < sets_.size()) {
      next_line("a variable and its number of parent sets");
      const int child = read_variable();
      if (has_block[child]) refuse("the variable " + ids_[child] + " has a second block");
      has_block[child] = true;
      order.push_back(child);
      std::size_t count = read_count("the number of parent sets", SIZE_MAX);
      end_line();
      for (; count > 0; --count) sets_[child].push_back(read_set());
    }
    if (advance()) refuse("there is more after the last variable");
    return renumbered(order, complete);
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    fail("line ", line_number_, ": ", fault);
  }

  bool advance() {
    while (std::getline(text_, line_)) {
      ++line_number_;
      const std::size_t first = line_.find_first_not_of(" \t\r");
      if (first == std::string::npos || line_[first] == '#') continue;
      fields_.clear();
      fields_.str(line_);
      return true;
    }
    return false;
  }

  void next_line(const std::string& wanted) {
    if (!advance()) refuse("the file ends before " + wanted);
  }

  void end_line() {
    if (fields_ >> word_) refuse("'" + word_ + "' is one field too many");
  }

  std::size_t read_count(const std::string& what, std::size_t most) {
    long long count = -1;
    if (!(fields_ >> count) || count < 0) refuse("expected " + what);
    if (static_cast<std::size_t>(count) > most)
      refuse(what + " is over the limit of " + std::to_string(most));
    return static_cast<std::size_t>(count);
  }

  /// Variables are numbered as they are first mentioned, since a parent may come before its block.
  int read_variable() {
    if (!(fields_ >> word_)) refuse("expected a variable");
    const auto [known, fresh] = numbers_.try_emplace(word_, static_cast<int>(ids_.size()));
    if (fresh && ids_.size() == sets_.size())
      refuse("'" + word_ + "' is one variable more than the first line says");
    if (fresh) ids_.push_back(word_);
    return known->second;
  }

  ScoredParents read_set() {
    next_line("a parent set");
    ScoredParents set;
    if (!(fields_ >> set.score)) refuse("expected a score");
    set.parents.resize(read_count("the number of parents", kMaxParents));
    for (int& parent : set.parents) parent = read_variable();
    end_line();
    return set;
  }

  std::pair<std::vector<std::string>, ParentSets> renumbered(std::vector<int> order,
                                                             bool complete) {
    std::vector<int> by_id;
    for (auto id = numbers_.find("0"); id != numbers_.end();
         id = numbers_.find(std::to_string(by_id.size()))) {
      by_id.push_back(id->second);
    }
    if (by_id.size() == order.size()) order = by_id;
    std::vector<int> place(order.size());
    for (const int index : indices(order.size())) place[order[index]] = index;
    std::vector<std::string> ids;
    std::vector<std::vector<ScoredParents>> sets;
    for (const int child : order) {
      ids.push_back(ids_[child]);
      for (ScoredParents& set : sets.emplace_back(std::move(sets_[child]))) {
        for (int& parent : set.parents) parent = place[parent];
      }
    }
    return {ids, ParentSets(sets, complete)};
  }

  std::istringstream text_, fields_;
  std::string line_, word_;
  std::size_t line_number_ = 0;
  std::vector<std::string> ids_;
  std::map<std::string, int> numbers_;
  std::vector<std::vector<ScoredParents>> sets_;
};

}  // namespace bnfastcore::detail
