// A read-only view of consecutive elements, since C++17 has no std::span.
#pragma once

#include <cstddef>

namespace bnfastcore::detail {

template <class T>
class Span {
 public:
  Span() = default;
  Span(const T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Container>
  Span(const Container& container) : data_(container.data()), size_(container.size()) {}

  const T* data() const { return data_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](std::size_t index) const { return data_[index]; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace bnfastcore::detail
