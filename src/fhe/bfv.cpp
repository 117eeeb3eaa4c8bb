#include "fhe/bfv.hpp"

#include <algorithm>
#include <bit>

#include "math/primes.hpp"

namespace mgpu::fhe {
namespace {

using rns::invert_mod;
using rns::multiply_mod;
using rns::negate_mod;
using rns::product_mod;
using rns::Recipe;
using rns::Words;

constexpr u32 kAuxiliaryBits = 60;

// v is -y/Q modulo 2^32, plus 2^31 so that it is never negative.
constexpr rns::Overflow kLiftOverflow = {rns::Overflow::kModular, pow2(31)};
// v is the sum of y_i / b_i, rounded. That sum is within a quarter of a whole number.
constexpr rns::Overflow kExactOverflow = {rns::Overflow::kFraction,
                                          pow2(rns::Overflow::kPoint - 1)};

// A lifted coefficient is little more than Q/2, so a scaled product is below t * N * Q. Returns how
// many of the candidates make B four times that.
u32 auxiliary_count(Words candidates, Words ordinary, u64 t, u32 log_n) {
  const double bits = rns::log2_of_product(ordinary) + std::bit_width(t) + log_n + 2;
  auto count = static_cast<u32>(bits / kAuxiliaryBits);
  while (rns::log2_of_product(candidates.first(count)) <= bits) ++count;
  return count;
}

NttPlan auxiliary_plan(const rns::Basis& basis, u64 t) {
  const Words used = basis.moduli();
  std::vector<u64> primes = largest_primes(2 * used.size() + 8, kAuxiliaryBits, basis.log_n() + 1);
  std::erase_if(primes, [&](u64 q) { return std::ranges::find(used, q) != used.end(); });
  primes.resize(auxiliary_count(primes, used.first(basis.top_level()), t, basis.log_n()));
  Domain domain = {basis.log_n(), MGPU_NEGACYCLIC, sizeof(u64)};
  for (const u64 q : primes)
    domain.add_prime(widen(q), smallest_root(widen(q), basis.log_n() + 1), widen(1));
  return {basis.plan().context(), std::move(domain)};
}

// x to (y + Q * v) / 2^32, where y is the fast conversion of 2^32 * x.
Recipe lifting(Words ordinary, Words auxiliary) {
  Recipe recipe(ordinary, auxiliary);
  recipe.scale_input([](u64) { return pow2(32); });
  for (Recipe::From& source : recipe.sources) {
    source.weight = low(0 - invert_odd(source.q));
    source.shift = 32;
  }
  for (Recipe::To& target : recipe.targets) {
    target.constant = negate_mod(multiply_mod(target.per_overflow, pow2(31), target.q), target.q);
  }
  recipe.scale_output([](u64 q) { return invert_mod(pow2(32), q); });
  return recipe;
}

// z to (t * z - y) / Q, where y is the fast conversion of t * z.
Recipe scaling(Words ordinary, Words auxiliary, u64 t) {
  Recipe recipe(ordinary, auxiliary);
  const auto over_q = [&](u64 b) { return invert_mod(product_mod(ordinary, b), b); };
  recipe.scale_input([&](u64) { return t; });
  recipe.scale_output([&](u64 b) { return b - over_q(b); });
  for (Recipe::To& target : recipe.targets)
    target.per_own = multiply_mod(t, over_q(target.q), target.q);
  return recipe;
}

Recipe bringing_back(Words auxiliary, Words ordinary) {
  Recipe recipe(auxiliary, ordinary);
  recipe.correct();
  return recipe;
}

// `remainder` is Q mod t. floor(Q / t) is (Q - remainder) / t, and q does not divide t.
rns::PlainLimb describe_plain_limb(const Recipe::From& source, u64 t, u64 remainder) {
  const u64 q = source.q;
  const rns::Field field(q);
  const u64 delta = multiply_mod(negate_mod(remainder, q), invert_mod(t, q), q);
  rns::PlainLimb limb = {field, field.to_form(delta), field.to_form(source.scale), {}};
  u128 left = 1;
  for (int word = 2; word >= 0; --word) {
    limb.reciprocal[word] = static_cast<u64>((left << 64) / q);
    left = (left << 64) % q;
  }
  return limb;
}

}  // namespace

Bfv::Bfv(const rns::Basis& basis, u64 plain_modulus)
    : basis_(basis), t_(plain_modulus), auxiliary_(auxiliary_plan(basis, t_)) {
  rns::TableBuilder table;
  table.append(rns::describe_primes(auxiliary_.domain().moduli, {}));
  for (u32 level = 1; level <= basis.top_level(); ++level) {
    levels_.push_back(make_level(table, level));
  }
  table_ = rns::Resident(*auxiliary_.context(), table.words());
}

Bfv::Level Bfv::make_level(rns::TableBuilder& table, u32 level) const {
  const Words ordinary = basis_.moduli().first(level);
  Words auxiliary = auxiliary_.domain().moduli;
  auxiliary = auxiliary.first(auxiliary_count(auxiliary, ordinary, t_, basis_.log_n()));
  const u64 remainder = product_mod(ordinary, t_);
  std::vector<rns::PlainLimb> limbs;
  const Recipe plain(ordinary, {});
  for (const Recipe::From& source : plain.sources) {
    limbs.push_back(describe_plain_limb(source, t_, remainder));
  }
  return {.auxiliary = rns::first_primes(auxiliary.size()),
          .lift = {table, lifting(ordinary, auxiliary), kLiftOverflow},
          .scale = {table, scaling(ordinary, auxiliary, t_)},
          .bring_back = {table, bringing_back(auxiliary, ordinary), kExactOverflow},
          .plain_limbs = table.append(limbs),
          .remainder = remainder};
}

void Bfv::add_plaintexts(const Chunk& chunk, u32 level, Polys out, ConstPolys m) const {
  const Level& tables = levels_[level - 1];
  rns::launch(
      chunk.stream,
      rns::AddPlaintext{.grid = {level, basis_.words(chunk.count)},
                        .log_n = basis_.log_n(),
                        .t = t_,
                        .remainder = tables.remainder,
                        .fraction = static_cast<u64>((u128{tables.remainder} << 64) / t_),
                        .limbs = table_.on<rns::PlainLimb>(chunk.stream, tables.plain_limbs),
                        .out = out,
                        .plaintexts = m});
  table_.keep_for(chunk.stream);
}

void Bfv::round(const Chunk& chunk, u32 level, Polys out, ConstPolys x) const {
  const auto* limbs = table_.on<rns::PlainLimb>(chunk.stream, levels_[level - 1].plain_limbs);
  const rns::Grid grid = {1, basis_.words(chunk.count)};
  rns::launch(chunk.stream, rns::RoundToPlaintext{grid, basis_.log_n(), level, t_, limbs, out, x});
  table_.keep_for(chunk.stream);
}

u64 Bfv::multiply_words(u32 level) const {
  const u64 auxiliary = levels_[level - 1].auxiliary.size();
  return basis_.words(3 * auxiliary + 4 * std::max<u64>(auxiliary, level));
}

void Bfv::multiply(Chunk chunk, u32 level, Polys out, ConstPolys a, ConstPolys b) const {
  const Level& tables = levels_[level - 1];
  Stream& stream = chunk.stream;
  const u64 n = basis_.words(1);
  const u64 count = chunk.count;
  const u64 q_words = basis_.words(level);
  const u64 b_words = basis_.words(tables.auxiliary.size());
  const auto in_q = [&](u64 each) {
    return ntt::Batch{basis_.plan(), stream, basis_.ordinary(level), each * count};
  };
  const auto in_b = [&](u64 each) {
    return ntt::Batch{auxiliary_, stream, tables.auxiliary, each * count};
  };

  // Every polynomial of `a`, then every one of `b`: in one base, then in the other.
  const Polys wide = {chunk.workspace.take(3 * b_words).data, b_words};
  u64* const factors = chunk.workspace.take(4 * std::max(q_words, b_words)).data;
  const auto tensor = [&](const ntt::Batch& triples, const rns::Prime* primes, Polys to) {
    const ConstPolys pairs = {factors, 2 * to.stride};
    rns::launch(stream, rns::Tensor{{static_cast<u32>(triples.primes.size()), count * n / 2},
                                    basis_.log_n(),
                                    primes,
                                    {to.data, 3 * to.stride},
                                    to.stride,
                                    pairs_of(pairs),
                                    pairs_of(pairs.from(count))});
    rns::inverse(triples, to, to);
  };

  const Polys lifted = {factors, b_words};
  tables.lift.run(stream, table_, {.out = lifted, .in = {a.data, q_words}}, n, 2 * count);
  tables.lift.run(stream, table_, {.out = lifted.from(2 * count), .in = {b.data, q_words}}, n,
                  2 * count);
  rns::forward(in_b(4), lifted, lifted);
  tensor(in_b(3), table_.on<rns::Prime>(stream), wide);

  const Polys transformed = {factors, q_words};
  const Polys product = {out.data, q_words};
  rns::forward(in_q(2), transformed, {a.data, q_words});
  rns::forward(in_q(2), transformed.from(2 * count), {b.data, q_words});
  tensor(in_q(3), basis_.primes_on(stream), product);
  basis_.table().keep_for(stream);

  tables.scale.run(stream, table_, {.out = wide, .in = product, .own = wide}, n, 3 * count);
  tables.bring_back.run(stream, table_, {.out = product, .in = wide}, n, 3 * count);
}

}  // namespace mgpu::fhe
