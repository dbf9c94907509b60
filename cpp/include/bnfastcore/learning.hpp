// Learning from a table: a graph, its score and its parameters.
#pragma once

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/graph/cpdag.hpp"
#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/learn/dynamic.hpp"
#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/learn/learn_pag.hpp"

#ifndef BNFASTCORE_COMPILED
#include "bnfastcore/learn/learn_impl.hpp"
#include "bnfastcore/learn/learn_pag_impl.hpp"
#endif
