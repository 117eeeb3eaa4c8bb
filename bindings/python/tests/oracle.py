"""Answers from the definitions, in Python's integers. Arrays here have the dtype `object`."""

import math
import random

import numpy as np

BABYBEAR = 2**31 - 2**27 + 1
GOLDILOCKS = 2**64 - 2**32 + 1
BN254 = 0x30644E72E131A029B85045B68181585D2833E84879B9709143E1F593F0000001


def integers(values):
    return np.array(values, dtype=object)


def column(primes):
    """What reduces each limb of (..., L, N) by its own prime."""
    return integers(primes).reshape(-1, 1)


def draw(shape, bound, seed=0):
    generator = random.Random(seed)
    values = [generator.getrandbits(320) for _ in range(math.prod(shape))]
    return integers(values).reshape(shape) % bound


def bit_reversal(n):
    return [int(f"{i:0{n.bit_length() - 1}b}"[::-1], 2) for i in range(n)]


def points(n, q, root, shift=1, negacyclic=False, natural=False):
    order = 2 * n if negacyclic else n
    assert pow(root, order // 2, q) == q - 1
    indices = range(n) if natural else bit_reversal(n)
    return [shift * pow(root, 2 * i + 1 if negacyclic else i, q) % q for i in indices]


def evaluate(coefficients, xs, q):
    powers = [[pow(x, j, q) for x in xs] for j in range(coefficients.shape[-1])]
    return coefficients.dot(integers(powers)) % q


def transform(a, primes, roots):
    """The NTT form of (..., L, N)."""
    limbs = [
        evaluate(a[..., i, :], points(a.shape[-1], q, root, negacyclic=True), q)
        for i, (q, root) in enumerate(zip(primes, roots, strict=True))
    ]
    return np.stack(limbs, axis=-2)


def ring_product(a, b, wrap=-1):
    """Modulo X^N - wrap, over the integers."""
    n = a.shape[-1]
    product = 0
    for j in range(n):
        shifted = np.concatenate([wrap * b[..., n - j :], b[..., : n - j]], axis=-1)
        product = product + a[..., j : j + 1] * shifted
    return product


def substitute(a, k):
    """a(X^k) modulo X^N + 1, over the integers."""
    n = a.shape[-1]
    result = np.zeros_like(a)
    for j in range(n):
        result[..., j * k % n] = a[..., j] * (-1) ** (j * k // n)
    return result


def split(x, primes):
    """From (..., N) to its residues, (..., L, N)."""
    return x[..., None, :] % column(primes)


def fast_lift(a, primes):
    """From (..., L, N) to integers with those residues, below L times the primes' product."""
    product = math.prod(primes)
    return sum(
        a[..., i, :] * pow(product // q, -1, q) % q * (product // q) for i, q in enumerate(primes)
    )


def centre(x, modulus):
    return (x + modulus // 2) % modulus - modulus // 2
