#include "engine.hpp"

#include "bnfastcore/infer/inference_impl.hpp"
#include "bnfastcore/learn/learn_impl.hpp"
#include "bnfastcore/learn/learn_pag_impl.hpp"
#include "bnfastcore/model/conditional/conditional_fit.hpp"

namespace bnfastcore::bindings::engine {

std::vector<ScoreFacts> scores() {
  std::vector<ScoreFacts> facts;
  facts.reserve(detail::kScores.size());
  for (const detail::ScoreKind& kind : detail::kScores)
    facts.push_back({kind.name, kind.title, !kind.takes_numbers(), kind.has(detail::kSubsampled)});
  return facts;
}

const char* kernel() { return detail::active_kernel().name; }

Options for_structure(const Dataset& data, Options options,
                      const std::optional<std::string>& score) {
  return detail::for_structure(data, std::move(options), score);
}

const char* suited_score(const Dataset& data) { return detail::suited_score(data); }

std::vector<std::string> suited_kinds(const Dataset& data, const Parents& parents,
                                      const FitOptions& options) {
  return detail::suited_kinds(data, parents, options);
}

double arc_penalty(const Options& options, int parent_states, int child_states,
                   double sample_size) {
  return detail::arc_penalty(options, parent_states, child_states, sample_size);
}

std::pair<ParentSets, bool> parent_sets_of(const Dataset& data, const std::vector<int>& children,
                                           const Options& options, bool exhaustive) {
  return detail::parent_sets_of(data, children, options, exhaustive);
}

std::vector<double> family_scores(const Dataset& data, const Parents& families,
                                  const Options& options) {
  return detail::family_scores(data, families, options);
}

detail::ConditionalModel fit_conditional(const Dataset& data, const Parents& parents, int target,
                                         const detail::ConditionalOptions& options) {
  return detail::fit_conditional(data, parents, target, options);
}

}  // namespace bnfastcore::bindings::engine
