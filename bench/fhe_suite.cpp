// BFV and CKKS on one device. A time is for one ciphertext of a batch.
#include <cmath>
#include <numeric>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bench/fhe_scheme.hpp"
#include "bench/primes.hpp"
#include "bench/suite.hpp"

namespace mgpu::bench {
namespace {

constexpr u32 kCpuFheLogN = 11;
constexpr u64 kCpuFheBatch = 4;

// SEAL's default counts of primes, as wide as 128-bit security allows them all to be.
FheParameters bfv_parameters(const std::vector<std::string>& size) {
  require(size.size() == 2, "a size for BFV is LxB");
  const auto log_n = static_cast<u32>(parse_number(size[0], 13, 15));
  const u32 primes = std::array{5, 9, 16}[log_n - 13];
  const u32 bits = std::array{218, 438, 881}[log_n - 13] / primes;
  return {true, log_n, primes - 1, 1, bits, 0, parse_number(size[1], 1, 1 << 16)};
}

FheParameters ckks_parameters(const std::string& bits, const std::vector<std::string>& size) {
  require(size.size() == 4, "a size for CKKS is LxKxDxB");
  const auto limbs = static_cast<u32>(parse_number(size[1], 2, 64));
  const auto digits = static_cast<u32>(parse_number(size[2], 1, limbs));
  return {false,
          static_cast<u32>(parse_number(size[0], 4, 17)),
          limbs,
          (limbs + digits - 1) / digits,
          bits.empty() ? 60 : static_cast<u32>(parse_number(bits, 40, 62)),
          MGPU_FHE_INSECURE,
          parse_number(size[3], 1, 1 << 16)};
}

// An operation whose inputs and keys are ready.
struct Operation {
  std::function<void()> enqueue;
  std::function<void()> verify;
  bool is_one_switch = false;
};

u64 rotation_element(const FheScheme& scheme, u64 step) {
  u64 element = 1;
  for (u64 i = 0; i < step; ++i) element = 5 * element % (u64{2} << scheme.shape.log_n);
  return element;
}

Operation encryption(FheScheme& s) {
  const FheArray& out = s.encrypt_random(0);
  return {[&] { ensure(mgpu_fhe_encrypt(s.fhe, s.public_key, nullptr, nullptr, out, s.plain)); },
          [&] {
            const Items plain = s.sampled(s.plain);
            if (!s.shape.bfv)
              return s.verify_noise(out, [&](u64 i, u64 at) { return plain[i][at]; });
            require(s.decrypted(out) == plain, "a ciphertext does not decrypt to its plaintext");
          }};
}

void verify_bfv_product(const FheScheme& s, const FheArray& out) {
  const Items results = s.decrypted(out);
  u64 root = 3;
  for (u32 log_n = s.shape.log_n; log_n < 15; ++log_n) root = root * root % kPlainModulus;
  const std::vector<u64> indexes = s.bench.sample(s.shape.batch);
  for (size_t i = 0; i < results.size(); ++i) {
    const u64 first = indexes[i] << s.shape.log_n;
    oracle::verify_product({8, s.shape.log_n, true, &kPlainModulus, &root}, {results[i].data()},
                           {nullptr, first}, {nullptr, s.plain.buffer().size() + first});
  }
}

// The same with MGPU_FHE_RESCALE. run(out, flags) enqueues, and verify(out) checks the whole
// result.
template <class Run, class Verify>
Operation rescaling(FheScheme& s, const Run& run, const Verify& verify) {
  const FheArray& out = s.ciphertexts(1);
  return {[&out, run] { run(out, MGPU_FHE_RESCALE); },
          [&, run, verify] {
            const FheArray& whole = s.ciphertexts();
            run(whole, 0);
            verify(whole);
            s.verify_rescale(out, whole);
          }};
}

Operation product(FheScheme& s, bool rescales) {
  const FheArray& b = s.encrypt_random(s.plain.buffer().size());
  const FheArray& a = s.encrypt_random(0);
  const auto run = [&, key = s.make_key(MGPU_KEY_RELINEARIZATION)](const FheArray& out, u32 flags) {
    ensure(mgpu_fhe_multiply(s.fhe, key, nullptr, out, a, b, flags));
  };
  const auto verify = [&](const FheArray& out) {
    if (s.shape.bfv) return verify_bfv_product(s, out);
    const Items x = s.decrypted(a);
    const Items y = s.decrypted(b);
    s.verify_noise(out, [&](u64 i, u64 at) { return u128{x[i][at]} * y[i][at]; });
  };
  if (rescales) return rescaling(s, run, verify);
  const FheArray& out = s.ciphertexts();
  return {[&out, run] { run(out, 0); }, [&out, verify] { verify(out); }, !s.shape.bfv};
}

Operation rotations(FheScheme& s, u32 count) {
  const FheArray& in = s.encrypt_random(0);
  std::vector<const mgpu_fhe_key*> keys;
  std::vector<const FheArray*> results;
  std::vector<const mgpu_fhe_batch*> outs;
  for (u32 step = 1; step <= count; ++step) {
    keys.push_back(s.make_key(MGPU_KEY_GALOIS, rotation_element(s, step)));
    outs.push_back(*results.emplace_back(&s.ciphertexts()));
  }
  return {[&, keys, outs, count] {
            ensure(count == 1
                       ? mgpu_fhe_rotate(s.fhe, keys[0], nullptr, outs[0], in)
                       : mgpu_fhe_rotate_many(s.fhe, keys.data(), count, nullptr, outs.data(), in));
          },
          [&, results] {
            const Items x = s.decrypted(in);
            for (size_t k = 0; k < results.size(); ++k) {
              const u64 g = rotation_element(s, k + 1);
              s.verify_noise(*results[k],
                             [&](u64 i, u64 at) { return x[i][s.galois_source(at, g)]; });
            }
          },
          count == 1};
}

Operation division(FheScheme& s) {
  require(!s.shape.on_host, "a rescale alone works on the device");
  const FheArray& in = s.encrypt_random(0);
  const FheArray& out = s.ciphertexts(1);
  return {[&] {
            const mgpu_rns_options options = {sizeof options, MGPU_RNS_NTT_FORM, s.shape.limbs};
            ensure(mgpu_rns_rescale(s.plan, s.stream, out.buffer(), in.buffer(), 2 * s.shape.batch,
                                    &options));
          },
          [&] { s.verify_rescale(out, in); }};
}

// Polynomials with coefficients from -1 to 1 under all primes, in NTT form.
std::vector<u64> small_diagonals(const FheScheme& s, u64 count) {
  const u64 n = u64{1} << s.shape.log_n;
  const mgpu_ntt_plan_info plan = s.plan.info();
  std::vector<u64> words(count * plan.modulus_count * n);
  oracle::parallel_for(count * plan.modulus_count, [&](u64 limb) {
    for (u64 i = 0; i < n; ++i) {
      const u64 draw = oracle::splitmix64(limb / plan.modulus_count << 32, i + 1) % 3;
      words[limb * n + i] = draw == 2 ? plan.moduli[limb % plan.modulus_count] - 1 : draw;
    }
  });
  const Buffer<u64> data(s.stream, words);
  s.plan.forward(s.stream, data, data, count);
  data.download(words);
  return words;
}

// Consecutive diagonals, with about as many baby steps as giant ones.
Operation matrix_product(FheScheme& s, u32 count) {
  const auto babies = static_cast<u32>(std::ceil(std::sqrt(count)));
  std::vector<u32> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  const auto words = std::make_shared<const std::vector<u64>>(small_diagonals(s, count));
  const FheMatrix matrix(
      s.fhe, {.baby_modulus = babies, .diagonal_count = count, .diagonals = indexes.data()},
      *words);
  std::vector<const mgpu_fhe_key*> keys;
  std::vector<u64> elements;
  for (const u32 index : indexes) {
    elements.push_back(rotation_element(s, index));
    if (index != 0 && (index < babies || index % babies == 0))
      keys.push_back(s.make_key(MGPU_KEY_GALOIS, elements.back()));
  }
  const FheArray& in = s.encrypt_random(0);
  const auto run = [&, matrix, keys](const FheArray& out, u32 flags) {
    ensure(mgpu_fhe_linear_transform(s.fhe, matrix, keys.data(), keys.size(), nullptr, out, in,
                                     flags));
  };
  return rescaling(s, run, [&, words, elements, babies](const FheArray& out) {
    const Items x = s.decrypted(in);
    const u64* primes = s.plan.info().moduli;
    const u64 size = words->size() / elements.size();
    const auto expected = [&](u64 item, u64 at) {
      u128 sum = 0;
      for (u64 d = 0; d < elements.size(); ++d) {
        if (d % 8 == 7) sum %= primes[at >> s.shape.log_n];
        sum += u128{(*words)[d * size + s.galois_source(at, elements[d - d % babies])]} *
               x[item][s.galois_source(at, elements[d])];
      }
      return sum;
    };
    s.verify_noise(out, expected, elements.size());
  });
}

Operation prepare(FheScheme& s, const std::string& name) {
  if (name == "encrypt") return encryption(s);
  if (name == "mul") return product(s, false);
  require(!s.shape.bfv, "'", name, "' is no operation of BFV; see --help");
  if (name == "rescale") return product(s, true);
  if (name == "divide") return division(s);
  if (name == "rotate") return rotations(s, 1);
  const u64 most = std::min<u64>(256, u64{1} << (s.shape.log_n - 1));
  if (name.starts_with("rotate")) return rotations(s, parse_number(name.substr(6), 1, most));
  require(name.starts_with("matrix"), "'", name, "' is no operation of CKKS; see --help");
  return matrix_product(s, parse_number(name.substr(6), 1, most));
}

FheParameters parameters_of(const Name& name) {
  require(
      (name.size() == 4 || name.size() == 5) && (name[1] == "bfv" || name[1].starts_with("ckks")),
      "the name has the form fhe/bfv/SIZE/OP or fhe/ckks/SIZE/OP; see --help");
  const std::vector<std::string> size = split(name[2], 'x');
  FheParameters shape =
      name[1] == "bfv" ? bfv_parameters(size) : ckks_parameters(name[1].substr(4), size);
  if (name.size() == 4) return shape;
  shape.on_host = name[4] == "host";
  if (name[4] == "lattigo") shape.convention = MGPU_CONVENTION_LATTIGO;
  if (name[4] == "openfhe") shape.convention = MGPU_CONVENTION_OPENFHE;
  require(shape.on_host || shape.convention != 0, "'", name[4],
          "' is none of host, lattigo and openfhe");
  return shape;
}

Result run_fhe(Bench& bench, const Name& name) {
  FheParameters shape = parameters_of(name);
  if (!bench.on_gpu()) {
    shape.log_n = std::min(shape.log_n, kCpuFheLogN);
    shape.batch = std::min(shape.batch, kCpuFheBatch);
    shape.flags = MGPU_FHE_INSECURE;
  }
  FheScheme scheme(bench, shape);
  const Operation operation = prepare(scheme, name[3]);
  const auto counters = [&] {
    mgpu_counters now = {.struct_size = sizeof now};
    ensure(mgpu_get_counters(scheme.context, &now, 0));
    return now;
  };
  const u64 held = counters().bytes_held;
  operation.enqueue();
  const u64 workspace = counters().bytes_held_peak - held;
  operation.verify();

  Result result = {.us = scheme.time_us(operation.enqueue)};
  std::ostringstream note;
  note << std::lround(1e6 / result.us) << " a second, workspace at most " << (workspace >> 20)
       << " MiB";
  if (operation.is_one_switch) {
    result.floor_us = scheme.transforms_us();
    note << "; the floor is its NTTs";
  }
  if (!bench.on_gpu()) note << "; reduced to 2^" << shape.log_n;
  result.note = note.str();
  return result;
}

const Register kFhe(
    {"fhe",
     "fhe/bfv/LxB/OP              each of B ciphertexts; OP is encrypt or mul (relinearized)\n"
     "  fhe/ckks[BITS]/LxKxDxB/OP   the same with K limbs in D digits; also rescale (mul and), "
     "divide (a rescale\n"
     "                              alone), rotate, rotateR (R hoisted) or matrixM (M diagonals)\n"
     "  fhe/.../OP/HOW              with batches on the host, or lattigo's or openfhe's convention",
     run_fhe,
     {"fhe/ckks/16x24x3x160/mul", "fhe/ckks/16x24x3x16/encrypt", "fhe/ckks/16x24x3x16/mul/host",
      "fhe/ckks/16x24x3x16/rotate/host", "fhe/ckks50/16x28x4x1/mul/lattigo",
      "fhe/ckks50/16x28x4x1/mul/openfhe", "fhe/ckks50/16x28x4x1/rotate/lattigo",
      "fhe/ckks50/16x28x4x1/rotate/openfhe", "fhe/ckks50/16x28x4x1/matrix64/lattigo",
      "fhe/bfv/14x256/encrypt", "fhe/bfv/14x256/mul", "fhe/bfv/14x256/mul/host",
      "fhe/bfv/15x64/encrypt", "fhe/bfv/15x64/mul", "fhe/bfv/15x640/mul"}});

}  // namespace
}  // namespace mgpu::bench
