// Inference on the rows of a table with interventions, each in the graph that its own leave.
//
// Every variable that was ever set gets an observed first parent, its *regime indicator* (Dawid
// 2002). Where that is 1, the variable ignores its other parents and follows the values that it was
// set to. So inference needs no notion of an intervention.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/estimate.hpp"

namespace bnfastcore::detail {

/// Without interventions, it changes nothing.
class Regimes {
 public:
  explicit Regimes(const Dataset& data) : data_(data), table_(with_indicators(data)) {}

  /// The table, and after its columns the indicators.
  const Dataset& table() const { return table_; }

  /// The model for that table. Each local distribution begins as the one given.
  Model model(const Model& given) const {
    if (data_.interventions().empty()) return given;
    Parents parents = given.parents();
    std::vector<AnyDistribution> locals = given.locals();
    for (const auto& [variable, set] : data_.interventions()) {
      // The values that a variable was set to matter only where one of them is missing.
      locals[variable] =
          switched(locals[variable], given.layout(variable), set_values(data_, variable, set));
      parents[variable].insert(parents[variable].begin(), static_cast<int>(parents.size()));
      parents.emplace_back();
      locals.emplace_back(Cpt{2, {0.5, 0.5}});
    }
    return {std::move(parents), std::move(locals)};
  }

  /// An elimination order for that model, from one for the given model, if there is one.
  std::vector<int> order(std::vector<int> given) const {
    for (int indicator = data_.variables(); !given.empty() && indicator < table_.variables();)
      given.insert(given.begin(), indicator++);
    return given;
  }

  /// That model's tallies, without the rows in which a family's child was set.
  Tallies tallies(Tallies all) const {
    all.resize(data_.variables());
    for (const auto& [variable, set] : data_.interventions())
      all[variable].resize(all[variable].size() / 2);
    return all;
  }

  /// The table as given, with the values of a completion of `table()`.
  Dataset completed(const Dataset& filled) const {
    Columns columns = DatasetAccess::columns(filled);
    columns.resize(data_.variables());
    return with_columns(data_, std::move(columns));
  }

 private:
  static Dataset with_indicators(const Dataset& data) {
    Columns columns = DatasetAccess::columns(data);
    for (const auto& [variable, set] : data.interventions()) {
      std::vector<std::uint8_t> codes(data.rows());
      for (const std::uint32_t row : set) codes[row] = 1;
      columns.push_back(
          std::make_shared<Column>(codes.size(), 2, [&](std::size_t row) { return codes[row]; }));
    }
    return DatasetAccess::observed(std::move(columns),
                                   {DatasetAccess::counts(data), data.weights()});
  }

  Dataset data_;
  Dataset table_;
};

}  // namespace bnfastcore::detail
