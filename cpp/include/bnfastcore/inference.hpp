// Queries on a model: posteriors, imputation, interventions and effects.
#pragma once

#include "bnfastcore/causal/effect.hpp"
#include "bnfastcore/causal/intervention.hpp"
#include "bnfastcore/infer/forecast.hpp"
#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/model/likelihood.hpp"
#include "bnfastcore/models.hpp"

#ifndef BNFASTCORE_COMPILED
#include "bnfastcore/infer/inference_impl.hpp"
#endif
