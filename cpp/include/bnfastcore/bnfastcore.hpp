// The whole engine. Everything in the namespace bnfastcore::detail may change between releases.
#pragma once

#include "bnfastcore/inference.hpp"
#include "bnfastcore/learning.hpp"
#include "bnfastcore/models.hpp"
