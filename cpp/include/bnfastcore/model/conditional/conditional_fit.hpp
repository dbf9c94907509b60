// Parameters that maximise the conditional likelihood of one discrete variable, the class, given
// all the others. Counting maximises the joint likelihood instead, which predicts well only if the
// graph is right. With the class as every variable's only parent this is logistic regression.
//
// Each family that has the class starts from a distribution that ignores it, and is tilted by
// effects under a normal prior. So the result is an ordinary model, and answers any query.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/model/conditional/conditional_options.hpp"
#include "bnfastcore/model/conditional/cpt_tilt.hpp"
#include "bnfastcore/model/conditional/gaussian_tilt.hpp"
#include "bnfastcore/model/estimate.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/lbfgs.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class ConditionalFit {
 public:
  /// The weight of the joint likelihood beside the conditional one. It keeps the distribution of
  /// the other variables near the data's, for rows that lack some of them.
  static constexpr double kJointWeight = 0.01;

  /// `prior` is the precision of a main effect. The table has no missing value.
  ConditionalFit(const Dataset& data, const Parents& parents, int target, double prior,
                 const Cancellation& cancellation, int threads = 1)
      : parents_(parents),
        class_(column_of(data, target)),
        classes_(class_.states()),
        prior_(prior),
        threads_(threads),
        cancellation_(cancellation),
        factors_(cancellation.zeros(data.rows() * classes_)) {
    for (std::size_t row = 0; row < data.rows(); ++row) weights_.push_back(weight_of(data, row));
    Parents others = parents;
    for (std::vector<int>& of : others)
      of.erase(std::remove(of.begin(), of.end(), target), of.end());
    const Model pooled = Estimator(data, others).fit(data, kDefaultPrior, threads, cancellation);
    const Estimator whole(data, parents);
    locals_ = pooled.locals();
    for (int child = 0; child < data.variables(); ++child) {
      if (child != target && others[child].size() == parents[child].size()) continue;
      const Layout& layout = whole.layout(child);
      if (layout.sees_bins) {
        add(child, std::make_unique<CptTilt>(data, layout, target, pooled.table(child)));
      } else {
        add(child,
            std::make_unique<GaussianTilt>(data, layout, target, pooled.gaussian(child), weights_));
      }
    }
  }

  std::size_t parameters() const { return curvature_.size(); }

  /// The negative log of the conditional likelihood times the prior.
  double loss(const std::vector<double>& parameters, std::vector<double>& gradient) {
    for_each_family([&](const Family& family) { family.tilt->set(&parameters[family.first]); });
    std::vector<double> losses((weights_.size() + kRowsPerTask - 1) / kRowsPerTask);
    parallel_for(losses.size(), threads_, [&](int task, int /*worker*/) {
      Cancellation(cancellation_).check();
      const std::size_t first = task * kRowsPerTask;
      const std::size_t end = std::min(weights_.size(), first + kRowsPerTask);
      std::fill_n(&factors_[first * classes_], (end - first) * classes_, 0);
      for (const Family& family : families_) family.tilt->add_logs(first, end, factors_.data());
      double part = 0;
      for (std::size_t row = first; row < end; ++row) part += row_loss(row);
      losses[task] = part;
    });
    double sum = std::accumulate(losses.begin(), losses.end(), 0.0);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      sum += prior_ * parameters[index] * parameters[index] / 2;
      gradient[index] = prior_ * parameters[index];
    }
    for_each_family([&](const Family& family) {
      family.tilt->add_gradient(factors_.data(), &gradient[family.first]);
    });
    return sum;
  }

  Model model(const std::vector<double>& parameters) {
    for (const Family& family : families_) {
      family.tilt->set(&parameters[family.first]);
      locals_[family.child] = family.tilt->distribution();
    }
    return {parents_, locals_};
  }

  /// Ends early with the budget, after the few steps without which the model would ignore the
  /// class.
  ConditionalModel best_model(const ConditionalOptions& options, const Budget& budget) {
    constexpr int kLeastSteps = 5;
    constexpr double kTolerance = 0.02;  // nats, in all rows together
    constexpr double kMostSteps = 200;
    if (!options.start.empty() && options.start.size() != parameters())
      fail("the start has ", options.start.size(), " effects, and the graph ", parameters());
    const auto goes_on = [&](int steps) {
      return steps < kLeastSteps || (steps < options.effort * kMostSteps && !budget.interrupted());
    };
    std::vector<double> effects =
        Lbfgs(curvature_)
            .minimise([&](const auto& point, auto& gradient) { return loss(point, gradient); },
                      kTolerance / std::max(1.0, options.effort), goes_on, options.start);
    return {model(effects), std::move(effects)};
  }

 private:
  /// Their number decides how the loss is rounded, so it must not follow the threads.
  static constexpr std::size_t kRowsPerTask = 512;
  /// A typical p(1 − p) of a row's posterior, for the optimiser's first guess.
  static constexpr double kUsualCurvature = 0.2;

  struct Family {
    int child;
    std::size_t first;  ///< Of its parameters.
    std::unique_ptr<Tilt> tilt;
  };

  void for_each_family(FunctionRef<void(const Family&)> task) const {
    parallel_for(families_.size(), threads_, [&](int family, int /*worker*/) {
      Cancellation(cancellation_).check();
      task(families_[family]);
    });
  }

  void add(int child, std::unique_ptr<Tilt> tilt) {
    const std::vector<double> sums = tilt->sums_of_squares(weights_);
    families_.push_back({child, parameters(), std::move(tilt)});
    for (const double sum : sums) curvature_.push_back(prior_ + kUsualCurvature * sum);
    cancellation_.tick(factors_.size() + sums.size());
  }

  /// Replaces the row's log-probabilities by the loss's derivatives with respect to them.
  double row_loss(std::size_t row) {
    double* const logs = &factors_[row * classes_];
    const double own = logs[class_[row]];
    const double largest = *std::max_element(logs, logs + classes_);
    double sum = 0;
    for (std::size_t label = 0; label < classes_; ++label)
      sum += logs[label] = std::exp(logs[label] - largest);
    for (std::size_t label = 0; label < classes_; ++label) logs[label] *= weights_[row] / sum;
    logs[class_[row]] -= weights_[row] * (1 + kJointWeight);
    return weights_[row] * (largest + std::log(sum) - (1 + kJointWeight) * own);
  }

  const Parents& parents_;
  const Column& class_;
  std::size_t classes_;
  double prior_;
  int threads_;
  Cancellation cancellation_;
  std::vector<double> factors_;  ///< [row][class]
  std::vector<double> weights_, curvature_;
  std::vector<AnyDistribution> locals_;
  std::vector<Family> families_;
};

inline ConditionalModel fit_conditional(const Dataset& data, const Parents& parents, int target,
                                        const ConditionalOptions& options) {
  // The optimiser keeps about thirty numbers for each parameter.
  constexpr double kMostCells = 1 << 22;
  constexpr double kMostPosteriors = 1 << 28;
  check_graph(parents, data.variables());
  check_variable(target, data.variables());
  if (data.continuous(target)) fail("the target ", Named{target}, " must be discrete");
  if (data.has_missing()) fail("the conditional likelihood needs a complete table");
  if (!data.interventions().empty())
    fail("the conditional likelihood does not apply to a table with interventions");
  const double prior = options.prior;
  if (!(prior >= 1e-6 && prior <= 1e12))
    fail("for the conditional likelihood, prior must be from 1e-6 to 1e12, not ", prior);
  const Estimator whole(data, parents);
  double cells = 0;
  for (int child = 0; child < data.variables(); ++child) {
    if (child == target || is_in(target, parents[child])) cells += whole.size(child);
  }
  if (cells > kMostCells ||
      static_cast<double>(data.rows()) * data.states(target) > kMostPosteriors)
    fail<TooLargeError>("the target ", Named{target}, " has too many states or too large families");
  ProgressMonitor monitor(options.progress);
  const Budget untimed(monitor);
  const int threads = thread_count(options.threads);
  return with_team(threads, [&] {
    return ConditionalFit(data, parents, target, prior, Cancellation(untimed), threads)
        .best_model(options, Budget(monitor, options.time_limit));
  });
}

}  // namespace bnfastcore::detail
