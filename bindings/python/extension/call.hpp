// One call of the library on arrays: where it runs, on which stream, and who waits for it.
//
// The first input leads. Arrays on a GPU are worked on where they are, on the leader's current
// stream. The framework's allocator then keeps them valid, as it does for its own kernels. It does
// not if it has no current stream, or if an array is another framework's, so then the call waits.
// So does every call on host arrays, which a context of GPUs copies to its first device and back.
#pragma once

#include <functional>
#include <list>

#include "context.hpp"
#include "operand.hpp"

namespace mgpu::python {

// Whether the C interface has a form of the call that spreads host memory over all devices itself.
enum class Spreads { kNo, kYes };

class Call {
 public:
  // Runs without the GIL. Only there is Operand::data() the memory to pass on.
  using Work = std::function<mgpu_status(mgpu_stream*)>;

  Call(const Context& context, Element element, Spreads spreads = Spreads::kNo)
      : context_(context), element_(element), spreads_(spreads) {}

  Operand& input(std::string name, nb::handle array);
  // The caller's array, which is read too if the call accumulates, or else a new one.
  Operand& output(const Out& given, const Shape& shape, bool accumulates = false);

  // Whether the work is to use that other form.
  [[nodiscard]] bool spread() const;

  // Returns the outputs, or the only one.
  std::vector<Array> run_for_all(const Work& work);
  Array run(const Work& work) { return std::move(run_for_all(work).front()); }

 private:
  [[nodiscard]] const Operand& leader() const { return operands_.front(); }
  [[nodiscard]] bool staged() const;
  Operand& add(std::string name, nb::handle array, Access access);
  void run_on_gpu(const Work& work);
  void run_on_host(const Work& work);

  const Context& context_;
  Element element_;
  Spreads spreads_;
  std::list<Operand> operands_;
  bool allocates_ = false;
};

}  // namespace mgpu::python
