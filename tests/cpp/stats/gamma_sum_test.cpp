// The vectorised logarithms against the C library's.
#include "bnfastcore/stats/gamma_sum.hpp"

#include <cmath>

#include "bnfastcore/support/random.hpp"
#include "check.hpp"

namespace gamma_sum_test {
namespace {

using namespace bnfastcore::detail;

TEST(a_gamma_sum_equals_the_sum_of_its_terms) {
  Random random(0);
  GammaSum sum;
  for (int trial = 0; trial < 300; ++trial) {
    const double a = std::exp(30 * random.unit() - 15);
    double expected = 0;
    double size = 1;
    sum.clear();
    for (int term = random.below(14); term > 0; --term) {
      const double weight = random.below(7) - 3;
      const double share = random.unit();
      const double offset = random.below(30);
      const bool is_gamma = random.chance(0.6);
      is_gamma ? sum.add_gamma(weight, share, offset) : sum.add_log(weight, share, offset);
      const double x = share * a + offset;
      const double value = weight * (is_gamma ? std::lgamma(x) : std::log(x));
      expected += value;
      size += std::abs(value) + std::abs(weight);
    }
    CHECK(std::abs(sum.at(a) - expected) < 1e-14 * size);
  }
}

}  // namespace
}  // namespace gamma_sum_test
