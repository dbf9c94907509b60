// The stated limits. Each is checked where input enters, before anything is allocated for it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bnfastcore::detail {

/// A variable's number inside the engine. Sixteen bits keep a parent set within a cache line.
using Variable = std::uint16_t;

inline constexpr int kMaxVariables = 65'535;
/// Leaves one 16-bit code for a missing value.
inline constexpr int kMaxStates = 65'535;
/// Rows, or the sum of the row counts. Counts are 32-bit integers.
inline constexpr std::size_t kMaxRows = 2'000'000'000;
/// Rows times columns.
inline constexpr double kMaxDataCells = 2e10;
/// Parents of one variable in a search. Only dense Gaussian networks come near it.
inline constexpr int kMaxParents = 31;
/// Continuous variables in a search: their covariance matrix then takes 2 GB.
inline constexpr int kMaxContinuous = 16'384;
/// Entries of one CPT.
inline constexpr double kMaxCptCells = 1 << 26;
/// Entries of all the CPTs of a model, or of a junction tree: 2 GB of doubles.
inline constexpr double kMaxModelCells = 1 << 28;
inline constexpr int kMaxThreads = 1024;

}  // namespace bnfastcore::detail
