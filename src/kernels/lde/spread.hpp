// The body of a SpreadJob. A thread takes coefficients j, j + span, j + 2 * span and so on of one
// polynomial, so that their factors are a geometric series.
#pragma once

#include <algorithm>

#include "base/bits.hpp"
#include "kernels/lde/jobs.hpp"
#include "math/residues.hpp"

namespace mgpu::lde {

template <class Word>
class Spread {
 public:
  static constexpr u32 kLogPerThread = 5;

  explicit Spread(const SpreadJob& job)
      : job_(job),
        field_(narrow<Word>(job.q)),
        scales_(job.ratio != widen(1)),
        log_span_(job.log_period - std::min(job.log_period, kLogPerThread)),
        one_(field_.to_form(Word{1})),
        squares_{field_.to_form(narrow<Word>(job.ratio))} {
    for (u32 bit = 0; scales_ && bit < log_span_; ++bit) {
      squares_[bit + 1] = field_.multiply(squares_[bit], squares_[bit]);
    }
  }

  [[nodiscard]] MGPU_HD u64 threads() const { return job_.batch << log_span_; }

  MGPU_HD void run(u64 thread) const {
    const bool across = job_.out_strides.interleaved();
    const u64 polynomial = across ? thread % job_.batch : thread >> log_span_;
    const u64 first = across ? thread / job_.batch : thread & (pow2(log_span_) - 1);
    const Word* in = static_cast<const Word*>(job_.in) + polynomial * job_.in_strides.batch;
    Word* out = static_cast<Word*>(job_.out) + polynomial * job_.out_strides.batch;
    Word factor = one_;
    for (u32 bit = 0; scales_ && bit < log_span_; ++bit) {
      if ((first >> bit & 1) != 0) factor = field_.multiply(factor, squares_[bit]);
    }
    for (u64 j = first; j < pow2(job_.log_period); j += pow2(log_span_)) {
      const bool padding = j >= pow2(job_.log_length);
      Word x = padding ? Word{} : in[j * job_.in_strides.element];
      if (scales_ && !padding) {
        x = field_.multiply(x, factor);
        factor = field_.multiply(factor, squares_[log_span_]);
      }
      for (u64 copy = 0; copy < job_.copies; ++copy) {
        out[((copy << job_.log_period) + j) * job_.out_strides.element] = x;
      }
    }
  }

 private:
  SpreadJob job_;
  Montgomery<Word> field_;
  bool scales_;
  u32 log_span_;
  Word one_;
  Word squares_[33 - kLogPerThread];  // ratio^(2^i), in Montgomery form
};

}  // namespace mgpu::lde
