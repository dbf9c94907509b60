// The parameters of a linear Gaussian ADMG, under residual iterative conditional fitting (Drton,
// Eichler and Richardson 2009).
//
// Each variable is a regression on its parents, with an error. The errors' covariance matrix Omega
// has zeros but between siblings. With all other parameters held, one variable's likelihood is that
// of an ordinary regression: on its parents, and on its siblings' entries of Omega^-1 times the
// other errors. So a step can choose the variable's edges as well as their parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/graph/admg.hpp"
#include "bnfastcore/stats/moments/correlations.hpp"
#include "bnfastcore/stats/moments/stepwise.hpp"

namespace bnfastcore::detail {

/// An edge into a variable, as a term of its regression.
struct EdgeTerm {
  int from;
  bool bidirected;
};

/// A step is `take_out`, `moments` and `put_back`, with no change to the graph in between.
class Ricf {
 public:
  /// Added to each variance, as if measurements had this much noise, so that exact linear relations
  /// leave every matrix invertible.
  static constexpr double kRidge = 1e-6;

  /// Starts with all coefficients and covariances at 0.
  Ricf(const Correlations& correlations, const Admg& graph)
      : correlations_(correlations),
        graph_(graph),
        size_(graph.variables()),
        precision_(size_ * size_),
        errors_(size_ * size_),
        errors_with_variables_(size_ * size_),
        members_(size_),
        district_(size_) {
    for (int a = 0; a < graph.variables(); ++a) {
      precision_[cell(a, a)] = 1 / covariance(a, a);
      for (int b = 0; b < graph.variables(); ++b)
        errors_[cell(a, b)] = errors_with_variables_[cell(a, b)] = covariance(a, b);
    }
  }

  /// The sample covariance of two variables' errors.
  double error_covariance(int a, int b) const { return errors_[cell(a, b)]; }

  /// Leaves the inverse of Omega for the other variables.
  void take_out(int variable) {
    variable_ = variable;
    members_.reach(variable_, graph_.siblings);
    weights_.clear();
    for (const int member : members_.members())
      weights_.push_back(precision_[cell(variable, member)]);
    old_weights_ = weights_;
    add_to_precision(-1 / weights_.front());
    for (const int member : members_.members())
      precision_[cell(variable, member)] = precision_[cell(member, variable)] = 0;
  }

  /// Writes the covariances of the terms and then the variable, in rows of `stride`. Arcs come
  /// before bidirected edges.
  void moments(const std::vector<EdgeTerm>& terms, double* out, std::size_t stride) {
    gather_siblings(terms);
    const std::vector<int>& members = members_.members();
    const std::size_t count = members.size(), last = terms.size();
    const auto put = [&](std::size_t a, std::size_t b, double value) {
      out[a * stride + b] = out[b * stride + a] = value;
    };
    std::size_t arcs = 0;
    while (arcs < last && !terms[arcs].bidirected) ++arcs;
    // A row for each member's error, and a column for those, each parent and the variable. The
    // variable's own row is free for products.
    const std::size_t width = round_up(count + arcs + 1, 4);
    block_.assign(count * width, 0);
    for (std::size_t a = 1; a < count; ++a) {
      double* row = &block_[a * width];
      for (const int member : members) *row++ = errors_[cell(members[a], member)];
      for (std::size_t arc = 0; arc < arcs; ++arc)
        *row++ = errors_with_variables_[cell(members[a], terms[arc].from)];
      *row = errors_with_variables_[cell(members[a], variable_)];
    }
    put(last, last, covariance(variable_, variable_));
    for (std::size_t a = 0; a < arcs; ++a) {
      put(a, last, covariance(terms[a].from, variable_));
      for (std::size_t b = 0; b <= a; ++b) put(a, b, covariance(terms[a].from, terms[b].from));
    }
    double* const product = block_.data();
    for (std::size_t a = arcs; a < last; ++a) {
      std::fill_n(product, width, 0.0);
      const double* const own = &precision_[cell(terms[a].from, 0)];
      vectorised([&] {
        for (std::size_t member = spans_[a].first; member < spans_[a].second; ++member)
          add_multiple(product, own[members[member]], &block_[member * width], width);
      });
      put(a, last, product[count + arcs]);
      for (std::size_t b = 0; b < arcs; ++b) put(a, b, product[count + b]);
      for (std::size_t b = arcs; b <= a; ++b) {
        const double* const weights = &precision_[cell(terms[b].from, 0)];
        double sum = 0;
        for (std::size_t member = spans_[b].first; member < spans_[b].second; ++member)
          sum += weights[members[member]] * product[member];
        put(a, b, sum);
      }
    }
  }

  /// Gives the variable these terms, with their coefficients and the residual variance. Returns
  /// false, and leaves it as it was before `take_out`, if its error would be implausibly large.
  bool put_back(const std::vector<EdgeTerm>& terms, const std::vector<double>& coefficients,
                double variance) {
    if (find_error(terms, coefficients) > kLargestError) {
      members_.reach(variable_, graph_.siblings);
      weights_ = old_weights_;
      add_to_precision(1 / weights_.front());
      return false;
    }
    gather_siblings(terms);
    const std::vector<int>& members = members_.members();
    weights_.assign(members.size(), 0);
    weights_.front() = 1;
    for (std::size_t term = 0; term < terms.size(); ++term) {
      for (std::size_t member = spans_[term].first; member < spans_[term].second; ++member)
        weights_[member] -=
            coefficients[term] * precision_[cell(terms[term].from, members[member])];
    }
    add_to_precision(1 / variance);
    store_error(terms, coefficients);
    return true;
  }

 private:
  /// In variances of the variable. Where the data can barely tell an arc from a bidirected edge,
  /// the two grow without bound and cancel, until Omega cannot be inverted.
  static constexpr double kLargestError = 2;

  std::size_t cell(int row, int column) const { return row * size_ + column; }
  double covariance(int a, int b) const { return a == b ? 1 + kRidge : correlations_.row(a)[b]; }

  /// Adds a multiple of the outer product of `weights_`, which are by member.
  void add_to_precision(double factor) {
    const std::vector<int>& members = members_.members();
    for (std::size_t a = 0; a < members.size(); ++a) {
      double* const row = &precision_[cell(members[a], 0)];
      const double scaled = factor * weights_[a];
      for (std::size_t b = 0; b < members.size(); ++b) row[members[b]] += scaled * weights_[b];
    }
  }

  /// Lists the variable, and then the districts that its possible siblings have without it.
  void gather_siblings(const std::vector<EdgeTerm>& terms) {
    members_.clear();
    members_.insert(variable_);
    spans_.assign(terms.size(), {});
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if (!terms[term].bidirected) continue;
      const std::size_t first = members_.members().size();
      members_.insert(terms[term].from);
      members_.close_under(graph_.siblings, first);
      const std::size_t end = members_.members().size();
      for (std::size_t member = first; member < end; ++member)
        district_[members_.members()[member]] = {first, end};
      spans_[term] = district_[terms[term].from];
    }
  }

  /// Finds the covariances of the new error with each variable, and returns its variance.
  double find_error(const std::vector<EdgeTerm>& terms, const std::vector<double>& coefficients) {
    error_.assign(correlations_.row(variable_), correlations_.row(variable_) + size_);
    error_[variable_] = covariance(variable_, variable_);
    for (std::size_t arc = 0; arc < terms.size() && !terms[arc].bidirected; ++arc) {
      const int parent = terms[arc].from;
      const double* const row = correlations_.row(parent);
      for (std::size_t column = 0; column < size_; ++column)
        error_[column] -= coefficients[arc] * row[column];
      error_[parent] -= coefficients[arc] * (covariance(parent, parent) - row[parent]);
    }
    return with_error(error_.data(), terms, coefficients);
  }

  /// The covariance of the new error with anything whose covariances with the variables these are.
  double with_error(const double* covariances, const std::vector<EdgeTerm>& terms,
                    const std::vector<double>& coefficients) const {
    double sum = covariances[variable_];
    for (std::size_t arc = 0; arc < terms.size() && !terms[arc].bidirected; ++arc)
      sum -= coefficients[arc] * covariances[terms[arc].from];
    return sum;
  }

  void store_error(const std::vector<EdgeTerm>& terms, const std::vector<double>& coefficients) {
    std::copy(error_.begin(), error_.end(), &errors_with_variables_[cell(variable_, 0)]);
    for (int other = 0; other < graph_.variables(); ++other) {
      errors_[cell(variable_, other)] = errors_[cell(other, variable_)] =
          with_error(&errors_with_variables_[cell(other, 0)], terms, coefficients);
    }
  }

  const Correlations& correlations_;
  const Admg& graph_;
  std::size_t size_;
  /// Omega^-1, of which only the entries within a district are read; and sample covariances.
  std::vector<double> precision_, errors_, errors_with_variables_;
  int variable_ = 0;  ///< The one that is taken out.
  Visited members_;
  /// Where a district lies among the members: by variable, and by term.
  std::vector<std::pair<std::size_t, std::size_t>> district_, spans_;
  std::vector<double> weights_, old_weights_, block_, error_;
};

}  // namespace bnfastcore::detail
