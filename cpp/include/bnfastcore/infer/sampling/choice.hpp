// How a proposal picks the state, or the bin, of an ancestor of the evidence.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/model/model.hpp"

namespace bnfastcore::detail {

struct Choice {
  /// Logarithms, row-major over variables that were drawn earlier, and then this one.
  struct Table {
    std::vector<int> earlier;
    std::vector<double> logs;
  };

  /// One number for each state. Belongs to one thread.
  struct Scratch {
    std::vector<double> logs;    ///< The caller's part of each state's density goes here.
    std::vector<double> shares;  ///< The probabilities with which the state was picked.
    std::vector<double> plain;
  };

  int variable = 0;
  /// The local distributions that the variable completes: as tables, or else by their children.
  std::vector<Table> completed{};
  std::vector<int> untabulated{};
  /// The guidance: what the later variables are expected to say, and what pilot draws taught.
  std::vector<Table> expected{};
  std::vector<double> tilt{};
  /// The share of draws that ignore the guidance. It bounds what a wrong guess adds to a weight,
  /// and wastes that share of the draws where the guess is right (Hesterberg 1995).
  double defensive_share = 0;
  /// Where its states begin among those of all the choices.
  std::size_t first_state = 0;

  /// Sets the variable's code in the row. Returns the logarithm of its part of the weight.
  double pick(const Model& model, Assignment& row, Scratch& scratch, Random& random) const {
    auto& [logs, shares, plain] = scratch;
    int& code = row.codes[variable];
    add(completed, model, row, logs);
    for (const int child : untabulated) {
      for (code = 0; code < static_cast<int>(logs.size()); ++code)
        logs[code] += model.log_density(child, row);
    }
    shares = tilt;
    add(expected, model, row, shares);
    plain = logs;
    for (std::size_t state = 0; state < logs.size(); ++state) {
      shares[state] += logs[state];
      if (shares[state] == -kInfinity) plain[state] = -kInfinity;
    }
    code = 0;
    const double guided_total = exponentiate(shares);
    if (guided_total == 0) return -kInfinity;
    const double guided_scale = (1 - defensive_share) / guided_total;
    const double plain_scale = defensive_share / exponentiate(plain);
    for (std::size_t state = 0; state < logs.size(); ++state)
      shares[state] = guided_scale * shares[state] + plain_scale * plain[state];
    code = draw_index(shares, random);
    return logs[code] - std::log(shares[code]);
  }

 private:
  static void add(const std::vector<Table>& tables, const Model& model, const Assignment& row,
                  std::vector<double>& sums) {
    for (const Table& table : tables) {
      const double* entry =
          &table.logs[entry_of(table.earlier, model.states(), row.codes) * sums.size()];
      for (double& sum : sums) sum += *entry++;
    }
  }

  /// Turns logarithms into weights of which the largest is 1, and returns their sum.
  static double exponentiate(std::vector<double>& logs) {
    const double largest = *std::max_element(logs.begin(), logs.end());
    if (largest == -kInfinity) return 0;
    double total = 0;
    for (double& entry : logs) total += entry = entry == largest ? 1 : std::exp(entry - largest);
    return total;
  }
};

}  // namespace bnfastcore::detail
