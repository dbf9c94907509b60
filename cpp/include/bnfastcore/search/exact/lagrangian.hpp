// The one place where a bound is computed. For any multipliers y >= 0 of inequalities A x <= b,
//
//   loss of any DAG  >=  sum over children of min over their families (loss + y A)  -  y b
//
// so it does not matter how the multipliers were found, or how exactly.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "bnfastcore/search/exact/family_table.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

struct Lagrangian {
  Lagrangian(const FamilyTable& table, const std::vector<LpRow>& rows) : reduced(table.losses()) {
    double limits = 0;
    double terms = table.variables() + 4;
    for (const auto& [inequality, multiplier] : rows) {
      if (!(multiplier > 0)) continue;
      inequality->add_to(reduced, multiplier, table);
      limits += multiplier * inequality->limit;
      work += 20 * inequality->children.size() + inequality->coefficients.size() / 2;
      ++terms;
    }
    double least_losses = 0;
    for (int child = 0; child < table.variables(); ++child) {
      const auto first = reduced.begin() + table.first(child);
      const auto end = reduced.begin() + table.end(child);
      const auto cheapest = std::min_element(first, end);
      const double least = *cheapest;
      choices.push_back(static_cast<int>(cheapest - reduced.begin()));
      std::for_each(first, end, [least](double& loss) { loss -= least; });
      least_losses += least;
    }
    work += 3 * reduced.size();
    // Both sums are of numbers that are not negative, so each term adds at most a relative error
    // of half an epsilon.
    const double rounding = terms * std::numeric_limits<double>::epsilon();
    bound = least_losses - limits - rounding * (least_losses + limits);
  }

  /// No DAG that obeys the rows loses less.
  double bound = 0;
  /// By family, its reduced cost: a DAG that has it loses at least this much more than `bound`.
  std::vector<double> reduced;
  /// By child, a family whose reduced cost is 0.
  std::vector<int> choices;
  Work work = 0;
};

}  // namespace bnfastcore::detail
