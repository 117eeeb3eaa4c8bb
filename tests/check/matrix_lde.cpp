// matrix_lde.tsv: on one device, with the columns divided among all, and in host memory.
#include "base/error.hpp"
#include "tests/check/checker.hpp"
#include "tests/check/elements.hpp"
#include "tests/oracle/residues.hpp"

namespace mgpu::check {
namespace {

constexpr u64 kMaxElements = u64{1} << 34;

// A row's plans and input, for one size of element.
class Extension {
 public:
  Extension(Checker& checker, const Row& row, u32 element_bytes, u64 width, u32 log_blowup)
      : checker_(checker),
        element_bytes_(element_bytes),
        words_(words_per_element(element_bytes)),
        width_(width),
        log_blowup_(log_blowup),
        q_(row.wide_number("q")),
        shift_(row.residue("shift", q_)),
        order_(MGPU_ORDER_NATURAL + row.choice("order", {"natural", "bitrev"})),
        plan_(make_plan(row, log_blowup)),
        source_(make_plan(row, 0)) {
    Input input(row);
    for (u64 i = 0; i < width; ++i) {
      const std::vector<u64> part = element_bytes == 32 ? input.draw(q_) : input.draw(q_[0]);
      input_.insert(input_.end(), part.begin(), part.end());
    }
  }

  [[nodiscard]] std::vector<u64> on_one_device() const {
    const Stream stream = checker_.next_stream();
    const DeviceElements in(stream, input_, element_bytes_);
    const DeviceElements out(stream, blank(), element_bytes_);
    plan_.extend(source_, stream, out.data(), in.data(), width_, options(width_));
    return out.download();
  }

  // Each device has a matrix of the same width, and the last ones leave columns of it unused.
  [[nodiscard]] std::vector<u64> split() const {
    const u32 devices = checker_.context().device_count();
    const u64 each = (width_ + devices - 1) / devices;
    const u64 rows = input_.size() / words_ / width_;
    std::vector<DeviceElements> parts;
    std::vector<void*> ins;
    std::vector<void*> outs;
    std::vector<u64> counts;
    for (u32 g = 0; g < devices; ++g) {
      const u64 first = std::min(g * each, width_);
      counts.push_back(std::min(each, width_ - first));
      std::vector<u64> part(rows * each * words_);
      copy_columns(part.data(), each, input_.data() + first * words_, width_, rows, counts[g]);
      const Stream stream = checker_.context().stream(g);
      ins.push_back(parts.emplace_back(stream, part, element_bytes_).data());
      part.resize(part.size() << log_blowup_);
      outs.push_back(parts.emplace_back(stream, part, element_bytes_).data());
    }
    const mgpu_ntt_options columns = options(each);
    ensure(mgpu_ntt_extend_split(plan_, source_, nullptr, outs.data(), ins.data(), counts.data(),
                                 &columns));
    std::vector<u64> out = blank();
    for (u64 g = 0; g < devices && counts[g] != 0; ++g) {
      copy_columns(&out[g * each * words_], width_, parts[2 * g + 1].download().data(), each,
                   rows << log_blowup_, counts[g]);
    }
    return out;
  }

  template <class Word>
  [[nodiscard]] std::vector<u64> on_host() const {
    const std::vector<Word> in(input_.begin(), input_.end());
    std::vector<Word> out(in.size() << log_blowup_);
    const mgpu_ntt_options columns = options(width_);
    ensure(mgpu_ntt_extend_host(plan_, source_, out.data(), in.data(), width_, &columns));
    return {out.begin(), out.end()};
  }

 private:
  // Its root is the row's, squared for each time that it is half as long.
  [[nodiscard]] NttPlan make_plan(const Row& row, u32 log_blowup) const {
    const oracle::Residues<4> field(q_.data());
    const Words<4> power =
        field.power(field.from(row.residue("root", q_)), u64{1} << (log_blowup_ - log_blowup));
    const Words<4> root = field.multiply(power, {1});
    return {checker_.context(),
            {.log_n = row.log_n() + log_blowup,
             .moduli = q_.data(),
             .modulus_count = 1,
             .element_bytes = element_bytes_,
             .roots = root.data()}};
  }

  [[nodiscard]] mgpu_ntt_options options(u64 width) const {
    return {.struct_size = sizeof(mgpu_ntt_options),
            .evaluation_order = order_,
            .out_element_stride = width,
            .out_batch_stride = 1,
            .in_element_stride = width,
            .in_batch_stride = 1,
            .shifts = shift_.data()};
  }

  [[nodiscard]] std::vector<u64> blank() const {
    return std::vector<u64>(input_.size() << log_blowup_);
  }

  void copy_columns(u64* to, u64 to_width, const u64* from, u64 from_width, u64 rows,
                    u64 columns) const {
    for (u64 i = 0; i < rows; ++i) {
      std::copy_n(from + i * from_width * words_, columns * words_, to + i * to_width * words_);
    }
  }

  Checker& checker_;
  u32 element_bytes_;
  u64 words_;
  u64 width_;
  u32 log_blowup_;
  Words<4> q_;
  Words<4> shift_;
  u32 order_;
  NttPlan plan_;
  NttPlan source_;
  std::vector<u64> input_;
};

void check_extension(Checker& checker, const Row& row) {
  const u64 width = row.number("width");
  const u64 log_blowup = row.number("log_blowup");
  require(log_blowup <= 32 - row.log_n() && width >= 1 &&
              width <= kMaxElements >> (row.log_n() + log_blowup),
          "a matrix has 1 to ", kMaxElements, " elements, in at most 2^32 rows");
  for (const u32 element_bytes : element_sizes(row.wide_number("q"))) {
    const Extension extension(checker, row, element_bytes, width, log_blowup);
    const std::string size = std::to_string(element_bytes) + "-byte elements";
    const u32 words = words_per_element(element_bytes);
    row.expect(extension.on_one_device(), size, words);
    row.expect(element_bytes == 4 ? extension.on_host<u32>() : extension.on_host<u64>(),
               size + ", in host memory", words);
    if (checker.context().device_count() > 1)
      row.expect(extension.split(), size + ", split", words);
  }
}

const Register kMatrixLde({.name = "matrix_lde.tsv",
                           .columns = "field q log_n width log_blowup root shift order",
                           .check_row = check_extension});

}  // namespace
}  // namespace mgpu::check
