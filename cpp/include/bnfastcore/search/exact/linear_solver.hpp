// What branch and cut asks of an LP solver. The engine has none of its own.
#pragma once

#include <cstdint>
#include <vector>

namespace bnfastcore {

/// Minimise costs . x over x >= 0. The first `equations` rows equal their limits, and the others
/// are at most theirs. It is always feasible, and no x can pass 1.
struct LinearProgramme {
  std::vector<double> costs;
  std::vector<double> limits;
  int equations = 0;
  /// The matrix, in compressed sparse rows.
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> coefficients;
  /// The basis to start from: a flag for each column, then for each row's slack.
  std::vector<std::uint8_t> basic;
};

struct LinearSolution {
  bool optimal = false;  ///< If not, only `iterations` need be set.
  int iterations = 0;
  std::vector<double> values;  ///< By column.
  std::vector<double> duals;   ///< By row: how much the cost falls as its limit rises.
  std::vector<int> basis;      ///< Each basic column, or the number of columns plus a row.
};

/// Its answers only steer the search. Every bound is worked out again from the duals, so one that
/// is inexact can delay a proof and cannot spoil it.
class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  /// Gives up after so many iterations. `basis` is then where it got to.
  virtual LinearSolution solve(const LinearProgramme& programme, int iterations) = 0;

  /// For each of these rows of the last programme, the cost that so many iterations of the dual
  /// simplex reach once its limit is lowered by 1.
  virtual std::vector<double> probe(const std::vector<int>& rows, int iterations) = 0;
};

}  // namespace bnfastcore
