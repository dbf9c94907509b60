// The marked graph, against a matrix of marks.
#include "bnfastcore/graph/marked_graph.hpp"

#include <algorithm>

#include "bnfastcore/graph/cpdag.hpp"
#include "check.hpp"

using namespace bnfastcore;

TEST(each_end_of_an_edge_keeps_its_own_mark) {
  MarkedGraph graph({{}, {0}, {0, 1}, {0, 1, 2}, {}});
  Mark marks[4][4] = {};
  for (int at = 0; at < 4; ++at) std::fill_n(marks[at], at, Mark::kArrow);
  detail::Random random(1);
  for (int step = 0; step < 500; ++step) {
    const int a = random.below(4);
    const int b = (a + 1 + random.below(3)) % 4;
    CHECK(graph.mark(a, b) == marks[b][a]);
    CHECK(graph.directed(a, b) == (marks[a][b] == Mark::kTail && marks[b][a] == Mark::kArrow));
    CHECK(graph.undirected(a, b) == (marks[a][b] == Mark::kTail && marks[b][a] == Mark::kTail));
    graph.set_mark(a, b, marks[b][a] = static_cast<Mark>(random.below(3)));
  }
  CHECK(!graph.adjacent(0, 4) && !graph.undirected(0, 4));
  CHECK(testing::refuses("no edge between #0 and #4", [&] { graph.set_mark(0, 4, Mark::kTail); }));
  CHECK(testing::refuses("cycle", [] { return MarkedGraph({{1}, {0}}); }));
}

TEST(a_cpdag_lists_the_arcs_and_edges_of_its_marked_graph) {
  const Cpdag found = cpdag({{}, {}, {0, 1}, {0}});
  CHECK(found.arcs == Arcs{{0, 2}, {1, 2}} && found.edges == Arcs{{0, 3}});
  CHECK(found.graph.directed(1, 2) && found.graph.undirected(3, 0));
}
