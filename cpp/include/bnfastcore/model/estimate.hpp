// A model's parameters straight from a table, and the kinds of distribution that suit it best.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/data/interventions.hpp"
#include "bnfastcore/local/exogenous.hpp"
#include "bnfastcore/local/kinds.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Counts, or expected counts, laid out as a model's CPTs.
using Tallies = std::vector<std::vector<double>>;

/// The rows in which a variable was not set; nothing if there are none.
inline std::optional<Dataset> unset_rows(const Dataset& data, int variable) {
  const auto set = data.interventions().find(variable);
  return set == data.interventions().end() ? data : without_rows(data, set->second);
}

inline std::vector<int> absent_states(const Dataset& data, int variable) {
  const Column& column = column_of(data, variable);
  if (column.continuous()) return {};
  std::vector<bool> seen(column.states() + 1);
  seen.back() = true;
  for (std::size_t row = 0, left = column.states(); row < data.rows() && left > 0; ++row) {
    if (seen[column[row]] || count_of(data, row) == 0) continue;
    seen[column[row]] = true;
    --left;
  }
  std::vector<int> absent;
  for (int state = 0; state < column.states(); ++state) {
    if (!seen[state]) absent.push_back(state);
  }
  return absent;
}

/// Fits one graph, with one kind for each variable, to a table or to EM's completions of it.
class Estimator {
 public:
  /// With no `kinds`, each variable has its default. Refuses distributions past the limits.
  Estimator(const Dataset& data, Parents parents, const std::vector<std::string>& kinds = {})
      : parents_(std::move(parents)) {
    if (!kinds.empty() && kinds.size() != parents_.size())
      fail("there are ", kinds.size(), " kinds for ", parents_.size(), " variables");
    const std::vector<Domain> domains = domains_of(data);
    double total = 0;
    for (int child = 0; child < data.variables(); ++child) {
      const bool is_always_set = data.interventions().count(child) > 0 && !unset_rows(data, child);
      const Kind& kind =
          kind_named(kinds.empty() || is_always_set ? "" : kinds[child], domains[child]);
      families_.push_back(
          {&kind, Layout(child, parents_[child], domains, kind.name), absent_states(data, child)});
      total += size(child);
      if (size(child) <= kMaxCptCells && total <= kMaxModelCells) continue;
      fail<TooLargeError>(
          "with the ", parents_[child].size(), " parents of ", Named{child}, ", the CPTs need ",
          readable_bytes(total * sizeof(double)), "; the limits are ",
          readable_bytes(kMaxCptCells * sizeof(double)), " a CPT and ",
          readable_bytes(kMaxModelCells * sizeof(double)),
          " in all. Give it fewer parents, or learn with max_parents= or treewidth=");
    }
  }

  const Layout& layout(int child) const { return families_[child].layout; }
  double size(int child) const { return families_[child].kind->size(layout(child)); }
  bool chooses_terms(int child) const { return families_[child].kind->chooses_terms; }
  const Parents& parents() const { return parents_; }
  std::vector<std::string> kinds() const {
    std::vector<std::string> names;
    names.reserve(families_.size());
    for (const Family& family : families_) names.emplace_back(family.kind->name);
    return names;
  }
  bool all_tables() const {
    return all_of(families_, [](const Family& family) { return family.kind->name == kTableKind; });
  }

  /// A variable that was set in every row ignores its parents. A variable for which `known(child)`
  /// has a distribution keeps that.
  Model fit(const Dataset& data, Prior prior, int threads,
            const Cancellation& cancellation = {}) const {
    return fit(data, prior, threads, cancellation,
               [](int /*child*/) { return std::optional<AnyDistribution>(); });
  }
  Model fit(const Dataset& data, Prior prior, int threads, const Cancellation& cancellation,
            FunctionRef<std::optional<AnyDistribution>(int)> known) const {
    std::vector<AnyDistribution> locals(parents_.size(), Cpt());
    parallel_for(locals.size(), threads, [&](int child, int /*worker*/) {
      const auto& [kind, layout, absent] = families_[child];
      Cancellation(cancellation).check();
      const auto set = data.interventions().find(child);
      if (const std::optional<AnyDistribution> own = known(child)) {
        locals[child] = *own;
      } else if (set == data.interventions().end()) {
        locals[child] = kind->fit({data, layout, prior, absent, cancellation});
      } else if (const std::optional<Dataset> unset = without_rows(data, set->second)) {
        locals[child] = kind->fit({*unset, layout, prior, absent, cancellation});
      } else {
        const AnyDistribution root =
            kind->continuous ? set_values(data, child, set->second) : any_value(layout.domain);
        locals[child] = followed_by(nullptr, root, layout);
      }
    });
    return {parents_, std::move(locals)};
  }

  /// From the expected counts in a table, if all are CPTs.
  Model fit(Tallies tallies, const Dataset& data, Prior prior) const {
    std::vector<AnyDistribution> locals;
    locals.reserve(families_.size());
    for (const auto& [kind, layout, absent] : families_) {
      locals.emplace_back(Cpt(layout.domain.states, smoothed(std::move(tallies[layout.child]),
                                                             {data, layout, prior, absent, {}})));
    }
    return {parents_, std::move(locals)};
  }

 private:
  struct Family {
    const Kind* kind;
    Layout layout;
    std::vector<int> absent;
  };

  Parents parents_;
  std::vector<Family> families_;
};

/// Refuses a graph whose default distributions would be past the limits.
inline void check_sizes(const Dataset& data, const Parents& parents) {
  static_cast<void>(Estimator(data, parents));
}

/// Of a kind of distribution for one family, on the rows in which its child was not set.
inline double bic_of(const Kind& kind, const Layout& layout, const Dataset& data) {
  const std::optional<Dataset> rows = unset_rows(data, layout.child);
  if (!rows || kind.size(layout) > kMaxCptCells) return -kInfinity;
  const std::vector<int> none_absent;
  const Training training{*rows, layout, 0, none_absent, {}};
  const AnyDistribution local = kind.fit(training);
  // One number in each row of a CPT follows from the others.
  const double free = kind.size(layout) - (kind.name == kTableKind ? layout.configurations : 0);
  double bic = -free * std::log(rows->sample_size()) / 2;
  training.for_each_row([&](const Assignment& row, double weight) {
    bic += weight * local->log_density(layout, row);
  });
  return bic;
}

/// For each family of a complete table, the kind of fixed terms with the best BIC. Where only one
/// suits a variable, no row is read.
inline std::vector<std::string> best_kinds(const Dataset& data, const Parents& parents,
                                           int threads) {
  const std::vector<Domain> domains = domains_of(data);
  std::vector<std::string> names(parents.size());
  parallel_for(parents.size(), threads, [&](int child, int /*worker*/) {
    const auto bic = [&](const Kind& kind) {
      return bic_of(kind, Layout(child, parents[child], domains, kind.name), data);
    };
    const Kind* best = &kind_named("", domains[child]);
    std::optional<double> to_beat;
    for (const Kind& kind : kKinds) {
      if (&kind == best || kind.chooses_terms || !suits(kind, domains[child])) continue;
      if (!to_beat) to_beat = bic(*best);
      if (const double own = bic(kind); own > *to_beat) {
        best = &kind;
        to_beat = own;
      }
    }
    names[child] = best->name;
  });
  return names;
}

}  // namespace bnfastcore::detail
