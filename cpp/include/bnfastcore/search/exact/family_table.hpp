// The integer programme of structure learning (Jaakkola et al. 2010; Cussens 2011): a 0/1 variable
// for each candidate family, of which each child takes one, and inequalities that every DAG obeys.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/score/scored_set.hpp"

namespace bnfastcore::detail {

/// Candidate families, numbered child by child. A family's *loss* is how far it scores below its
/// child's best, so that a bound does not depend on the sign or the offset of the score.
class FamilyTable {
 public:
  explicit FamilyTable(const Caches& caches) {
    for (const int child : indices(caches.size())) {
      for (const ScoredSet& set : caches[child])
        add(child, set.parents, caches[child].front().score - set.score);
      first_.push_back(size());
    }
  }

  /// Only the families that are marked.
  FamilyTable(const FamilyTable& all, const std::vector<bool>& kept) {
    for (const int child : indices(all.variables())) {
      for (int family = all.first(child); family < all.end(child); ++family) {
        if (kept[family]) add(child, all.parents(family), all.losses_[family]);
      }
      first_.push_back(size());
    }
  }

  int variables() const { return static_cast<int>(first_.size()) - 1; }
  int size() const { return static_cast<int>(losses_.size()); }
  int first(int child) const { return first_[child]; }
  int end(int child) const { return first_[child + 1]; }
  int child(int family) const { return children_[family]; }
  const ParentSet& parents(int family) const { return parents_[family]; }
  const std::vector<double>& losses() const { return losses_; }

 private:
  void add(int child, const ParentSet& parents, double loss) {
    children_.push_back(child);
    parents_.push_back(parents);
    losses_.push_back(loss);
  }

  std::vector<int> first_{0};
  std::vector<int> children_;
  std::vector<ParentSet> parents_;
  std::vector<double> losses_;
};

/// A family, and how much of it a fractional solution takes.
struct Share {
  int family;
  double value;
};
/// A fractional solution, in the order of the families and without those at 0.
using Point = std::vector<Share>;

/// The sum over families of a coefficient times the family's variable is at most `limit`.
struct Inequality {
  using Coefficient = std::uint8_t;

  std::vector<int> children;  ///< Ascending. The families of all others have the coefficient 0.
  std::vector<Coefficient> coefficients;  ///< Of every family of those children.
  int limit = 0;

  /// `children` ascend, and `coefficient(family)` is asked for each of their families in turn.
  template <class Of>
  static Inequality over(const FamilyTable& table, std::vector<int> children, int limit,
                         const Of& coefficient) {
    Inequality made{std::move(children), {}, limit};
    std::size_t size = 0;
    for (const int child : made.children) size += table.end(child) - table.first(child);
    made.coefficients.resize(size);
    Coefficient* next = made.coefficients.data();
    for (const int child : made.children) {
      for (int family = table.first(child), end = table.end(child); family < end; ++family)
        *next++ = static_cast<Coefficient>(coefficient(family));
    }
    return made;
  }

  double bytes() const {
    return static_cast<double>(2 * sizeof(Inequality) + sizeof(int) * children.size() +
                               coefficients.size());
  }

  /// Calls `visit(child, the coefficients of its families)`.
  template <class Visit>
  void for_each_child(const FamilyTable& table, const Visit& visit) const {
    const Coefficient* own = coefficients.data();
    for (const int child : children) {
      visit(child, own);
      own += table.end(child) - table.first(child);
    }
  }

  /// Adds a multiple of the coefficients to `sums`, which has an entry for each family.
  template <class Number>
  void add_to(std::vector<Number>& sums, Number multiple, const FamilyTable& table) const {
    for_each_child(table, [&](int child, const Coefficient* __restrict own) {
      Number* __restrict const out = sums.data() + table.first(child);
      const int count = table.end(child) - table.first(child);
      for (int rank = 0; rank < count; ++rank) out[rank] += multiple * own[rank];
    });
  }

  /// The same, for the table that has only the families marked in `kept`.
  Inequality within(const FamilyTable& table, const std::vector<bool>& kept) const {
    Inequality made{children, {}, limit};
    for_each_child(table, [&](int child, const Coefficient* own) {
      for (int family = table.first(child); family < table.end(child); ++family, ++own) {
        if (kept[family]) made.coefficients.push_back(*own);
      }
    });
    return made;
  }
};

/// Some families, in order, for reading inequalities at those alone.
class Selection {
 public:
  Selection(const FamilyTable& table, const std::vector<int>& families)
      : table_(table), first_(table.variables() + 1) {
    for (const int family : families) {
      ranks_.push_back(family - table.first(table.child(family)));
      ++first_[table.child(family) + 1];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
  }
  Selection(const FamilyTable& table, const Point& point) : Selection(table, families_of(point)) {}

  /// The places of a child's families.
  int first(int child) const { return first_[child]; }
  int end(int child) const { return first_[child + 1]; }

  /// Among all the families of its child.
  int rank(int place) const { return ranks_[place]; }

  /// Calls `visit(place, coefficient)` where the coefficient is not 0.
  template <class Visit>
  void read(const Inequality& row, const Visit& visit) const {
    row.for_each_child(table_, [&](int child, const Inequality::Coefficient* own) {
      for (int place = first(child); place < end(child); ++place) {
        const int coefficient = own[ranks_[place]];
        if (coefficient != 0) visit(place, coefficient);
      }
    });
  }

  /// How far a point, whose families these are, is past the row's limit.
  double excess(const Inequality& row, const Point& point) const {
    double sum = -row.limit;
    read(row, [&](int place, int coefficient) { sum += coefficient * point[place].value; });
    return sum;
  }

 private:
  static std::vector<int> families_of(const Point& point) {
    std::vector<int> families;
    for (const Share& share : point) families.push_back(share.family);
    return families;
  }

  const FamilyTable& table_;
  std::vector<int> ranks_;
  std::vector<int> first_;
};

/// An inequality in a relaxation, with its Lagrange multiplier.
struct LpRow {
  std::shared_ptr<const Inequality> inequality;
  double multiplier = 0;
};

inline LpRow row_of(Inequality inequality, double multiplier = 0) {
  return {std::make_shared<const Inequality>(std::move(inequality)), multiplier};
}

/// The memory of some rows. An inequality's is divided among all that hold it.
inline double bytes_of(const std::vector<LpRow>& rows) {
  double bytes = 0;
  for (const LpRow& row : rows) {
    bytes +=
        sizeof(LpRow) + row.inequality->bytes() / static_cast<double>(row.inequality.use_count());
  }
  return bytes;
}

/// Follows an elimination, in a vector with an entry for each family.
template <class T>
void keep_marked(std::vector<T>& by_family, const std::vector<bool>& kept) {
  std::size_t size = 0;
  for (std::size_t family = 0; family < kept.size(); ++family) {
    if (kept[family]) by_family[size++] = by_family[family];
  }
  by_family.resize(size);
}

}  // namespace bnfastcore::detail
