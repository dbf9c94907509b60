// The table of the kinds of distribution. A new kind is one header and one row here.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "bnfastcore/local/additive.hpp"
#include "bnfastcore/local/categorical.hpp"
#include "bnfastcore/local/cpt.hpp"
#include "bnfastcore/local/linear_gaussian.hpp"

namespace bnfastcore::detail {

struct Kind {
  std::string_view name;
  bool continuous;  ///< Whether it is for continuous variables, or for discrete ones.
  /// How many numbers it has. Fitting asks first, and refuses what is past the limits.
  double (*size)(const Layout&);
  AnyDistribution (*fit)(const Training&);
  /// The inverse of `parameters()`.
  AnyDistribution (*rebuild)(Parameters, const Domain&);
  /// Whether each fit chooses its own terms. The flexible score then chooses the kind, its size is
  /// only a guess, and two fits cannot be averaged.
  bool chooses_terms;
};

/// The row of a class that has those five as static members.
template <class Derived>
constexpr Kind kind_of(bool chooses_terms = false) {
  return {Derived::kName,
          Derived::kContinuous,
          Derived::size,
          [](const Training& training) -> AnyDistribution { return Derived::fit(training); },
          [](Parameters parameters, const Domain& domain) -> AnyDistribution {
            return Derived::rebuild(std::move(parameters), domain);
          },
          chooses_terms};
}

/// The first row that suits a variable is its default.
inline constexpr std::array kKinds{
    kind_of<Cpt>(),         kind_of<LinearGaussian>(), kind_of<Additive>(true),
    kind_of<Softmax>(true), kind_of<Ordinal>(true),
};

inline bool suits(const Kind& kind, const Domain& domain) {
  return kind.continuous == (domain.scale != nullptr);
}

/// The kind of this name, if it suits the domain. The empty name asks for the default.
inline const Kind& kind_named(std::string_view name, const Domain& domain) {
  std::string names;
  for (const Kind& kind : kKinds) {
    if (!suits(kind, domain)) continue;
    if (name.empty() || kind.name == name) return kind;
    names += (names.empty() ? "" : ", ") + std::string(kind.name);
  }
  fail("the kind of a ", domain.scale ? "continuous" : "discrete",
       " variable's distribution must be one of ", names, ", not '", name, "'");
}

}  // namespace bnfastcore::detail
