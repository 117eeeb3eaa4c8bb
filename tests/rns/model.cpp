#include "tests/rns/model.hpp"

#include <cmath>

namespace mgpu::test::model {
namespace {

u64 inverse_of(u64 x, u64 q) { return reference::Modulus({q}).inverse({x})[0]; }

// Q / q_i, and its inverse modulo q_i, for the last list that was asked about.
struct Cofactors {
  std::vector<u64> primes;
  std::vector<Integer> values;
  std::vector<u64> inverses;

  static const Cofactors& of(Primes primes) {
    thread_local Cofactors last;
    if (std::ranges::equal(primes, last.primes)) return last;
    last = {{primes.begin(), primes.end()}};
    const Integer product = Integer::product_of(primes);
    for (const u64& q : primes) {
      last.values.push_back(product.over({&q, 1}));
      last.inverses.push_back(inverse_of(last.values.back().mod(q), q));
    }
    return last;
  }
};

Integer sum_of_cofactors(const u64* residues, u64 stride, Primes primes, bool centre) {
  const Cofactors& cofactors = Cofactors::of(primes);
  Integer sum;
  for (size_t i = 0; i < primes.size(); ++i) {
    const u64 q = primes[i];
    const auto y = static_cast<u64>(u128{residues[i * stride]} * cofactors.inverses[i] % q);
    const Integer digit = Integer::from_word(y) - Integer::from_word(centre && y > q / 2 ? q : 0);
    sum = sum + digit * cofactors.values[i];
  }
  return sum;
}

}  // namespace

Integer::Integer(i64 value) {
  words_.fill(value < 0 ? ~u64{0} : 0);
  words_[0] = value;
}

Integer Integer::from_word(u64 word) {
  Integer x;
  x.words_[0] = word;
  return x;
}

Integer Integer::product_of(Primes factors) {
  Integer product = 1;
  for (const u64 factor : factors) product = from_word(factor) * product;
  return product;
}

double Integer::magnitude() const {
  if (negative()) return (0 - *this).magnitude();
  double sum = 0;
  for (size_t i = kWords; i-- > 0;) sum = std::ldexp(sum, 64) + static_cast<double>(words_[i]);
  return sum;
}

u64 Integer::divide(u64 divisor) {
  u128 left = 0;
  for (size_t i = kWords; i-- > 0;) {
    left = left << 64 | words_[i];
    if (left == 0) continue;
    words_[i] = static_cast<u64>(left / divisor);
    left -= u128{words_[i]} * divisor;
  }
  return static_cast<u64>(left);
}

u64 Integer::mod(u64 q) const {
  return negative() ? q - 1 - (-1 - *this).mod(q) : Integer(*this).divide(q);
}

Integer Integer::over(Primes divisors) const {
  if (negative()) return -1 - (-1 - *this).over(divisors);
  Integer quotient = *this;
  for (const u64 divisor : divisors) quotient.divide(divisor);
  return quotient;
}

Integer operator+(Integer a, const Integer& b) {
  check::add_to(a.words_, b.words_);
  return a;
}

Integer operator-(Integer a, const Integer& b) {
  check::subtract_from(a.words_, b.words_);
  return a;
}

Integer operator*(const Integer& a, const Integer& b) {
  if (a.negative()) return 0 - (0 - a) * b;
  Integer product;
  for (size_t i = 0; i < Integer::kWords; ++i) {
    u128 column = 0;
    for (size_t j = 0; a.words_[i] != 0 && i + j < Integer::kWords; ++j) {
      column = (column >> 64) + u128{a.words_[i]} * b.words_[j] + product.words_[i + j];
      product.words_[i + j] = static_cast<u64>(column);
    }
  }
  return product;
}

double Poly::norm() const {
  double largest = 0;
  for (const Integer& x : *this) largest = std::max(largest, x.magnitude());
  return largest;
}

Poly operator+(Poly a, const Poly& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = a[i] + b[i];
  return a;
}

Poly operator-(Poly a, const Poly& b) { return std::move(a) + b * Integer(-1); }

Poly operator*(const Poly& a, const Poly& b) {
  const size_t n = a.size();
  Poly product(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      Integer& to = product[(i + j) % n];
      to = i + j < n ? to + a[i] * b[j] : to - a[i] * b[j];
    }
  }
  return product;
}

Poly operator*(Poly a, const Integer& b) {
  for (Integer& x : a) x = b * x;
  return a;
}

Poly substitute(const Poly& a, u64 galois_element) {
  const size_t n = a.size();
  Poly image(n);
  for (size_t i = 0; i < n; ++i) {
    image[i * galois_element % n] = i * galois_element / n % 2 == 0 ? a[i] : 0 - a[i];
  }
  return image;
}

Integer fast_sum(const Integer& x, Primes primes, bool centred) {
  Residues residues;
  for (const u64 q : primes) residues.push_back(x.mod(q));
  return sum_of_cofactors(residues.data(), 1, primes, centred);
}

Integer rounded(const Integer& x, Primes primes) {
  const u64 two = 2;
  return (x + Integer::product_of(primes).over({&two, 1})).over(primes);
}

Integer centred(const Integer& x, Primes primes) {
  return x - rounded(x, primes) * Integer::product_of(primes);
}

Poly centred(Poly a, Primes primes) {
  for (Integer& x : a) x = centred(x, primes);
  return a;
}

Integer combine(const u64* residues, u64 stride, Primes primes) {
  return centred(sum_of_cofactors(residues, stride, primes, false), primes);
}

std::vector<u64> primes_of(const std::vector<u32>& widths, u32 log_n) {
  std::vector<u64> primes;
  for (auto width = widths.begin(); width != widths.end(); ++width) {
    std::vector<u64> largest(std::count(widths.begin(), width + 1, *width));
    must(mgpu_find_primes(largest.data(), largest.size(), *width, log_n));
    primes.push_back(largest.back());
  }
  return primes;
}

Residues draw(Primes primes, u64 length, u64 count, u64 seed, bool maximal) {
  Residues residues(count * primes.size() * length);
  for (u64 i = 0; i < residues.size(); ++i) {
    const u64 q = primes[i / length % primes.size()];
    residues[i] = maximal ? q - 1 : check::splitmix64(seed << 32, i + 1) % q;
  }
  return residues;
}

Plan::Plan(mgpu_context* context, mgpu_ntt_config config) {
  config.struct_size = sizeof config;
  must(mgpu_ntt_plan_create(context, &config, out()));
}

mgpu_ntt_plan_info Plan::info() const {
  mgpu_ntt_plan_info info = {.struct_size = sizeof info};
  must(mgpu_ntt_plan_get_info(*this, &info));
  return info;
}

Ring::Ring(mgpu_context* context, u32 log_n, const std::vector<u32>& widths)
    : n_(u64{1} << log_n),
      primes_(primes_of(widths, log_n)),
      plan_(context, {.log_n = log_n,
                      .ring = MGPU_NEGACYCLIC,
                      .moduli = primes_.data(),
                      .modulus_count = static_cast<u32>(primes_.size())}) {}

Residues Ring::transformed(Residues residues, u32 limbs, bool inverse) const {
  for (u32 limb = 0; limb < limbs; ++limb) {
    const reference::Points points(plan_.info(), limb);
    for (u64 start = limb * n_; start < residues.size(); start += limbs * n_) {
      reference::Polynomial values;
      for (u64 i = 0; i < n_; ++i) values.push_back({residues[start + i]});
      values = inverse ? points.interpolate(reference::bit_reversed(values))
                       : reference::bit_reversed(points.evaluate(values));
      for (u64 i = 0; i < n_; ++i) residues[start + i] = values[i][0];
    }
  }
  return residues;
}

std::vector<Poly> Ring::read(const Residues& residues, u32 limbs, bool ntt_form) const {
  const Residues coefficients = ntt_form ? transformed(residues, limbs, true) : residues;
  std::vector<Poly> polys(residues.size() / (limbs * n_));
  for (size_t p = 0; p < polys.size(); ++p) {
    for (u64 i = 0; i < n_; ++i) {
      polys[p].push_back(combine(&coefficients[p * limbs * n_ + i], n_, primes().first(limbs)));
    }
  }
  return polys;
}

Residues Ring::write(const std::vector<Poly>& polys, u32 limbs, bool ntt_form) const {
  Residues residues;
  for (const Poly& poly : polys) {
    for (const u64 q : primes().first(limbs)) {
      for (const Integer& x : poly) residues.push_back(x.mod(q));
    }
  }
  return ntt_form ? transformed(residues, limbs, false) : residues;
}

}  // namespace mgpu::test::model
