// The one include. Everything in the namespace bnfastcore::detail may change between releases.
#pragma once

#include "bnfastcore/candidates/parent_sets.hpp"
#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/graph/adjustment.hpp"
#include "bnfastcore/infer/junction_tree.hpp"
#include "bnfastcore/infer/mixed_inference.hpp"
#include "bnfastcore/learn/fit.hpp"
#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/model/amendment.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/sampling.hpp"
#include "bnfastcore/support/error.hpp"
