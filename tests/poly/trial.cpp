#include "tests/poly/trial.hpp"

#include <cstring>

namespace mgpu::test::steps {
namespace {

constexpr u64 kMarginBytes = 256;
constexpr unsigned char kMarginValue = 0xa5;

Number least_nonresidue(const Number& q) {
  const oracle::Modulus m(q);
  Number half = q;
  for (size_t i = 0; i < half.size(); ++i) half[i] = q[i] >> 1 | (i < 3 ? q[i + 1] << 63 : 0);
  Number w = {2};
  while (m.power(w, half) == Number{1}) ++w[0];
  return w;
}

}  // namespace

std::vector<FieldCase> every_kind_of_field() {
  const std::pair<u32, Number> primes[] = {
      {4, {oracle::greatest_prime(31, 12)}},
      {4, {oracle::greatest_prime(32, 12)}},
      {8, {0xffffffff00000001}},
      {8, {oracle::greatest_prime(64, 12)}},
      {32, {0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48}}};
  std::vector<FieldCase> cases;
  for (const auto& [bytes, q] : primes) {
    for (const u32 degree : {1, 2, 4}) cases.push_back({bytes, q, degree, cases.size() % 2 == 0});
  }
  return cases;
}

// W is the negative of a small non-square, so that products by it are large.
Trial::Trial(const TestContext& context, const FieldCase& kind)
    : kind(kind),
      nonresidue(kind.q[0] % 4 == 1 ? oracle::Modulus(kind.q).negate(least_nonresidue(kind.q))
                                    : least_nonresidue(kind.q)),
      math(kind.q, kind.degree, nonresidue),
      stream(context.stream(context.device_count() - 1)),
      radix_(math.base().power(math.base().reduce({2}),
                               {kind.montgomery ? 8 * kind.residue_bytes : 0})),
      inverse_radix_(math.base().inverse(radix_)),
      random_(kind.q[0] + kind.degree) {
  const mgpu_poly_field_config config = {.struct_size = sizeof config,
                                         .modulus = kind.q.data(),
                                         .element_bytes = kind.residue_bytes,
                                         .degree = kind.degree,
                                         .nonresidue = nonresidue.data(),
                                         .flags = kind.montgomery ? u32{MGPU_POLY_MONTGOMERY} : 0};
  must(mgpu_poly_field_create(context, &config, field.out()));
}

Elements Trial::draw(u64 n, bool extremes, bool base) {
  const oracle::Modulus& m = math.base();
  const Number stored_maximal = m.negate(inverse_radix_);
  const bool wide = kind.q[3] != 0;
  Elements values(n);
  for (Element& x : values) {
    const u64 sort = extremes ? random_() % 8 : 2;
    for (u32 i = 0; sort != 0 && i < (base ? 1 : kind.degree); ++i) {
      x[i] = sort == 1 ? stored_maximal
             : wide    ? Number{random_(), random_(), random_(), random_() % kind.q[3]}
                       : Number{random_() % (kind.q[0] - 1) + 1};
    }
  }
  return values;
}

std::vector<u64> Trial::words(const Element& x) const {
  std::vector<u64> all;
  for (u32 i = 0; i < kind.degree; ++i) {
    all.insert(all.end(), x[i].begin(), x[i].begin() + (kind.residue_bytes + 7) / 8);
  }
  return all;
}

Trial::Array::Array(const Trial& trial, const Elements& values, bool base, u64 skip)
    : trial_(trial),
      residues_(base ? 1 : trial.kind.degree),
      start_(kMarginBytes + skip * residues_ * trial.kind.residue_bytes),
      count_(values.size()),
      memory_(trial.stream, start_ + count_ * residues_ * trial.kind.residue_bytes + kMarginBytes) {
  Bytes bytes(memory_.size(), kMarginValue);
  unsigned char* next = &bytes[start_];
  for (const Element& x : values) {
    for (u32 i = 0; i < residues_; ++i, next += trial.kind.residue_bytes) {
      const Number stored = trial.math.base().multiply(x[i], trial.radix_);
      std::memcpy(next, stored.data(), trial.kind.residue_bytes);
    }
  }
  memory_.upload(bytes);
}

Elements Trial::Array::download() const {
  const Bytes bytes = memory_.download();
  const auto untouched = [](unsigned char byte) { return byte == kMarginValue; };
  bool sound = std::all_of(bytes.begin(), bytes.begin() + start_, untouched) &&
               std::all_of(bytes.end() - kMarginBytes, bytes.end(), untouched);
  const unsigned char* next = &bytes[start_];
  Elements values(count_);
  for (Element& x : values) {
    for (u32 i = 0; i < residues_; ++i, next += trial_.kind.residue_bytes) {
      std::memcpy(x[i].data(), next, trial_.kind.residue_bytes);
      sound = sound && oracle::less(x[i], trial_.kind.q);
      x[i] = trial_.math.base().multiply(x[i], trial_.inverse_radix_);
    }
  }
  INFO("the margins are untouched, and the residues canonical");
  REQUIRE(sound);
  return values;
}

i64 first_difference(const Elements& a, const Elements& b) {
  return a == b ? -1 : std::ranges::mismatch(a, b).in1 - a.begin();
}

}  // namespace mgpu::test::steps
