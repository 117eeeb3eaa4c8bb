// switch_key.tsv, rotate.tsv, ckks_multiply.tsv, linear_transform.tsv and mod_raise.tsv.
#include <algorithm>
#include <deque>
#include <set>

#include "base/error.hpp"
#include "tests/check/checker.hpp"

namespace mgpu::check {
namespace {

using Residues = std::vector<u64>;

void append(Residues& to, std::span<const u64> more) {
  to.insert(to.end(), more.begin(), more.end());
}

// A row's primes and its inputs, which are drawn in the order in which they are asked for.
class Chain {
 public:
  Chain(Checker& checker, const Row& row)
      : stream(checker.next_stream()),
        n(u64{1} << row.log_n()),
        convention(MGPU_CONVENTION_LATTIGO + row.choice("convention", {"lattigo", "openfhe"})),
        qs(row.numbers("qs")),
        ps(row.has("ps") ? row.numbers("ps") : Residues()),
        level(count(row, "limb_count", qs.size())),
        digit_size(count(row, "digit_size", ~0U)),
        plan(make_plan(checker, row)),
        input_(row) {}

  [[nodiscard]] Residues primes(u64 limbs, bool extended) const {
    Residues chosen(qs.begin(), qs.begin() + static_cast<i64>(limbs));
    if (extended) append(chosen, ps);
    return chosen;
  }

  Residues draw(u32 polynomials, u64 limbs, bool extended = false) {
    Residues words;
    for (u32 i = 0; i < polynomials; ++i) append(words, input_.draw_limbs(primes(limbs, extended)));
    return words;
  }
  [[nodiscard]] u32 digits(u64 limbs) const { return (limbs - 1) / digit_size + 1; }
  Residues draw_key() { return draw(2 * digits(qs.size()), qs.size(), true); }

  // The transform of the coefficients around (q - 1) / 2, under `limbs` primes from `first`.
  [[nodiscard]] Residues edge(u32 first, u32 limbs) const {
    std::vector<u32> indexes;
    Residues words;
    for (u32 i = first; i < first + limbs; ++i) {
      const u64 q = primes(qs.size(), true)[i];
      indexes.push_back(i);
      for (u64 j = 0; j < n; ++j) words.push_back(q / 2 + j - n / 2);
    }
    const Buffer<u64> data(stream, words);
    plan.forward(stream, data, data, 1, {.limb_count = limbs, .limb_primes = indexes.data()});
    return data.download();
  }

  // Lattigo's words are given as it keeps them. Returns the flags that say so.
  u32 as_stored(Residues& words, u64 limbs) const {
    if (convention != MGPU_CONVENTION_LATTIGO) return 0;
    const Residues moduli = primes(limbs, true);
    for (u64 i = 0; i < words.size(); ++i)
      words[i] = static_cast<u64>((u128{words[i]} << 64) % moduli[i / n % moduli.size()]);
    return MGPU_RNS_MONTGOMERY;
  }

  // Every other key is cut down to the level.
  mgpu_key_config describe_key(Residues& words, u64 galois_element = 0) {
    const u32 limbs = keys_++ % 2 == 0 ? level : qs.size();
    Residues cut;
    for (u64 i = 0; i < u64{2} * digits(limbs); ++i) {
      const auto polynomial = std::span(words).subspan(i * (qs.size() + ps.size()) * n);
      append(cut, polynomial.first(limbs * n));
      append(cut, polynomial.subspan(qs.size() * n, ps.size() * n));
    }
    words = std::move(cut);
    return {.flags = as_stored(words, limbs),
            .convention = convention,
            .limb_count = limbs,
            .special_count = static_cast<u32>(ps.size()),
            .digit_size = digit_size,
            .galois_element = galois_element};
  }

  Stream stream;
  u64 n;
  u32 convention;
  Residues qs;
  Residues ps;
  u32 level;
  u32 digit_size;
  NttPlan plan;

 private:
  // `most` if the row has no such column.
  static u32 count(const Row& row, const char* column, u64 most) {
    const u64 value = row.has(column) ? row.number(column) : most;
    require(value >= 1 && value <= most, column, " is ", value, ", which is not from 1 to ", most);
    return value;
  }

  [[nodiscard]] NttPlan make_plan(const Checker& checker, const Row& row) const {
    const Residues moduli = primes(qs.size(), true);
    const Residues roots = row.numbers("roots");
    require(roots.size() == moduli.size(), "the row has ", moduli.size(), " primes and ",
            roots.size(), " roots");
    return {checker.context(),
            {.log_n = row.log_n(),
             .ring = MGPU_NEGACYCLIC,
             .moduli = moduli.data(),
             .modulus_count = static_cast<u32>(moduli.size()),
             .roots = roots.data()}};
  }

  Input input_;
  u64 keys_ = 0;
};

// A chain as a CKKS scheme. Its calls have a copy of one ciphertext for each device.
class Ckks : public Chain {
 public:
  struct Ciphertexts {
    Residues words;
    mgpu_fhe_batch batch;

    operator const mgpu_fhe_batch*() const { return &batch; }  // NOLINT(*-explicit-*)
    // The copies agree.
    [[nodiscard]] std::span<const u64> item() const {
      const u64 size = words.size() / batch.count;
      require(std::equal(words.begin() + static_cast<i64>(size), words.end(), words.begin()),
              "the devices' results differ");
      return std::span(words).first(size);
    }
  };

  Ckks(Checker& checker, const Row& row)
      : Chain(checker, row),
        fhe(plan, {.scheme = MGPU_SCHEME_CKKS,
                   .flags = MGPU_FHE_INSECURE,
                   .special_count = static_cast<u32>(ps.size())}),
        devices_(checker.context().device_count()) {}

  const Ciphertexts& drawn() { return hold(draw(2, level)); }
  const Ciphertexts& blank(u32 dropped = 0) { return hold(Residues(2 * n * (level - dropped))); }

  const mgpu_fhe_key* draw_key(u32 kind, u64 galois_element = 0) {
    Residues words = Chain::draw_key();
    const mgpu_key_config config = describe_key(words, galois_element);
    return keys_.emplace_back(fhe, kind, config, words);
  }

  Fhe fhe;

 private:
  const Ciphertexts& hold(const Residues& item) {
    Ciphertexts& held = batches_.emplace_back();
    for (u32 g = 0; g < devices_; ++g) append(held.words, item);
    held.batch = {.struct_size = sizeof held.batch,
                  .limb_count = static_cast<u32>(item.size() / n / 2),
                  .count = devices_,
                  .host = held.words.data()};
    return held;
  }

  u32 devices_;
  std::deque<Ciphertexts> batches_;
  std::deque<FheKey> keys_;
};

void check_switch(Checker& checker, const Row& row) {
  Chain chain(checker, row);
  const u64 n = chain.n;
  const u64 top = chain.qs.size();
  const u64 special = chain.ps.size();
  Residues input = chain.draw(1, chain.level);
  Residues words = chain.draw_key();
  if (row.text("input") == "edge") input = chain.edge(0, chain.level);
  if (row.text("input") == "edge_p") {
    std::ranges::fill(input, 1);
    Residues limbs = chain.edge(top, special);
    for (u64 i = 0; i < u64{2} * chain.digits(top); ++i) {
      if (i == 2) std::ranges::fill(limbs, 0);
      std::ranges::copy(limbs, &words[(i * (top + special) + top) * n]);
    }
  }
  const mgpu_key_config config = chain.describe_key(words);
  const RnsKey key(chain.plan, config, words);
  const Stream& stream = chain.stream;
  const mgpu_rns_options options = {sizeof options, MGPU_RNS_NTT_FORM, chain.level};
  const Buffer<u64> a(stream, input);
  const Buffer<u64> fused(stream, 2 * input.size());
  ensure(mgpu_rns_switch_key(key, stream, fused.data(), a.data(), nullptr, 1, &options));
  row.expect(fused.download(), "one call");

  const u64 extended = (chain.level + special) * n;
  const Buffer<u64> digits(stream, chain.digits(chain.level) * extended);
  const Buffer<u64> sums(stream, 2 * extended);
  const Buffer<u64> out(stream, 2 * input.size());
  ensure(mgpu_rns_mod_up(key, stream, digits.data(), a.data(), 1, &options));
  ensure(mgpu_rns_inner_product(key, stream, sums.data(), digits.data(), nullptr, 1, &options));
  ensure(mgpu_rns_mod_down(key, stream, out.data(), sums.data(), 2, &options));
  row.expect(out.download(), "three steps");
}

void check_rotations(Checker& checker, const Row& row) {
  Ckks ckks(checker, row);
  const Ckks::Ciphertexts& in = ckks.drawn();
  std::vector<const mgpu_fhe_key*> keys;
  std::vector<const Ckks::Ciphertexts*> results;
  std::vector<const mgpu_fhe_batch*> outs;
  for (const u64 element : row.numbers("galois_elts")) {
    keys.push_back(ckks.draw_key(MGPU_KEY_GALOIS, element));
    outs.push_back(*results.emplace_back(&ckks.blank()));
  }
  ensure(mgpu_fhe_rotate_many(ckks.fhe, keys.data(), keys.size(), nullptr, outs.data(), in));
  Residues hoisted;
  Residues single;
  for (size_t k = 0; k < keys.size(); ++k) {
    append(hoisted, results[k]->item());
    const Ckks::Ciphertexts& out = ckks.blank();
    ensure(mgpu_fhe_rotate(ckks.fhe, keys[k], nullptr, out, in));
    append(single, out.item());
  }
  row.expect(single, "one at a time");
  row.expect(hoisted, "hoisted");
}

void check_ckks_product(Checker& checker, const Row& row) {
  Ckks ckks(checker, row);
  const Ckks::Ciphertexts& a = ckks.drawn();
  const Ckks::Ciphertexts& b = ckks.drawn();
  const u32 rescales = row.choice("rescale", {"0", "1"});
  const Ckks::Ciphertexts& out = ckks.blank(rescales);
  ensure(mgpu_fhe_multiply(ckks.fhe, ckks.draw_key(MGPU_KEY_RELINEARIZATION), nullptr, out, a, b,
                           rescales * MGPU_FHE_RESCALE));
  row.expect(out.item(), "product");
}

void check_linear_transform(Checker& checker, const Row& row) {
  Ckks ckks(checker, row);
  const Ckks::Ciphertexts& in = ckks.drawn();
  const u64 n1 = std::min(row.number("n1"), ckks.n);
  std::vector<u32> indexes;
  std::set<u64> steps;
  for (const u64 index : row.numbers("diagonals")) {
    require(index < ckks.n / 2, "diagonals has ", index, ", which is not below N/2");
    indexes.push_back(index);
    const u64 baby = n1 != 0 ? index % n1 : index;
    steps.insert({baby, index - baby});
  }
  steps.erase(0);
  Residues words = ckks.draw(indexes.size(), ckks.level, true);
  const u32 flags = ckks.as_stored(words, ckks.level);
  const FheMatrix matrix(ckks.fhe,
                         {.flags = flags,
                          .limb_count = ckks.level,
                          .baby_modulus = static_cast<u32>(n1),
                          .diagonal_count = static_cast<u32>(indexes.size()),
                          .diagonals = indexes.data()},
                         words);
  std::vector<const mgpu_fhe_key*> keys;
  for (const u64 step : steps) {
    u64 element = 1;
    for (u64 i = 0; i < step; ++i) element = 5 * element % (2 * ckks.n);
    keys.push_back(ckks.draw_key(MGPU_KEY_GALOIS, element));
  }
  const Ckks::Ciphertexts& out = ckks.blank();
  ensure(
      mgpu_fhe_linear_transform(ckks.fhe, matrix, keys.data(), keys.size(), nullptr, out, in, 0));
  row.expect(out.item(), "linear transform");
}

void check_raise(Checker& checker, const Row& row) {
  Chain chain(checker, row);
  Residues input = chain.draw(2, 1);
  if (row.text("input") == "edge") append(input = chain.edge(0, 1), chain.edge(0, 1));
  const Buffer<u64> a(chain.stream, input);
  const Buffer<u64> out(chain.stream, input.size() * chain.level);
  const mgpu_rns_options options = {sizeof options, MGPU_RNS_NTT_FORM};
  ensure(mgpu_rns_mod_raise(chain.plan, chain.stream, out.data(), a.data(), chain.convention, 2,
                            &options));
  row.expect(out.download(), "raise");
}

const Register kSwitch(
    {.name = "switch_key.tsv",
     .columns = "convention qs ps log_n roots limb_count digit_size float_matters",
     .check_row = check_switch});

const Register kRotate({.name = "rotate.tsv",
                        .columns = "convention qs ps log_n roots limb_count digit_size galois_elts",
                        .check_row = check_rotations});

const Register kCkksProduct(
    {.name = "ckks_multiply.tsv",
     .columns = "convention qs ps log_n roots limb_count digit_size rescale",
     .check_row = check_ckks_product});

const Register kMatrix(
    {.name = "linear_transform.tsv",
     .columns = "convention qs ps log_n roots limb_count digit_size n1 diagonals",
     .check_row = check_linear_transform});

const Register kRaise({.name = "mod_raise.tsv",
                       .columns = "convention qs log_n roots",
                       .check_row = check_raise});

}  // namespace
}  // namespace mgpu::check
