// Inference on the rows of a table with interventions, each in the graph that its own leave.
//
// Every variable that was ever set gets an observed first parent, its *regime indicator* (Dawid
// 2002). Where that is 1, the variable ignores its other parents and follows the values that it was
// set to. So inference needs no notion of an intervention.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/tallies.hpp"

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
    std::vector<LocalDistribution> locals;
    locals.reserve(given.variables());
    for (int child = 0; child < given.variables(); ++child) {
      locals.push_back(given.continuous(child)
                           ? LocalDistribution(given.gaussian(child))
                           : LocalDistribution(Cpt{given.states()[child], given.table(child)}));
    }
    for (const auto& [variable, set] : data_.interventions()) {
      if (auto* const cpt = std::get_if<Cpt>(&locals[variable])) {
        add_regime(*cpt, column_of(data_, variable), set);
      } else {
        add_regime(std::get<LinearGaussian>(locals[variable]), column_of(data_, variable), set);
      }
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
  std::optional<Dataset> completed(const std::optional<Dataset>& filled) const {
    if (!filled) return std::nullopt;
    Columns columns = DatasetAccess::columns(*filled);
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

  /// The values that a variable was set to matter only where one of them is missing.
  void add_regime(Cpt& cpt, const Column& column, const std::vector<std::uint32_t>& set) const {
    std::vector<double> shares(cpt.states);
    for (const std::uint32_t row : set) {
      if (column[row] < cpt.states) shares[column[row]] += weight_of(data_, row);
    }
    normalise(shares, std::vector<double>(cpt.states, 1.0 / cpt.states));
    for (std::size_t rows = cpt.table.size() / shares.size(); rows > 0; --rows)
      cpt.table.insert(cpt.table.end(), shares.begin(), shares.end());
  }

  void add_regime(LinearGaussian& gaussian, const Column& column,
                  const std::vector<std::uint32_t>& set) const {
    double total = 0;
    double mean = 0;
    double squares = 0;
    const auto add = [&](std::size_t row) {
      const double weight = weight_of(data_, row);
      const double distance = column.values()[row] - mean;
      if (weight == 0 || std::isnan(distance)) return;
      total += weight;
      mean += distance * weight / total;
      squares += weight * distance * (column.values()[row] - mean);
    };
    std::for_each(set.begin(), set.end(), add);
    if (total == 0) {
      for (std::size_t row = 0; row < column.rows(); ++row) add(row);
    }
    const std::size_t configurations = gaussian.intercepts.size();
    gaussian.intercepts.resize(2 * configurations, mean);
    gaussian.coefficients.resize(2 * gaussian.coefficients.size(), 0);
    gaussian.variances.resize(2 * configurations,
                              std::max(total > 0 ? squares / total : 1, column.least_variance()));
  }

  Dataset data_;
  Dataset table_;
};

}  // namespace bnfastcore::detail
