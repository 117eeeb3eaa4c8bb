// Low-degree extensions of a matrix: natural order in, and bit-reversed on the generator's coset
// out, into another array.
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/bus.hpp"
#include "bench/primes.hpp"
#include "bench/suite.hpp"

namespace mgpu::bench {
namespace {

constexpr u32 kCpuLdeLogN = 12;

class Extension {
 public:
  Extension(Bench& bench, const Name& name, bool rows) : bench_(bench), rows_(rows) {
    const std::vector<std::string> size = split(name[2], 'x');
    require(size.size() == 3, "'", name[2], "' is not a size of the form LxWxB");
    const u32 wanted = parse_number(size[0], 0, 28);
    log_n_ = bench.on_gpu() ? wanted : std::min(wanted, kCpuLdeLogN);
    if (log_n_ != wanted) note_ = "reduced to 2^" + std::to_string(log_n_);
    width_ = parse_number(size[1], 1, u64{1} << 22);
    blowup_ = parse_number(size[2], 1, 16);
    require(std::has_single_bit(blowup_), "the blowup is ", blowup_, ", and no power of two");
    const Primes primes(name[1], log_n_ + std::countr_zero(blowup_), 1);
    mgpu_ntt_config config = primes.config();
    config.coset = 1;
    plan_.emplace(bench.context(), config);
    config.log_n = log_n_;
    config.coset = 0;
    source_.emplace(bench.context(), config);
    if (!rows) return;
    options_.in_element_stride = options_.out_element_stride = width_;
    options_.in_batch_stride = options_.out_batch_stride = 1;
  }

  Result on_device() {
    std::byte* in = input();
    std::byte* out = in + in_bytes();
    const auto extend = [&] {
      plan_->extend(*source_, bench_.stream(), out, in, width_, options_);
    };
    extend();
    verify(bench_.download(out, out_bytes()));
    const double us = bench_.time_us(extend);
    const double bytes = static_cast<double>(in_bytes() + out_bytes()) / 2;
    return {us, bench_.floor_us(bytes, butterflies(), plan_->info()), butterflies(), note_};
  }

  Result on_host(const std::string& memory) {
    require(memory == "pinned" || memory == "registered" || memory == "pageable", "'", memory,
            "' is none of pinned, registered and pageable");
    const u64 bytes = in_bytes() + out_bytes();
    std::vector<std::byte> own(memory == "pinned" ? 0 : bytes);
    std::byte* in = own.empty() ? bench_.host_memory(bytes) : own.data();
    std::byte* out = in + in_bytes();
    ensure(mgpu_download(bench_.stream(), in, input(), in_bytes()));
    std::shared_ptr<void> registered;
    if (memory == "registered") {
      ensure(mgpu_host_register(bench_.context(), in, bytes));
      registered.reset(in, [&](void* start) { mgpu_host_unregister(bench_.context(), start); });
    }
    const auto extend = [&] {
      ensure(mgpu_ntt_extend_host(*plan_, *source_, out, in, width_, &options_));
    };
    extend();
    verify(out);
    const double us = blocking_us(extend);
    if (!bench_.on_gpu()) return {us, 0, butterflies(), note_};
    return against_copies(bench_, us, butterflies(), in_bytes(), out_bytes());
  }

 private:
  [[nodiscard]] u64 in_bytes() const { return width_ * plan_->info().element_bytes << log_n_; }
  [[nodiscard]] u64 out_bytes() const { return in_bytes() * blowup_; }
  [[nodiscard]] double butterflies() const {
    return butterflies_of(log_n_) * static_cast<double>(width_ * (1 + blowup_));
  }

  // With room for the output after it.
  std::byte* input() {
    std::byte* in = bench_.device_memory(in_bytes() + out_bytes());
    Bench::fill(bench_.context(), bench_.stream(), in, width_ << log_n_,
                random_data(source_->info()));
    return in;
  }

  void verify(const void* out) const {
    for (const u64 column : bench_.sample(width_)) {
      const auto elements = [&](const void* matrix, u64 length) {
        return rows_ ? Elements{matrix, column, width_} : Elements{matrix, column * length};
      };
      oracle::verify_extension(domain_of(plan_->info(), 0), elements(out, blowup_ << log_n_),
                               domain_of(source_->info(), 0), elements(nullptr, u64{1} << log_n_));
    }
  }

  Bench& bench_;
  bool rows_;
  u32 log_n_;
  u64 width_;
  u64 blowup_;
  std::string note_;
  std::optional<NttPlan> plan_;
  std::optional<NttPlan> source_;
  mgpu_ntt_options options_ = {.struct_size = sizeof options_};
};

template <bool kRows>
Result run_extension(Bench& bench, const Name& name) {
  require(name.size() == 3 || name.size() == 4, "the name has the form ", name[0],
          "/PRIMES/LxWxB[/MEMORY]; see --help");
  Extension extension(bench, name, kRows);
  return name.size() == 3 ? extension.on_device() : extension.on_host(name[3]);
}

// Having this tells the selection that a name has no /OP.
std::vector<std::string> no_more_cases(const Bench& /*bench*/) { return {}; }

const Register kLde({"lde",
                     "lde/PRIMES/LxWxB[/MEMORY]   W contiguous columns of 2^L, extended B "
                     "times; in host MEMORY that "
                     "is pinned, registered or pageable",
                     run_extension<false>,
                     {"lde/babybear/20x64x2/pinned", "lde/babybear/20x64x2/pageable"},
                     no_more_cases});

const Register kLdeRows({"lderows",
                         "lderows/...                 the same on a row-major matrix",
                         run_extension<true>,
                         {"lderows/babybear/20x100x2", "lderows/babybear/20x17x2",
                          "lderows/babybear/22x4x2", "lderows/babybear/20x64x2/pinned",
                          "lderows/babybear/20x64x2/registered",
                          "lderows/babybear/20x64x2/pageable", "lderows/babybear/18x512x2/pinned"},
                         no_more_cases});

}  // namespace
}  // namespace mgpu::bench
