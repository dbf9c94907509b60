// The legal PAG that best agrees with a sample of plausible ones.
//
// Voting on each mark alone gives a graph that is the PAG of nothing. So the votes only say what
// each claim is worth, and a search among ADMGs looks for the one whose PAG is worth most.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/graph/pag.hpp"
#include "bnfastcore/search/hidden/rewiring.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore::detail {

class Consensus {
 public:
  Consensus(const std::vector<Admg>& samples, const Constraints& constraints)
      : constraints_(constraints),
        votes_(constraints.variables()),
        mag_(Parents(constraints.variables())),
        pag_(mag_) {
    for (const Admg& sample : samples) {
      find_pag(sample);
      samples_.push_back(admg_of(mag_));
      for (int at = 0; at < pag_.variables(); ++at) {
        for (const int other : pag_.neighbours(at)) {
          if (place_of(at, other) == votes_[at].size()) votes_[at].push_back({other});
          ++votes_[at][place_of(at, other)].marks[static_cast<int>(pag_.mark(other, at))];
        }
      }
    }
  }

  /// Climbs from the best of the samples and `graph`, which must obey the constraints. A change
  /// that leaves the worth as it is counts too, since it may lead to another MAG of the class.
  MarkedGraph best_mag(Admg graph, int sweeps, Random random, const Cancellation& cancellation) {
    for (const Admg& sample : samples_) {
      if (worth(sample) > worth(graph)) graph = sample;
    }
    Worth best = worth(graph);
    MarkedGraph kept = pag_;
    Rewiring rewiring(graph, constraints_);
    for (int turn = 0; turn < sweeps * graph.variables(); ++turn) {
      const int at = turn % graph.variables();
      for (const Votes& votes : votes_[at]) {
        if (!regrets(kept, at, votes)) continue;
        cancellation.check();
        rewiring.begin();
        propose(graph, at, votes.other, rewiring, random);
        const Worth now = rewiring.valid() ? worth(graph) : kIllegal;
        if (now < best) {
          rewiring.undo();
        } else {
          best = now;
          kept = pag_;
        }
      }
    }
    return mag_of(graph);
  }

  /// The pairs that would be worth an edge with two circles, but that the MAG does not join.
  Arcs left_out(const MarkedGraph& mag) const {
    Arcs pairs;
    for (int at = 0; at < mag.variables(); ++at) {
      for (const Votes& votes : votes_[at]) {
        if (at < votes.other && worth(votes, Mark::kCircle) > 0 && !mag.adjacent(at, votes.other))
          pairs.emplace_back(at, votes.other);
      }
    }
    return pairs;
  }

 private:
  /// In half votes.
  using Worth = std::int64_t;
  static constexpr Worth kIllegal = INT64_MIN;
  /// A false claim costs as much as this many true ones gain, so a claim that can stand alone is
  /// made if over three samples in four make it. Higher leaves more circles, and fewer edges.
  static constexpr Worth kCostOfFalseClaim = 3;

  /// On the edge between a variable and another, by the mark at the variable.
  struct Votes {
    int other;
    std::array<Worth, 3> marks{};

    Worth of(Mark mark) const { return marks[static_cast<int>(mark)]; }
  };

  /// Returns whether the graph's MAG obeys the constraints.
  bool find_pag(const Admg& graph) {
    const Ancestry ancestry(graph);
    project(graph, ancestry, mag_);
    orient(mag_, ancestry, constraints_, pag_);
    return obeys(mag_, constraints_);
  }

  std::size_t place_of(int at, int other) const {
    std::size_t place = 0;
    while (place < votes_[at].size() && votes_[at][place].other != other) ++place;
    return place;
  }

  /// Each end claims that the edge is there, and a tail or an arrow claims itself too. A sample's
  /// circle is half a vote for each.
  Worth worth(const Votes& votes, Mark mark) const {
    const auto claim = [](Worth in_favour, Worth all) {
      return in_favour - kCostOfFalseClaim * (all - in_favour);
    };
    const Worth joined = 2 * (votes.marks[0] + votes.marks[1] + votes.marks[2]);
    const Worth edge = claim(joined, 2 * static_cast<Worth>(samples_.size()));
    if (mark == Mark::kCircle) return edge;
    return edge + claim(2 * votes.of(mark) + votes.of(Mark::kCircle), joined);
  }

  Worth worth(const Admg& graph) {
    if (!find_pag(graph)) return kIllegal;
    Worth sum = 0;
    for (int at = 0; at < pag_.variables(); ++at) {
      for (const int other : pag_.neighbours(at)) {
        const std::size_t place = place_of(at, other);
        sum += worth(place < votes_[at].size() ? votes_[at][place] : Votes{other},
                     pag_.mark(other, at));
      }
    }
    return sum;
  }

  /// Whether the end would be worth more otherwise, were that legal.
  bool regrets(const MarkedGraph& pag, int at, const Votes& votes) const {
    const Worth most = std::max({Worth{0}, worth(votes, Mark::kTail), worth(votes, Mark::kArrow),
                                 worth(votes, Mark::kCircle)});
    return most > (pag.adjacent(at, votes.other) ? worth(votes, pag.mark(votes.other, at)) : 0);
  }

  /// Changes the edge or something near it, or gives one or both ends a sample's edges.
  void propose(const Admg& graph, int at, int other, Rewiring& rewiring, Random& random) const {
    const Admg& sample = samples_[random.below(samples_.size())];
    const double kind = random.unit();
    if (kind < 0.2) {
      const bool joined = graph.link(at, other) != kNoEdge;
      return rewiring.set(at, other, joined ? kNoEdge : sample.link(at, other));
    }
    if (kind < 0.35) return rewiring.set(at, other, random.pick(Rewiring::kEdges));
    if (kind < 0.45) return rewiring.set(at, random.pick(votes_[at]).other, kNoEdge);
    if (kind < 0.7) return rewiring.draw(random.chance(0.5) ? at : other, random);
    for (const int end : {at, other}) {
      for (const Votes& votes : votes_[end])
        rewiring.set(end, votes.other, sample.link(end, votes.other));
      if (kind < 0.85) return;
    }
  }

  const Constraints& constraints_;
  std::vector<Admg> samples_;  ///< As MAGs.
  std::vector<std::vector<Votes>> votes_;
  MarkedGraph mag_, pag_;  ///< Of the graph last looked at.
};

}  // namespace bnfastcore::detail
