"""What the extension needs from an array's framework, and DLPack does not give.

No framework is imported here: whoever passes one of its arrays has done that.
"""

import functools
import sys
from typing import Any

import numpy as np

DLPACK_GPUS = (2, 13)  # CUDA's device memory, and its managed memory


class Framework:
    """Any producer of DLPack, or of Python's buffers."""

    mutable = True

    def export(self, array: Any) -> object:
        """A capsule, or an object that gives one. It need not be in order with any stream."""
        return array

    def current_stream(self, gpu: int) -> int | None:
        """The cudaStream_t on which it queues this thread's work, and reuses freed memory."""
        return None

    def empty(self, like: Any, shape: list[int], dtype: str) -> object:
        if hasattr(like, "__dlpack_device__") and like.__dlpack_device__()[0] in DLPACK_GPUS:
            raise TypeError(f"mgpu cannot make a {type(like).__name__} on a GPU; give it as out.")
        return np.empty(shape, dtype)

    def contiguous_copy(self, name: str, array: Any) -> object:
        raise ValueError(f"{name} must be contiguous, and aligned to 16 bytes; pass such a copy.")


class NumPy(Framework):
    def empty(self, like: Any, shape: list[int], dtype: str) -> object:
        return np.empty(shape, dtype)

    def contiguous_copy(self, name: str, array: Any) -> object:
        return np.array(array, order="C")


class PyTorch(Framework):
    def __init__(self, torch: Any) -> None:
        self.torch = torch

    def export(self, array: Any) -> object:
        # Tensor.__dlpack__ takes several times as long, and refuses all GPUs but the current one.
        return self.torch.to_dlpack(array)

    def current_stream(self, gpu: int) -> int | None:
        # torch.cuda.current_stream(gpu).cuda_stream, as compiled kernels ask for it.
        stream: int = self.torch._C._cuda_getCurrentRawStream(gpu)
        return stream

    def empty(self, like: Any, shape: list[int], dtype: str) -> object:
        return like.new_empty(shape, dtype=getattr(self.torch, dtype))

    def contiguous_copy(self, name: str, array: Any) -> object:
        return array.clone(memory_format=self.torch.contiguous_format)


class CuPy(Framework):
    def __init__(self, cupy: Any) -> None:
        self.cupy = cupy

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)

    def current_stream(self, gpu: int) -> int | None:
        stream: int = self.cupy.cuda.get_current_stream(gpu).ptr
        return stream

    def empty(self, like: Any, shape: list[int], dtype: str) -> object:
        with like.device:
            return self.cupy.empty(shape, dtype)

    def contiguous_copy(self, name: str, array: Any) -> object:
        return array.copy(order="C")


class Jax(Framework):
    mutable = False

    def __init__(self, jax: Any) -> None:
        self.jax = jax

    def export(self, array: Any) -> object:
        if isinstance(array, self.jax.core.Tracer):
            raise TypeError("mgpu takes JAX's arrays, but cannot be traced; call it outside jit.")
        return array.__dlpack__()

    def empty(self, like: Any, shape: list[int], dtype: str) -> object:
        # It is filled before anyone else sees it.
        (device,) = like.devices()
        with self.jax.default_device(device):
            return self.jax.numpy.empty(shape, dtype, device=device)


@functools.cache
def framework_of(kind: type) -> Framework:
    """By the package of the type, or of its nearest base that has a known one."""
    for base in kind.__mro__:
        if framework := framework_in(base.__module__.partition(".")[0]):
            return framework
    return Framework()


@functools.cache
def framework_in(package: str) -> Framework | None:
    match package:
        case "numpy":
            return NumPy()
        case "torch":
            return PyTorch(sys.modules["torch"])
        case "cupy":
            return CuPy(sys.modules["cupy"])
        case "jax" | "jaxlib":
            return Jax(sys.modules["jax"])
    return None
