#include "tests/oracle/verify.hpp"

#include <atomic>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "tests/oracle/random_data.hpp"
#include "tests/oracle/residues.hpp"

namespace mgpu::oracle {
namespace {

constexpr u32 kLogChunk = 14;  // the elements that a thread takes at a time

// Data is taken to be in Montgomery form already, which scales both sides of an identity alike.
template <size_t W>
class Verifier : Residues<W> {
  using T = Words<W>;
  using Base = Residues<W>;
  using Base::add, Base::subtract, Base::multiply, Base::power, Base::from, Base::one, Base::q;

 public:
  explicit Verifier(const Domain& domain)
      : Base(domain.modulus),
        domain_(domain),
        n_(u64{1} << domain.log_n),
        log_chunk_(std::min(domain.log_n, kLogChunk)) {
    T root{};
    std::copy_n(domain.root, W, root.begin());
    root = from(root);
    const u64 half_order = domain.negacyclic ? n_ : n_ / 2;
    require(half_order == 0 || add(power(root, half_order), one()) == T{},
            "the plan's root does not have the order of the transform");
    T shift{1};
    if (domain.shift != nullptr) std::copy_n(domain.shift, W, shift.begin());
    first_point_ = multiply(from(shift), domain.negacyclic ? root : one());
    ratio_ = domain.negacyclic ? multiply(root, root) : root;
  }

  void transform(const Elements& coefficients, const Elements& evaluations,
                 bool bit_reversed) const {
    const T z = point_outside(*this);
    expect_equal(interpolate(evaluations, bit_reversed, z), {evaluate(coefficients, z), one()});
  }

  void extension(const Elements& extended, const Verifier& source,
                 const Elements& evaluations) const {
    const T z = point_outside(source);
    expect_equal(interpolate(extended, true, z), source.interpolate(evaluations, false, z));
  }

  void product(const Elements& product, const Elements& a, const Elements& b) const {
    for (const u64 seed : {1, 2}) {
      const T x = point(splitmix64(seed, 1) % n_);
      require(multiply(evaluate(a, x), evaluate(b, x)) == multiply(evaluate(product, x), {1}),
              "the product is wrong modulo the prime whose low word is ", q()[0]);
    }
  }

 private:
  struct Fraction {
    T above;
    T below;
  };

  [[nodiscard]] Fraction add(const Fraction& a, const Fraction& b) const {
    return {add(multiply(a.above, b.below), multiply(b.above, a.below)),
            multiply(a.below, b.below)};
  }

  void expect_equal(const Fraction& a, const Fraction& b) const {
    require(multiply(a.above, b.below) == multiply(b.above, a.below),
            "the result is wrong modulo the prime whose low word is ", q()[0]);
  }

  [[nodiscard]] bool contains(const T& z) const { return power(z, n_) == power(first_point_, n_); }

  // Of both domains.
  [[nodiscard]] T point_outside(const Verifier& other) const {
    T z{};
    for (u64 attempt = 0; z == T{} || contains(z) || other.contains(z); ++attempt) {
      require(attempt < 1000, "the domain leaves no point to test at");
      z = read({}, ~attempt);
    }
    return z;
  }

  // With x^N = c at every point x of the domain, the barycentric formula is
  //   N c a(z) = (z^N - c) sum A(x) x / (z - x).
  [[nodiscard]] Fraction interpolate(const Elements& evaluations, bool bit_reversed,
                                     const T& z) const {
    const T c = power(first_point_, n_);
    const Fraction sum = barycentric_sum(evaluations, bit_reversed, z);
    return {multiply(subtract(power(z, n_), c), sum.above),
            multiply(multiply(from({n_}), c), sum.below)};
  }

  [[nodiscard]] T point(u64 i) const { return multiply(first_point_, power(ratio_, i)); }

  [[nodiscard]] T read(const Elements& elements, u64 i) const {
    const u64 index = elements.first + i * elements.step;
    T value{};
    if (elements.array == nullptr) {
      for (u32 word = 0; word < W; ++word) value[word] = random_word(index, word, W, q()[W - 1]);
    } else if (domain_.element_bytes == 4) {
      value[0] = static_cast<const u32*>(elements.array)[index];
    } else {
      std::copy_n(static_cast<const u64*>(elements.array) + index * W, W, value.begin());
    }
    require(less(value, q()), "element ", i, " is not below its prime");
    return value;
  }

  [[nodiscard]] T evaluate(const Elements& coefficients, const T& z) const {
    std::vector<T> parts(n_ >> log_chunk_);
    parallel_for(parts.size(), [&](u64 chunk) {
      const u64 first = chunk << log_chunk_;
      T value{};
      for (u64 i = u64{1} << log_chunk_; i-- > 0;) {
        value = add(multiply(value, z), read(coefficients, first + i));
      }
      parts[chunk] = multiply(value, power(z, first));
    });
    T sum{};
    for (const T& part : parts) sum = add(sum, part);
    return sum;
  }

  [[nodiscard]] Fraction barycentric_sum(const Elements& evaluations, bool bit_reversed,
                                         const T& z) const {
    // In either order, a point is its chunk's first point times a factor for its place there.
    std::vector<T> factors(u64{1} << log_chunk_, one());
    for (u64 size = 1; size < factors.size(); size *= 2) {
      const T step = power(ratio_, bit_reversed ? reverse_bits(size, domain_.log_n) : size);
      for (u64 i = 0; i < size; ++i) factors[size + i] = multiply(factors[i], step);
    }
    std::vector<Fraction> parts(n_ >> log_chunk_);
    parallel_for(parts.size(), [&](u64 chunk) {
      const u64 first = chunk << log_chunk_;
      const T start = point(bit_reversed ? reverse_bits(first, domain_.log_n) : first);
      Fraction part{{}, one()};
      for (u64 i = 0; i < factors.size(); ++i) {
        const T x = multiply(start, factors[i]);
        part = add(part, {multiply(read(evaluations, first + i), x), subtract(z, x)});
      }
      parts[chunk] = part;
    });
    Fraction sum{{}, one()};
    for (const Fraction& part : parts) sum = add(sum, part);
    return sum;
  }

  Domain domain_;
  u64 n_;
  u32 log_chunk_;
  T first_point_{};
  T ratio_{};  // of each point to the one before, in natural order
};

}  // namespace

void verify_transform(const Domain& domain, const Elements& coefficients,
                      const Elements& evaluations, bool bit_reversed) {
  if (domain.element_bytes == 32) {
    Verifier<4>(domain).transform(coefficients, evaluations, bit_reversed);
  } else {
    Verifier<1>(domain).transform(coefficients, evaluations, bit_reversed);
  }
}

void verify_extension(const Domain& domain, const Elements& extended, const Domain& source,
                      const Elements& evaluations) {
  if (domain.element_bytes == 32) {
    Verifier<4>(domain).extension(extended, Verifier<4>(source), evaluations);
  } else {
    Verifier<1>(domain).extension(extended, Verifier<1>(source), evaluations);
  }
}

void verify_product(const Domain& domain, const Elements& product, const Elements& a,
                    const Elements& b) {
  if (domain.element_bytes == 32) {
    Verifier<4>(domain).product(product, a, b);
  } else {
    Verifier<1>(domain).product(product, a, b);
  }
}

void parallel_for(u64 count, const std::function<void(u64)>& body) {
  static thread_local bool is_worker = false;
  static const u64 cores = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
  std::atomic<u64> next = 0;
  const auto work = [&] {
    for (u64 i = next++; i < count; i = next++) body(i);
  };
  if (is_worker || count == 1) return work();
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(count, cores)) {
    workers.push_back(std::async(std::launch::async, [&] {
      is_worker = true;
      work();
    }));
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace mgpu::oracle
