// The whole engine. Everything in the namespace bnfastcore::detail may change between releases.
#pragma once

#include "bnfastcore/causal/estimate.hpp"
#include "bnfastcore/causal/identification.hpp"
#include "bnfastcore/inference.hpp"
#include "bnfastcore/learning.hpp"
#include "bnfastcore/model/check/check.hpp"
#include "bnfastcore/models.hpp"
