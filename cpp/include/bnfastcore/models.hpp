// Models: making one, loading one that Python saved, and drawing rows from it.
#pragma once

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/sampling.hpp"
#include "bnfastcore/model/saved_network.hpp"
