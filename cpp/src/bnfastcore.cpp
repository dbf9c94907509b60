// The compiled library: learning and inference, for programs that define BNFASTCORE_COMPILED.
#include "bnfastcore/infer/inference_impl.hpp"
#include "bnfastcore/learn/learn_impl.hpp"
#include "bnfastcore/learn/learn_pag_impl.hpp"
