// A borrowed function, since C++17 has no std::function_ref. Code that takes one is compiled once,
// where a template would be compiled again for each caller.
#pragma once

namespace bnfastcore::detail {

template <class Signature>
class FunctionRef;

/// It must not outlive the callable, so it is for parameters only.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
          return static_cast<Result>((*static_cast<const Callable*>(erased))(arguments...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace bnfastcore::detail
