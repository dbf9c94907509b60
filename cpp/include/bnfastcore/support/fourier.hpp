// The periodogram, by the fast Fourier transform of Cooley and Tukey.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

class Periodogram {
 public:
  /// For series of up to so many values, which it pads with zeros to a power of two.
  explicit Periodogram(std::size_t length) {
    while (size_ < length) size_ *= 2;
    for (std::size_t k = 0; k <= size_ / 2; ++k) {
      cosines_.push_back(std::cos(kTwoPi * frequency(k)));
      sines_.push_back(std::sin(kTwoPi * frequency(k)));
    }
  }

  /// Of an entry, in cycles a step; and the cosine of that angle.
  double frequency(std::size_t k) const {
    return static_cast<double>(k) / static_cast<double>(size_);
  }
  double cosine(std::size_t k) const { return cosines_[k]; }

  /// The squared size of the transform, at the frequencies from 0 to one half.
  std::vector<double> operator()(std::vector<double> real) const {
    real.resize(size_);
    std::vector<double> imaginary(size_);
    for (std::size_t place = 1, reversed = 0; place < size_; ++place) {
      for (std::size_t bit = size_ / 2; ((reversed ^= bit) & bit) == 0;) bit /= 2;
      if (place < reversed) std::swap(real[place], real[reversed]);
    }
    for (std::size_t half = 1; half < size_; half *= 2) {
      const std::size_t stride = size_ / (2 * half);
      for (std::size_t first = 0; first < size_; first += 2 * half) {
        for (std::size_t a = first, b = first + half, k = 0; a < first + half;
             ++a, ++b, k += stride) {
          const double x = real[b] * cosines_[k] + imaginary[b] * sines_[k];
          const double y = imaginary[b] * cosines_[k] - real[b] * sines_[k];
          real[b] = real[a] - x;
          imaginary[b] = imaginary[a] - y;
          real[a] += x;
          imaginary[a] += y;
        }
      }
    }
    real.resize(size_ / 2 + 1);
    for (std::size_t k = 0; k < real.size(); ++k)
      real[k] = real[k] * real[k] + imaginary[k] * imaginary[k];
    return real;
  }

 private:
  std::size_t size_ = 2;
  std::vector<double> cosines_, sines_;
};

}  // namespace bnfastcore::detail
