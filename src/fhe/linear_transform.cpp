// A matrix times a ciphertext, doubly hoisted, after Bossuat, Mouchet, Troncoso-Pastoriza and
// Hubaux. All baby steps share one ModUp, and everything stays extended until one last ModDown,
// but for the polynomial that each giant step switches.
#include "fhe/operations.hpp"

namespace mgpu::fhe {
namespace {

// Small giant steps share a ModUp, as long as their digits stay in a GPU's cache.
u64 giants_at_once(const MatrixKeys& keys, u32 level) {
  constexpr u64 kWords = (u64{40} << 20) / sizeof(u64);
  const u64 fitting = kWords / keys.switcher.mod_up().raised_words(level);
  return std::max<u64>(std::min(fitting, keys.giant.size() - 1), 1);
}

class Transformer {
 public:
  Transformer(const Matrix& matrix, const MatrixKeys& keys, u32 level, const Chunk& chunk)
      : matrix_(matrix),
        keys_(keys),
        switcher_(keys.switcher),
        level_(level),
        size_(switcher_.extended_words(level)),
        chunk_(chunk),
        sums_{chunk_.workspace.take(keys.giant.size() * 2 * size_).data, 2 * size_} {}

  void take_baby_steps(const ConstPairs& in) const {
    Chunk chunk = chunk_;
    Stream& stream = chunk.stream;
    rns::BabySteps kernel = {
        .grid = {level_ + switcher_.special_count(), switcher_.words(chunk.count)},
        .layout = switcher_.layout(stream, level_),
        .in = in,
        .out = sums_,
        .giant_words = chunk.count * sums_.stride};
    if (matrix_.baby_steps().back() != 0) {
      kernel.raised =
          switcher_.mod_up()
              .run(chunk, {.level = level_, .ntt_form = true, .in = in[1], .whole = true})
              .digits;
    }
    for (u64 first = 0; first < keys_.baby.size(); first += rns::BabySteps::kSteps) {
      matrix_.describe(kernel, stream, first);
      for (u32 i = 0; i < kernel.step_count; ++i) {
        const rns::SwitchingKey* key = keys_.baby[first + i];
        kernel.steps[i] = {{}, 1};
        if (key != nullptr) kernel.steps[i] = {key->on(stream), key->galois_element()};
      }
      rns::launch(stream, kernel);
    }
    for (const rns::SwitchingKey* key : keys_.baby) {
      if (key != nullptr) key->keep_for(stream);
    }
    matrix_.keep_for(stream);
    switcher_.table().keep_for(stream);
  }

  // Adds each to the sums of step 0.
  void take_giant_steps() const {
    const u64 count = (keys_.giant.size() - 1) * chunk_.count;
    if (count == 0) return;
    const Polys seconds = sums_of(1)[1];
    rns::inverse({switcher_.plan(), chunk_.stream, switcher_.extended(level_), count}, seconds,
                 seconds);
    switcher_.mod_down().on_coefficients(chunk_.stream, {level_, count, seconds, true}, seconds);
    const u64 raised_words = switcher_.mod_up().raised_words(level_);
    const u64 most = giants_at_once(keys_, level_);
    u64* const room = Workspace(chunk_.workspace).take(most * raised_words).data;
    for (u64 first = 1; first < keys_.giant.size(); first += most) {
      const u64 end = std::min(first + most, keys_.giant.size());
      const u64 items = (end - first) * chunk_.count;
      Chunk together = {chunk_.stream, 0, items, {room, items, raised_words}};
      rns::Raised raised = switcher_.mod_up().run(together, {level_, false, sums_of(first)[1]});
      for (u64 j = first; j < end; ++j, raised.digits = raised.digits.from(chunk_.count))
        add_giant_step(j, raised);
    }
  }

  void lower(Polys out, bool rescale) const {
    switcher_.mod_down().on_evaluations(chunk_,
                                        {level_, 2 * chunk_.count, {sums_.data, size_}, true},
                                        {out.data, out.stride / 2}, rescale);
  }

 private:
  void add_giant_step(u64 j, const rns::Raised& raised) const {
    const rns::SwitchingKey& key = *keys_.giant[j];
    rns::InnerProduct product(chunk_, key, level_, raised);
    product.kernel.terms[0] = sums_of(j)[0];
    product.kernel.term_limbs = product.kernel.layout.limb_count;
    product.kernel.inverse_element = key.inverse_element();
    product.kernel.accumulates = true;
    product.run(0, product.kernel.layout.limb_count, sums_of(0));
  }

  [[nodiscard]] Pairs sums_of(u64 giant) const {
    return pairs_of(sums_.from(giant * chunk_.count));
  }

  const Matrix& matrix_;
  const MatrixKeys& keys_;
  const rns::KeySwitcher& switcher_;
  u32 level_;
  u64 size_;  // of an extended polynomial
  Chunk chunk_;
  Polys sums_;  // [giant step][item] extended pairs, divided by P under the ordinary primes
};

}  // namespace

void linear_transform(const Call& call, const Matrix& matrix, const MatrixKeys& keys,
                      bool rescale) {
  const u64 size = keys.switcher.extended_words(call.level);
  const u64 words =
      (2 * keys.giant.size() + 1) * size +
      giants_at_once(keys, call.level) * keys.switcher.mod_up().raised_words(call.level);
  call.batches.run(words, Wipe::kNo, [&](const Work& work) {
    const Transformer transformer(matrix, keys, call.level, work.chunk);
    transformer.take_baby_steps(pairs_of(work.in[0]));
    transformer.take_giant_steps();
    transformer.lower(work.out, rescale);
  });
}

}  // namespace mgpu::fhe
