// The slowest and most obvious LP solver: the primal simplex method on a dense tableau.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/search/exact/linear_solver.hpp"

namespace testing {

/// It starts each time from the slacks, and from the first column of each equation.
class Simplex : public bnfastcore::LinearSolver {
 public:
  int solves = 0;
  int probes = 0;

  bnfastcore::LinearSolution solve(const bnfastcore::LinearProgramme& programme,
                                   int /*iterations*/) override {
    ++solves;
    last_ = programme;
    return optimum(programme);
  }

  std::vector<double> probe(const std::vector<int>& rows, int /*iterations*/) override {
    ++probes;
    std::vector<double> costs;
    for (const int row : rows) {
      --last_.limits[row];
      optimum(last_);
      ++last_.limits[row];
      costs.push_back(-tableau_.back().back());
    }
    return costs;
  }

 private:
  static constexpr double kZero = 1e-7;

  bnfastcore::LinearSolution optimum(const bnfastcore::LinearProgramme& programme) {
    const int rows = static_cast<int>(programme.limits.size());
    const int columns = static_cast<int>(programme.costs.size());
    tableau_.assign(rows, std::vector<double>(columns + rows + 1));
    basis_.clear();
    for (int row = 0; row < rows; ++row) {
      for (int entry = programme.starts[row]; entry < programme.starts[row + 1]; ++entry)
        tableau_[row][programme.columns[entry]] = programme.coefficients[entry];
      tableau_[row][columns + row] = 1;
      tableau_[row].back() = programme.limits[row];
      basis_.push_back(columns + row);
    }
    std::vector<double>& reduced = tableau_.emplace_back(programme.costs);
    reduced.resize(columns + rows + 1);
    for (int row = 0; row < programme.equations; ++row) pivot(row, row);
    // Bland's rule: the first column that gains. An equation's slack may not enter.
    for (int column = 0; column < columns + rows; ++column) {
      const bool barred = column >= columns && column < columns + programme.equations;
      if (barred || reduced[column] > -10 * kZero) continue;
      pivot(leaving_row(column), column);
      column = -1;
    }
    bnfastcore::LinearSolution solution{
        true, 1, std::vector<double>(columns), {&reduced[columns], &reduced.back()}, basis_};
    for (int row = 0; row < rows; ++row) {
      if (basis_[row] < columns) solution.values[basis_[row]] = tableau_[row].back();
    }
    return solution;
  }

  std::size_t leaving_row(int column) const {
    std::size_t best = 0;
    double least = HUGE_VAL;
    for (std::size_t row = 0; row < basis_.size(); ++row) {
      if (tableau_[row][column] < kZero) continue;
      const double ratio = tableau_[row].back() / tableau_[row][column];
      if (ratio < least - kZero || (ratio < least + kZero && basis_[row] < basis_[best])) {
        best = row;
        least = ratio;
      }
    }
    return best;
  }

  void pivot(std::size_t row, int column) {
    std::vector<double>& own = tableau_[row];
    const double entry = own[column];
    for (double& value : own) value /= entry;
    for (std::vector<double>& other : tableau_) {
      const double multiple = other[column];
      if (&other == &own || multiple == 0) continue;
      for (std::size_t place = 0; place < own.size(); ++place)
        other[place] -= multiple * own[place];
    }
    basis_[row] = column;
  }

  bnfastcore::LinearProgramme last_;
  std::vector<std::vector<double>> tableau_;  ///< Its last row has the reduced costs.
  std::vector<int> basis_;
};

}  // namespace testing
