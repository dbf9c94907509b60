// Effects, against formulas worked out by hand.
#include "bnfastcore/inference.hpp"

#include <vector>

#include "check.hpp"

namespace effect_test {
namespace {

using namespace bnfastcore;
using testing::refuses;

TEST(a_confounded_effect_is_the_adjusted_one_and_the_class_gives_its_range) {
  // A confounder (0), the cause (1) and the outcome (2), all linked.
  const Inference inference(
      Model({{}, {0}, {0, 1}}, {Cpt{2, {0.5, 0.5}}, Cpt{2, {0.8, 0.2, 0.2, 0.8}},
                                Cpt{2, {0.9, 0.1, 0.7, 0.3, 0.5, 0.5, 0.1, 0.9}}}));
  const Effect open = effect(inference, 1, 2);
  CHECK_NEAR(open.value, (0.2 + 0.4) / 2, 1e-12);
  CHECK(open.adjustments.front() == std::vector<int>{0} && !open.identified && open.low == 0);
  CHECK_NEAR(open.high, (0.2 * 0.3 + 0.8 * 0.9) - (0.8 * 0.1 + 0.2 * 0.5), 1e-12);

  EffectOptions options;
  options.knowledge.tiers = {{0}, {1}, {2}};
  options.state = 0;
  const Effect known = effect(inference, 1, 2, options);
  CHECK(known.identified && known.low == known.high && known.standard_error == 0);
  CHECK_NEAR(known.value, -open.value, 1e-12);
  options.state = 2;
  CHECK(refuses("no state 2", [&] { effect(inference, 1, 2, options); }));
}

TEST(a_linear_effect_is_the_sum_over_paths_of_their_coefficients_products) {
  const Inference inference(
      Model({{}, {0}, {0, 1}}, {LinearGaussian{{1}, {}, {4}}, LinearGaussian{{0}, {3}, {1}},
                                LinearGaussian{{0}, {-1, 2}, {1}}}));
  const Effect found = effect(inference, 0, 2);
  CHECK_NEAR(found.value, -1 + 3 * 2, 1e-9);
  CHECK_NEAR(found.between[1], 1 + 2 * 0.6744897502, 1e-6);
}

}  // namespace
}  // namespace effect_test
