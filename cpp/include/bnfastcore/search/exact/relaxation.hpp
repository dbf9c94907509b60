// The LP relaxation at one node of the search tree.
//
// The solver sees only the few families and inequalities that have lately mattered. The other
// families are priced here, and join when their reduced cost says that they should.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/lagrangian.hpp"
#include "bnfastcore/search/exact/linear_solver.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// A value: a copy is the warm start of another node.
///
/// Each child has an equation, and an artificial column that is in no other row and costs more than
/// any graph of interest. So the programme is feasible whichever families it has.
class Relaxation {
 public:
  Relaxation(const FamilyTable& table, std::vector<LpRow> rows, const Lagrangian& prices,
             double artificial_cost)
      : table_(&table),
        artificial_cost_(artificial_cost),
        rows_(std::move(rows)),
        row_status_(rows_.size()),
        fixed_basis_(2 * table.variables()) {
    std::fill_n(fixed_basis_.begin(), table.variables(), 1);
    add_cheapest(prices, std::vector<double>(table.variables(), kInfinity), kFirstColumns);
  }

  const std::vector<LpRow>& rows() const { return rows_; }
  /// The last solution.
  const Point& point() const { return point_; }
  double cost() const { return cost_; }

  double bytes() const {
    return bytes_of(rows_) +
           static_cast<double>(rows_.size() * sizeof(Status) + columns_.size() * sizeof(Column) +
                               point_.size() * sizeof(Share));
  }

  void add(std::vector<Inequality> cuts) {
    for (Inequality& cut : cuts) rows_.push_back(row_of(std::move(cut)));
    row_status_.resize(rows_.size());
  }
  /// It is never dropped.
  void add_for_good(Inequality inequality) {
    rows_.push_back(row_of(std::move(inequality)));
    row_status_.push_back({true, 0, true});
  }

  /// Solves over the present columns. False if the budget ends or the solver fails.
  bool solve(LinearSolver& solver, const Budget& budget) {
    LinearProgramme programme = this->programme();
    entries_ = programme.columns.size();
    // The solver cannot be interrupted, so it is given a little work at a time.
    const int iterations = static_cast<int>(kWorkPerCall / work_per_iteration()) + 50;
    for (double left = kMostIterationsPerRow * programme.limits.size(); left > 0;) {
      if (budget.exhausted()) return false;
      const LinearSolution solution = solver.solve(programme, iterations);
      budget.spend(work_of(solution.iterations));
      if (solution.basis.size() != programme.limits.size()) return false;
      std::fill(programme.basic.begin(), programme.basic.end(), 0);
      for (const int basic : solution.basis) programme.basic.at(basic) = 1;
      if (solution.optimal) return take(solution, programme.basic);
      left -= iterations;
    }
    return false;
  }

  /// Adds families that would lower the cost. Returns whether there were any.
  bool add_columns(const Lagrangian& prices) {
    std::vector<double> to_beat(table_->variables(), kInfinity);
    for (const Column& column : columns_) {
      double& least = to_beat[table_->child(column.family)];
      least = std::min(least, prices.reduced[column.family]);
    }
    for (double& least : to_beat) least -= 1e-13 * artificial_cost_;
    return add_cheapest(prices, to_beat, kNewColumns);
  }

  /// Drops the columns and rows that have long been idle. The basis stays one.
  void drop_idle(int row_age) {
    // Only after progress, or the same ones could come and go for ever.
    if (cost_ <= std::exchange(cost_at_drop_, std::max(cost_, cost_at_drop_)) + kZero * scale())
      return;
    const auto idle = [&](const Column& column) { return column.status.idle > kColumnAge; };
    remove_where(columns_, idle);
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (row_status_[row].idle > row_age && !row_status_[row].lasting) continue;
      std::swap(rows_[kept], rows_[row]);
      row_status_[kept++] = row_status_[row];
    }
    rows_.resize(kept);
    row_status_.resize(kept);
  }

  /// Follows an elimination, which has given `rows` in place of `rows()`.
  void renumber(const std::vector<bool>& kept, std::vector<LpRow> rows) {
    std::vector<int> before(kept.size() + 1);
    for (std::size_t old = 0; old < kept.size(); ++old)
      before[old + 1] = before[old] + (kept[old] ? 1 : 0);
    const auto gone = [&](const auto& entry) { return !kept[entry.family]; };
    remove_where(columns_, gone);
    remove_where(point_, gone);
    for (Column& column : columns_) column.family = before[column.family];
    for (Share& share : point_) share.family = before[share.family];
    rows_ = std::move(rows);
  }

  /// Estimates the rise in cost that each of these inequalities would bring. With a limit higher
  /// by 1, each holds already.
  std::vector<double> probe(std::vector<Inequality> trials, int iterations, LinearSolver& solver,
                            const Budget& budget) const {
    Relaxation with_trials = *this;
    const std::size_t count = trials.size();
    with_trials.add(std::move(trials));
    LinearProgramme programme = with_trials.programme();
    std::vector<int> numbers;
    for (std::size_t row = programme.limits.size() - count; row < programme.limits.size(); ++row) {
      ++programme.limits[row];
      numbers.push_back(static_cast<int>(row));
    }
    solver.solve(programme, iterations);
    std::vector<double> rises = solver.probe(numbers, iterations);
    rises.resize(count);
    for (double& rise : rises) rise = std::max(0.0, rise * scale() - cost_);
    budget.spend(count * work_of(iterations));
    return rises;
  }

 private:
  /// For each child. More columns mean fewer solves, and slower ones.
  static constexpr std::size_t kFirstColumns = 10;
  static constexpr std::size_t kNewColumns = 5;
  /// A column that is dropped after fewer idle solves is often priced in again.
  static constexpr int kColumnAge = 20;
  /// Ctrl-C waits for a call to end, and each call begins by factorising the basis.
  static constexpr double kWorkPerCall = 1e8;
  /// Past this the solver is taken to be cycling.
  static constexpr double kMostIterationsPerRow = 200;
  static constexpr double kZero = 1e-7;

  struct Status {
    bool basic = true;
    int idle = 0;  ///< Solves since it last mattered.
    bool lasting = false;
  };
  struct Column {
    int family;
    Status status;
  };

  /// Costs go to the solver in this unit, so that its tolerances suit any score.
  double scale() const { return artificial_cost_ * 1e-6; }
  double work_per_iteration() const { return 5e3 + 2.0 * static_cast<double>(entries_); }
  Work work_of(int iterations) const {
    return static_cast<Work>(2e5 + (20 + iterations) * work_per_iteration());
  }

  bool add_cheapest(const Lagrangian& prices, const std::vector<double>& to_beat,
                    std::size_t most) {
    const std::size_t before = columns_.size();
    std::vector<std::pair<double, int>> cheap;
    for (int child = 0; child < table_->variables(); ++child) {
      if (to_beat[child] <= 0) continue;
      cheap.clear();
      for (int family = table_->first(child); family < table_->end(child); ++family) {
        if (prices.reduced[family] < to_beat[child])
          cheap.emplace_back(prices.reduced[family], family);
      }
      const auto end = cheap.begin() + static_cast<std::ptrdiff_t>(std::min(most, cheap.size()));
      std::partial_sort(cheap.begin(), end, cheap.end());
      for (auto next = cheap.begin(); next != end; ++next)
        columns_.push_back({next->second, {false}});
    }
    sort_stably(columns_, [](const Column& a, const Column& b) { return a.family < b.family; });
    return columns_.size() > before;
  }

  /// Boyer and Moore's vote: the value that most places have, if one does.
  template <class At>
  static int majority(int first, int end, const At& at) {
    int leader = 0;
    for (int lead = 2; first < end; ++first) {
      if (lead == 0) leader = at(first);
      lead += at(first) == leader ? 1 : -1;
    }
    return leader;
  }

  /// The artificial columns come first, as the equations do.
  LinearProgramme programme() const {
    const int children = table_->variables();
    LinearProgramme made;
    made.equations = children;
    made.costs.assign(children, artificial_cost_ / scale());
    made.basic.assign(fixed_basis_.begin(), fixed_basis_.begin() + children);
    std::vector<int> families;
    for (const auto& [family, status] : columns_) {
      families.push_back(family);
      made.costs.push_back(std::min(table_->losses()[family], artificial_cost_) / scale());
      made.basic.push_back(status.basic ? 1 : 0);
    }
    const Selection selection(*table_, families);
    const auto enter = [&](int place, int coefficient) {
      if (coefficient == 0) return;
      made.columns.push_back(children + place);
      made.coefficients.push_back(coefficient);
    };
    const auto end_row = [&](int limit, bool basic) {
      made.starts.push_back(static_cast<int>(made.columns.size()));
      made.limits.push_back(limit);
      made.basic.push_back(basic ? 1 : 0);
    };
    for (int child = 0; child < children; ++child) {
      enter(child - children, 1);
      for (int place = selection.first(child); place < selection.end(child); ++place)
        enter(place, 1);
      end_row(1, fixed_basis_[children + child] != 0);
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      int limit = rows_[row].inequality->limit;
      rows_[row].inequality->for_each_child(*table_, [&](int child, const auto* own) {
        const auto at = [&](int place) -> int { return own[selection.rank(place)]; };
        // Taking off a multiple of the child's equation turns its commonest coefficient to 0.
        const int shift = majority(selection.first(child), selection.end(child), at);
        limit -= shift;
        enter(child - children, -shift);
        for (int place = selection.first(child); place < selection.end(child); ++place)
          enter(place, at(place) - shift);
      });
      end_row(limit, row_status_[row].basic);
    }
    return made;
  }

  bool take(const LinearSolution& solution, const std::vector<std::uint8_t>& basic) {
    const std::size_t children = table_->variables();
    const std::size_t columns = children + columns_.size();
    if (solution.values.size() != columns || solution.duals.size() != children + rows_.size())
      return false;
    point_.clear();
    cost_ = 0;
    for (std::size_t child = 0; child < children; ++child) {
      fixed_basis_[child] = basic[child];
      fixed_basis_[children + child] = basic[columns + child];
      cost_ += solution.values[child] * artificial_cost_;
    }
    for (std::size_t place = 0; place < columns_.size(); ++place) {
      auto& [family, status] = columns_[place];
      status.basic = basic[children + place] != 0;
      status.idle = status.basic ? 0 : status.idle + 1;
      const double value = solution.values[children + place];
      if (value > kZero) point_.push_back({family, value});
      cost_ += value * table_->losses()[family];
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      Status& status = row_status_[row];
      status.basic = basic[columns + children + row] != 0;
      status.idle = status.basic ? status.idle + 1 : 0;
      rows_[row].multiplier = solution.duals[children + row] * scale();
    }
    return true;
  }

  const FamilyTable* table_;
  double artificial_cost_;
  std::vector<Column> columns_;  ///< In the order of the families.
  std::vector<LpRow> rows_;
  std::vector<Status> row_status_;
  std::vector<std::uint8_t> fixed_basis_;  ///< Of the artificial columns, then of the equations.
  Point point_;
  double cost_ = 0;
  double cost_at_drop_ = -kInfinity;
  std::size_t entries_ = 0;
};

}  // namespace bnfastcore::detail
