// Reads the JSON file of a network. docs/formats.md has its schema.
#pragma once

#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/kinds.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/json.hpp"

namespace bnfastcore {

struct SavedNetwork {
  Model model;
  std::vector<std::string> names;
  /// Each variable's states, as text; none for a continuous one.
  std::vector<std::vector<std::string>> labels;
  std::vector<int> elimination_order;  ///< Empty unless it was learned with a treewidth.
};

namespace detail {

class JsonObject {
 public:
  explicit JsonObject(const Json& object) {
    object.for_each_field(
        [&](std::string key, Json value) { fields_.emplace(std::move(key), value); });
  }
  bool has(const std::string& key) const { return fields_.count(key) > 0; }
  const Json& operator[](const std::string& key) const {
    if (!has(key)) fail("the saved network lacks the field ", key);
    return fields_.at(key);
  }

 private:
  std::map<std::string, Json> fields_;
};

inline Domain saved_domain(const JsonObject& entry) {
  if (entry["type"].text() != "continuous")
    return {static_cast<int>(entry["states"].items().size())};
  Scale scale;
  for (const auto& [key, list] : {std::pair{"edges", &scale.edges},
                                  {"knots", &scale.knots},
                                  {"normal_scores", &scale.normal_scores}}) {
    if (entry.has(key)) *list = entry[key].numbers();
  }
  for (const auto& [key, number] : {std::pair{"lowest", &scale.lowest},
                                    {"highest", &scale.highest},
                                    {"least_variance", &scale.least_variance},
                                    {"edge_margin", &scale.edge_margin},
                                    {"step", &scale.step}}) {
    if (entry.has(key)) *number = entry[key].number();
  }
  scale.whole = entry.has("whole") && entry["whole"].text() == "true";
  scale.recorded = entry.has("recorded") && entry["recorded"].text() == "true";
  return {scale.bins(), checked_scale(scale)};
}

inline AnyDistribution saved_distribution(const JsonObject& entry, double version) {
  const Domain domain = saved_domain(entry);
  std::string kind;
  Parameters parameters;
  if (version >= 3) {
    const JsonObject distribution(entry["distribution"]);
    kind = distribution["kind"].text();
    distribution["parameters"].for_each_field([&](std::string name, const Json& numbers) {
      parameters.emplace_back(std::move(name), numbers.numbers());
    });
  } else if (domain.scale) {
    for (const char* const name : {"intercepts", "coefficients", "variances"})
      parameters.emplace_back(name, entry[name].numbers());
  } else {
    parameters.emplace_back("probabilities", entry["table"].numbers());
  }
  return kind_named(kind, domain).rebuild(std::move(parameters), domain);
}

}  // namespace detail

/// From the text of a file of any version, which must have parameters.
inline SavedNetwork from_json(std::string_view text) {
  constexpr int kNewestVersion = 3;
  const detail::JsonObject root{detail::Json(text)};
  if (root["format"].text() != "bnfastcore") detail::fail("this is no saved network");
  const double version = root["version"].number();
  if (version < 1 || version > kNewestVersion)
    detail::fail("this release reads format versions up to ", kNewestVersion, ", not ", version);
  std::vector<detail::JsonObject> entries;
  std::vector<std::string> names;
  std::map<std::string, int> index_of;
  for (const detail::Json& variable : root["variables"].items()) {
    names.push_back(entries.emplace_back(variable)["name"].text());
    if (!index_of.emplace(names.back(), names.size() - 1).second)
      detail::fail("two variables are named '", names.back(), "'");
  }
  const auto variables_in = [&](const detail::Json& list) {
    std::vector<int> variables;
    for (const detail::Json& name : list.items()) {
      const auto found = index_of.find(name.text());
      if (found == index_of.end()) detail::fail("there is no variable '", name.text(), "'");
      variables.push_back(found->second);
    }
    return variables;
  };
  Parents parents;
  std::vector<AnyDistribution> locals;
  std::vector<std::vector<std::string>> labels;
  for (const detail::JsonObject& entry : entries) {
    parents.push_back(variables_in(entry["parents"]));
    locals.push_back(detail::saved_distribution(entry, version));
    labels.emplace_back();
    if (!entry.has("states")) continue;
    for (const detail::Json& state : entry["states"].items()) labels.back().push_back(state.text());
  }
  return {
      Model(std::move(parents), std::move(locals)), std::move(names), std::move(labels),
      root.has("elimination_order") ? variables_in(root["elimination_order"]) : std::vector<int>{}};
}

/// From a .json file.
inline SavedNetwork load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) detail::fail("cannot read ", path);
  return from_json(std::string(std::istreambuf_iterator<char>(file), {}));
}

}  // namespace bnfastcore
