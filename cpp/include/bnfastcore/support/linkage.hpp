// Whether the heavy entry points are compiled into the program, or linked from the library.
#pragma once

/// Marks a definition in an `_impl.hpp` header. With BNFASTCORE_COMPILED, which the CMake target
/// bnfastcore::compiled defines, only the library includes those headers.
#ifdef BNFASTCORE_COMPILED
#define BNFASTCORE_DETAIL_API
#else
#define BNFASTCORE_DETAIL_API inline
#endif
