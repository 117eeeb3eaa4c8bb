"""Nested lists of Python's integers, to and from arrays of elements."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

WIDE_BYTES = 32
WIDE_WORDS = 4


def encode(name: str, values: object, element_bytes: int) -> NDArray[Any]:
    integers = np.array(values, dtype=object)
    data = bytearray()
    for value in integers.flat:
        try:
            data += operator.index(value).to_bytes(element_bytes, "little")
        except TypeError:
            raise TypeError(
                f"{name} has a {type(value).__name__}, but must be integers in rows of one length."
            ) from None
        except OverflowError:
            fault = "negative" if value < 0 else f"too large for {element_bytes} bytes"
            raise ValueError(
                f"{name} has {value}, which is {fault}; reduce it modulo its prime."
            ) from None
    if element_bytes == WIDE_BYTES:
        return np.frombuffer(data, np.uint64).reshape(*integers.shape, WIDE_WORDS)
    return np.frombuffer(data, f"u{element_bytes}").reshape(integers.shape)


def decode(array: NDArray[Any], element_bytes: int) -> Any:
    if element_bytes != WIDE_BYTES:
        return array.tolist()
    data = array.tobytes()
    starts = range(0, len(data), WIDE_BYTES)
    integers = [int.from_bytes(data[start : start + WIDE_BYTES], "little") for start in starts]
    return np.array(integers, dtype=object).reshape(array.shape[:-1]).tolist()


def to_words(values: object) -> NDArray[np.uint64]:
    """Integers below 2^256, alone or in nested lists, as an array with a last axis of 4 words."""
    return encode("values", values, WIDE_BYTES)


def from_words(words: ArrayLike) -> Any:
    """The integers, in nested lists, of a host array with a last axis of 4 little-endian words."""
    array = np.asarray(words)
    if array.dtype not in (np.uint64, np.int64):
        raise TypeError(f"words has dtype {array.dtype}, but must have uint64 or int64.")
    if array.shape[-1:] != (WIDE_WORDS,):
        raise ValueError(f"words has shape {array.shape}, but must have (..., {WIDE_WORDS}).")
    return decode(array, WIDE_BYTES)
