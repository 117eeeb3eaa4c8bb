#include "kernels/lde/matrix_kernels.hpp"

#include <algorithm>
#include <vector>

#include "kernels/lde/catalogue.hpp"
#include "kernels/lde/make_pass.hpp"

namespace mgpu::lde {
namespace {

constexpr u32 kLongLineBytes = 144 << 10;  // of shared memory, for the tiles of 12 bits
// Each limb has launches of its own, so several must each give an SM about this much.
constexpr u64 kLimbBytesPerSm = 64 << 10;
// Lines that share their twiddles may leave 1 / this of a tile idle, and still beat a twist.
constexpr u64 kIdleShare = 16;

template <class F>
class Scheduler {
 public:
  Scheduler(const Card& card, const MatrixJob& job)
      : job_(job), contiguous_(job.out_strides.element == 1) {
    const Cut cut = card.cut.value_or(
        Catalogue<F>::cut(job.log_length, contiguous_ && card.shared_bytes >= kLongLineBytes));
    constexpr u32 kMostBetween = 8;
    starts_ = {0, cut.top};
    for (u32 left = job.log_length - cut.inner - cut.top; left > 0;) {
      const auto stages = static_cast<u32>(divide_up(left, divide_up(left, kMostBetween)));
      starts_.push_back(starts_.back() + stages);
      left -= stages;
    }
    starts_.push_back(job.log_length);
  }

  // In the order in which they run.
  [[nodiscard]] std::vector<Stretch> stretches() const {
    const size_t inner = starts_.size() - 2;
    std::vector<Stretch> all;
    if (job_.inverse) {
      all.push_back(
          stretch(inner, Work::kTwistedInverse, contiguous_ ? Lanes::kAlong : Lanes::kAcross));
      for (size_t i = inner - 1; i > 0; --i) all.push_back(stretch(i, Work::kInverse));
    }
    all.push_back(stretch(0, !job_.forward  ? Work::kInverse
                             : job_.inverse ? Work::kJoined
                                            : Work::kForward));
    if (job_.forward) {
      for (size_t i = 1; i < inner; ++i) all.push_back(stretch(i, Work::kForward));
      all.push_back(last_stretch(inner));
    }
    return all;
  }

 private:
  // Its tile is null if there is none.
  [[nodiscard]] Stretch stretch(size_t i, Work work, Lanes lanes = Lanes::kAcross) const {
    const u32 stages = starts_[i + 1] - starts_[i];
    const auto& tiles = Catalogue<F>::kTiles;
    const auto* tile = std::ranges::find_if(tiles, [&](const Tile& t) {
      return t.work == work && t.lanes == lanes && t.takes(stages);
    });
    return {tile != tiles.end() ? tile : nullptr, starts_[i], stages};
  }

  [[nodiscard]] Stretch last_stretch(size_t i) const {
    Lanes lanes = contiguous_ ? Lanes::kAlong : Lanes::kAcross;
    if (!contiguous_ && job_.batch * job_.element_bytes < kSectorBytes) lanes = Lanes::kNarrow;
    const Stretch shared = stretch(i, Work::kForward, lanes);
    if (shared.tile != nullptr) {
      const u64 idle = -job_.batch % pow2(shared.tile->log_lines);
      if (idle * kIdleShare <= job_.batch) return shared;
    }
    return stretch(i, Work::kTwistedForward, lanes);
  }

  const MatrixJob& job_;
  bool contiguous_;
  std::vector<u32> starts_;  // the first stage of each pass of a forward transform, and the end
};

u32 log_output(const MatrixJob& job) { return job.forward ? job.forward->log_n : job.log_length; }

// The lines of a launch are counted in 31 bits, and have 16 elements or more.
u64 most_polynomials(const MatrixJob& job) { return pow2(34 - log_output(job)); }

}  // namespace

bool MatrixKernels::has_passes(u32 log_n) const { return log_n >= kMinLogLength; }

bool MatrixKernels::suits(const MatrixJob& job, u64 limbs) const {
  const u64 stride = std::max(job.out_strides.element, job.in_strides.element);
  const u64 bytes = job.batch * job.element_bytes << log_output(job);
  if (job.log_length < kMinLogLength || stride >= pow2(32 + 4 - job.log_length) ||
      (limbs > 1 && bytes < kLimbBytesPerSm * card_.multiprocessors)) {
    return false;
  }
  // A joined pass keeps the coefficients in the registers that the inverse left them in.
  bool same_order = true;
  if (job.inverse && job.forward && job.element_bytes == sizeof(u64)) {
    const auto order = [&](const MatrixDomain& d) {
      return Field64(job.q, d.omega, d.log_n).exponent(1, 0);
    };
    same_order = order(*job.inverse) == order(*job.forward);
  }
  return same_order;
}

void MatrixKernels::transform(Stream& stream, const MatrixJob& whole) const {
  visit_field(whole.element_bytes, widen(whole.q), [&]<class F, class Word = typename F::Word>() {
    for (u64 first = 0; first < whole.batch; first += most_polynomials(whole)) {
      MatrixJob job = whole;
      job.out = static_cast<Word*>(job.out) + first * job.out_strides.batch;
      job.in = static_cast<const Word*>(job.in) + first * job.in_strides.batch;
      job.batch = std::min(whole.batch - first, most_polynomials(whole));
      const std::vector<Stretch> stretches = Scheduler<F>(card_, job).stretches();
      for (const Stretch& stretch : stretches) {
        Pass<F> pass = PassMaker<F>(job, stretch, &stretch == stretches.data()).pass();
        // A quarter of a wave of blocks later.
        pass.lookahead = card_.multiprocessors * stretch.tile->blocks_per_sm / 4;
        launch(stream, kFirstKernel<F> + (stretch.tile - Catalogue<F>::kTiles.data()), pass.blocks,
               &pass);
      }
    }
  });
}

}  // namespace mgpu::lde
