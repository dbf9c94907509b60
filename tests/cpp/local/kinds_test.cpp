// What every kind of distribution must do. The cases loop over the table of kinds.
#include "bnfastcore/local/kinds.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "check.hpp"
#include "laplace.hpp"

namespace kinds_test {
namespace {

using namespace bnfastcore;
using namespace bnfastcore::detail;
using testing::refuses;

/// A discrete and a continuous parent, and then a child of each type that depends on both.
Dataset family_rows() {
  Random random(1);
  DiscreteColumn group, state;
  ContinuousColumn dose, level;
  for (int row = 0; row < 400; ++row) {
    group.codes.push_back(random.below(2));
    dose.values.push_back(draw_normal(random));
    const double sum = group.codes.back() + dose.values.back();
    state.codes.push_back(std::clamp(static_cast<int>(1 + sum + draw_normal(random)), 0, 2));
    level.values.push_back(sum + draw_normal(random) / 2);
  }
  return Dataset::from_columns({group, dose, state, level});
}

struct Fitted {
  const Kind& kind;
  Dataset data;
  Layout layout;

  AnyDistribution on(const Dataset& rows) const { return kind.fit({rows, layout, 1, {}, {}}); }
};

template <class Check>
void for_each_kind(const Check& check) {
  std::vector<Kind> kinds(kKinds.begin(), kKinds.end());
  kinds.push_back(kind_of<Laplace>());
  const Dataset data = family_rows();
  for (const Kind& kind : kinds) {
    const Fitted family{kind, data, {kind.continuous ? 3 : 2, {0, 1}, domains_of(data), kind.name}};
    check(family, family.on(data));
  }
}

Assignment some_parents(const Dataset& data) {
  Assignment row(4);
  row.codes = {1, data.scale(1).bin(0.3), 0, 0};
  row.values[1] = 0.3;
  return row;
}

void check_same(const Parameters& found, const Parameters& wanted, double tolerance = 1e-12) {
  CHECK(found.size() == wanted.size());
  for (std::size_t list = 0; list < found.size(); ++list) {
    CHECK(found[list].first == wanted[list].first);
    CHECK(found[list].second.size() == wanted[list].second.size());
    for (std::size_t index = 0; index < found[list].second.size(); ++index)
      CHECK_NEAR(found[list].second[index], wanted[list].second[index], tolerance);
  }
}

TEST(every_kind_is_what_its_row_says_and_is_rebuilt_from_its_parameters) {
  for_each_kind([](const Fitted& family, const AnyDistribution& local) {
    const Layout& layout = family.layout;
    local->check(layout);
    CHECK(local->kind() == family.kind.name && suits(family.kind, local->domain()));
    CHECK(local->domain().states == layout.domain.states);
    CHECK((local->as_table() != nullptr) == layout.sees_bins);
    double numbers = 0;
    for (const auto& [name, list] : local->parameters())
      numbers += static_cast<double>(list.size());
    CHECK(family.kind.chooses_terms || numbers == family.kind.size(layout));
    for (const auto& [name, list] : local->summary())
      CHECK(std::fmod(static_cast<double>(list.size()), layout.configurations) == 0);
    check_same(family.kind.rebuild(local->parameters(), layout.domain)->parameters(),
               local->parameters());
  });
}

TEST(every_kind_refuses_parameters_that_are_missing_short_or_not_finite) {
  for_each_kind([](const Fitted& family, const AnyDistribution& local) {
    const auto is_refused = [&](const Parameters& parameters) {
      return refuses(
          "", [&] { family.kind.rebuild(parameters, family.layout.domain)->check(family.layout); });
    };
    for (std::size_t list = 0; list < local->parameters().size(); ++list) {
      if (local->parameters()[list].second.empty()) continue;
      Parameters renamed = local->parameters(), shorter = renamed, infinite = renamed;
      renamed[list].first = "other";
      shorter[list].second.pop_back();
      infinite[list].second.back() = kInfinity;
      CHECK(is_refused(renamed) && is_refused(shorter) && is_refused(infinite));
    }
  });
}

TEST(every_kind_has_a_density_of_mass_one_which_its_draws_follow) {
  for_each_kind([](const Fitted& family, const AnyDistribution& local) {
    constexpr int kDraws = 4000;
    const Layout& layout = family.layout;
    Assignment row = some_parents(family.data);
    Random random(2);
    std::vector<double> draws(kDraws);
    for (double& drawn : draws) drawn = local->draw(layout, row, random);
    std::sort(draws.begin(), draws.end());
    const bool continuous = family.kind.continuous;
    const double step = continuous ? 0.002 : 1;
    double mass = 0;
    for (int point = continuous ? -5000 : 0; point < (continuous ? 5000 : layout.domain.states);
         ++point) {
      row.codes[layout.child] = point;
      row.values[layout.child] = point * step;
      mass += step * std::exp(local->log_density(layout, row));
      const auto below = std::lower_bound(draws.begin(), draws.end(), (point + 0.5) * step);
      CHECK_NEAR(static_cast<double>(below - draws.begin()) / kDraws, mass, 0.03);
    }
    CHECK_NEAR(mass, 1, 1e-4);
  });
}

TEST(every_kind_takes_a_count_as_so_many_copies_of_a_row) {
  for_each_kind([](const Fitted& family, const AnyDistribution& /*local*/) {
    std::vector<std::uint32_t> counts, copies;
    for (std::uint32_t row = 0; row < family.data.rows(); ++row) {
      counts.push_back(row % 3);
      copies.insert(copies.end(), row % 3, row);
    }
    // The kinds that choose their terms sum rows in single precision.
    check_same(family.on(with_counts(family.data, counts))->parameters(),
               family.on(take_rows(family.data, copies))->parameters(),
               family.kind.chooses_terms ? 1e-2 : 1e-12);
  });
}

}  // namespace
}  // namespace kinds_test
