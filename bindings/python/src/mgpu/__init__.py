"""Number-theoretic transforms, and the steps of FHE and of provers, on GPUs or the CPU.

    >>> mgpu.Plan(log_n=2, moduli=17).forward(numpy.array([1, 2, 3, 4]))
    array([10, 15,  6,  7])

Every method takes arrays of NumPy, PyTorch, CuPy or JAX, or lists of integers. Its result is a new
array of the first argument's kind, on the same device, or else is written to `out`. Elements of 4
or 8 bytes are integers of that size, signed or not; one of 32 bytes is a last axis of four words.

Work on PyTorch's and CuPy's GPU arrays is queued on their current stream. Every other call returns
when it is done. Any thread may use any object, and no call holds the GIL while it waits.
"""

from ._core import VERSION as __version__
from ._core import (
    BaseConverter,
    Context,
    Device,
    Error,
    Fhe,
    FheKey,
    FheMatrix,
    Field,
    Plan,
    Rns,
    SwitchingKey,
    find_primes,
)
from ._words import from_words, to_words

__all__ = [
    "BaseConverter",
    "Context",
    "Device",
    "Error",
    "Fhe",
    "FheKey",
    "FheMatrix",
    "Field",
    "Plan",
    "Rns",
    "SwitchingKey",
    "__version__",
    "find_primes",
    "from_words",
    "to_words",
]
