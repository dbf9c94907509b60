// Learning when causes may be hidden. The definition is in learn_pag_impl.hpp.
#pragma once

#include "bnfastcore/causal/generalised_adjustment.hpp"
#include "bnfastcore/graph/pag.hpp"
#include "bnfastcore/learn/options.hpp"

namespace bnfastcore {

/// The options with the score, and the cost of an edge, that suit a PAG of this table.
Options pag_options(const Dataset& data, Options options = {});

/// Learns a legal PAG. It reads the options on the score, constraints, missing values, `effort`,
/// `chains`, `seed`, `threads` and `progress`, and refuses the other options of a search.
/// Cancelling throws Cancelled.
Pag learn_pag(const Dataset& data, const Options& options = {});

}  // namespace bnfastcore
