// The open list of an A* search over growing k-trees, which k-A* and A-kg share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <queue>
#include <tuple>
#include <vector>

#include "bnfastcore/search/bounded/k_tree_network.hpp"

namespace bnfastcore::detail {

/// A state is stored as its last step and the state before it. Its k-tree is rebuilt when it is
/// expanded, which costs less than its successors do and keeps a state to a few words.
class Frontier {
 public:
  struct State {
    double score = 0;  ///< Of the placed variables.
    double bound = 0;  ///< No completion scores above this.
    std::uint64_t key = 0;
    int before = -1;
    int variable = -1;
    int rank = 0;
    KTree::Clique clique;
  };
  static constexpr double kBytesPerState = sizeof(State) + 24;

  /// The search starts from the network as it is, and rearranges it.
  Frontier(KTreeNetwork& network, const State& start, double most_states)
      : network_(network),
        start_size_(network.tree().size()),
        most_states_(static_cast<std::size_t>(std::min<double>(most_states, INT32_MAX))) {
    push(start);
  }

  bool empty() const { return open_.empty(); }
  bool has_room_for(std::size_t more) const { return states_.size() + more <= most_states_; }
  const State& operator[](int number) const { return states_[number]; }

  void push(const State& state) {
    open_.emplace(state.bound, static_cast<int>(states_.size()));
    states_.push_back(state);
    network_.charge(100);
  }

  /// Takes the state with the highest bound; of equals, the newest.
  int pop() {
    const int number = open_.top().second;
    open_.pop();
    network_.charge(300);
    return number;
  }

  /// Makes the network that of a state.
  void go_to(int number) {
    path_.clear();
    for (; states_[number].before >= 0; number = states_[number].before) path_.push_back(number);
    network_.shrink_to(start_size_);
    for (auto step = path_.rbegin(); step != path_.rend(); ++step) {
      network_.place(states_[*step].variable, states_[*step].rank, states_[*step].clique);
    }
  }

 private:
  using Entry = std::pair<double, int>;

  KTreeNetwork& network_;
  std::size_t start_size_;
  std::size_t most_states_;
  // Deques, because a vector that doubles would pass the memory limit on the way.
  std::deque<State> states_;
  std::priority_queue<Entry, std::deque<Entry>> open_;
  std::vector<int> path_;
};

}  // namespace bnfastcore::detail
