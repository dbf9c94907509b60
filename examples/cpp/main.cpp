// Draws rows from a small network, learns it back, and queries it.
#include <bnfastcore/bnfastcore.hpp>
#include <iostream>

int main() {
  try {
    // Rain (0) and a sprinkler (1) each wet the grass (2).
    using bnfastcore::Cpt;
    const bnfastcore::Model truth({{}, {}, {0, 1}},
                                  {Cpt{2, {0.8, 0.2}}, Cpt{2, {0.6, 0.4}},
                                   Cpt{2, {0.99, 0.01, 0.1, 0.9, 0.2, 0.8, 0.01, 0.99}}});
    const bnfastcore::Dataset data = bnfastcore::sample(truth, 5000);

    bnfastcore::Options options;
    options.treewidth = 2;
    const bnfastcore::Result result = bnfastcore::learn(data, options);
    for (const int parent : result.parents[2]) std::cout << parent << " -> 2\n";

    const bnfastcore::Inference inference(bnfastcore::fit(data, result.parents),
                                          result.elimination_order);
    std::cout << "P(rain | wet) = " << inference.marginals({0}, {{2, 1}})[0].probabilities[1]
              << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
