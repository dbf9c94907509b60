// How the counts of a CPT are smoothed.
#pragma once

#include <optional>

#include "bnfastcore/support/error.hpp"

namespace bnfastcore {

class Prior {
 public:
  /// This much is added to the count of every cell; 0 is maximum likelihood. States that no row
  /// has count as one.
  Prior(double pseudocount = 0) : pseudocount_(pseudocount) {}

  /// For each CPT, the Dirichlet prior that its own counts support.
  static Prior fitted() {
    Prior prior;
    prior.pseudocount_.reset();
    return prior;
  }

  /// Nothing for the fitted prior.
  std::optional<double> pseudocount() const { return pseudocount_; }

 private:
  std::optional<double> pseudocount_;
};

namespace detail {

inline constexpr double kDefaultPrior = 1;

inline void check_prior(Prior prior) {
  if (const double count = prior.pseudocount().value_or(0); !(count >= 0 && count <= 1e12))
    fail("prior must be from 0 to 1e12, not ", count);
}

}  // namespace detail
}  // namespace bnfastcore
