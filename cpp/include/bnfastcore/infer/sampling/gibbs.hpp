// Redraws a table's missing values from their Markov blankets (Geman and Geman 1984).
//
// Unlike an exact draw it needs no junction tree, so its cost does not depend on the treewidth. It
// goes on from an earlier completion, and so suits EM, whose model moves little at each step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/model/column_writer.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

class GibbsSampler {
 public:
  /// The model is of CPTs, and must outlive the sampler.
  explicit GibbsSampler(const Model& model) : model_(model), blankets_(model.variables()) {
    for (int child = 0; child < model.variables(); ++child) {
      const Layout& layout = model.layout(child);
      const double* const table = model.table(child).data();
      blankets_[child].push_back({&layout, table, 1});
      std::size_t stride = layout.domain.states;
      for (auto coded = layout.coded.rbegin(); coded != layout.coded.rend(); ++coded) {
        blankets_[coded->parent].push_back({&layout, table, stride});
        stride *= coded->states;
      }
    }
  }

  /// `completed` after so many sweeps over the cells that are missing in `data`. Each row has its
  /// own stream of the seed. Throws Cancelled if the budget interrupts.
  Dataset redrawn(const Dataset& data, const Dataset& completed, int sweeps, std::uint64_t seed,
                  int threads, const Budget& budget) const {
    Columns columns = DatasetAccess::columns(completed);
    std::vector<ColumnWriter> writers;
    for (int variable = 0; variable < data.variables(); ++variable) {
      if (column_of(data, variable).missing() > 0)
        writers.emplace_back(model_, variable, *columns[variable]);
    }
    const std::size_t tasks = (data.rows() + kRowsPerTask - 1) / kRowsPerTask;
    share_out(budget, tasks, threads, [&](int task, int /*worker*/) {
      if (budget.interrupted()) throw Cancelled();
      Row row{Assignment(columns.size())};
      const std::size_t end = std::min(data.rows(), (task + 1) * kRowsPerTask);
      for (std::size_t number = task * kRowsPerTask; number < end; ++number) {
        for (std::size_t variable = 0; variable < columns.size(); ++variable)
          row.values.codes[variable] = (*columns[variable])[number];
        row.gaps.clear();
        for (ColumnWriter& writer : writers) {
          const Column& given = column_of(data, writer.variable());
          if (given[number] == given.states()) row.gaps.push_back(&writer);
        }
        Random random(seed, number);
        for (int sweep = 0; sweep < sweeps; ++sweep) {
          for (const ColumnWriter* gap : row.gaps) redraw(gap->variable(), row, random);
        }
        for (ColumnWriter* gap : row.gaps) gap->write(number, row.values);
        row.work += 4 * columns.size();
      }
      return row.work;
    });
    for (ColumnWriter& writer : writers) {
      const int variable = writer.variable();
      columns[variable] = std::move(writer).finish();
    }
    return with_columns(completed, std::move(columns));
  }

 private:
  static constexpr std::size_t kRowsPerTask = 256;
  /// The product over very many children would underflow, so it is scaled up from here.
  static constexpr double kTiny = 1e-100;

  /// A CPT that mentions a variable, and the distance in it between that variable's states.
  struct Factor {
    const Layout* layout;
    const double* table;
    std::size_t stride;
  };

  struct Row {
    Assignment values;
    std::vector<ColumnWriter*> gaps{};
    std::vector<double> odds{};
    Work work = 0;
  };

  /// A row that the model rules out whatever the variable's state stays as it is.
  void redraw(int variable, Row& row, Random& random) const {
    std::vector<int>& codes = row.values.codes;
    const int before = std::exchange(codes[variable], 0);
    std::vector<double>& odds = row.odds;
    odds.assign(model_.states()[variable], 1);
    double total = 0;
    for (const auto& [layout, table, stride] : blankets_[variable]) {
      const double* const first =
          table + layout->configuration(row.values) * layout->domain.states + codes[layout->child];
      const double scale = total > 0 && total < kTiny ? 1 / kTiny : 1;
      total = 0;
      for (std::size_t state = 0; state < odds.size(); ++state)
        total += odds[state] *= scale * first[state * stride];
    }
    const auto odds_of = [&](int state) { return odds[state]; };
    codes[variable] =
        total > 0 ? random.weighted(static_cast<int>(odds.size()), total, odds_of) : before;
    row.work += 15 + blankets_[variable].size() * (8 + odds.size());
  }

  const Model& model_;
  std::vector<std::vector<Factor>> blankets_;  ///< By variable.
};

}  // namespace bnfastcore::detail
