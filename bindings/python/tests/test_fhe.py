"""Ciphertexts are decrypted here, in Python's integers, with the words of the secret key."""

import math

import mgpu
import numpy as np
import pytest
from oracle import (
    centre,
    column,
    draw,
    fast_lift,
    integers,
    points,
    ring_product,
    split,
    substitute,
    transform,
)

N = 16
T = 257
PRIMES = mgpu.find_primes(4, 50, 4)
SCALE = 2**45


class Party:
    def __init__(self, place, scheme, seed=bytes(32)):
        self.place = place
        self.plan = mgpu.Plan(4, PRIMES, ring="negacyclic", context=place.context)
        self.bfv = scheme == "bfv"
        self.fhe = mgpu.Fhe(
            self.plan, scheme, plain_modulus=T if self.bfv else 0, insecure=True, seed=seed
        )
        self.secret, self.s = self.new_secret()
        self.public = self.key("public")

    def new_secret(self):
        words = self.fhe.generate_key("secret")
        s = centre(self.coefficients(words.tolist()), math.prod(PRIMES))
        assert set(s) == {-1, 0, 1}
        return self.fhe.load_key("secret", words), s

    def key(self, kind, **options):
        words = self.fhe.generate_key(kind, self.secret, **options)
        return self.fhe.load_key(kind, words, **options)

    def ntt(self, x, level=3):
        return transform(split(x, PRIMES[:level]), PRIMES[:level], self.plan.roots[:level])

    def coefficients(self, values):
        """The integers whose NTT form is (..., L, N)."""
        values = integers(values)
        primes = PRIMES[: values.shape[-2]]
        for i, q in enumerate(primes):
            xs = points(N, q, self.plan.roots[i], negacyclic=True)
            inverse = [[pow(x, -j, q) * pow(N, -1, q) for j in range(N)] for x in xs]
            values[..., i, :] = values[..., i, :].dot(integers(inverse)) % q
        return fast_lift(values, primes)

    def encrypt(self, messages, **options):
        plaintexts = messages if self.bfv else self.ntt(messages * SCALE)
        return self.fhe.encrypt(self.place.put(plaintexts), self.public, **options)

    def open(self, ciphertexts, scale=SCALE, s=None):
        c = integers(self.place.get(ciphertexts))
        primes = PRIMES[: c.shape[-2]]
        q = math.prod(primes)
        c = fast_lift(c, primes) if self.bfv else self.coefficients(c)
        phase = c[..., -1, :]
        for i in reversed(range(c.shape[-2] - 1)):
            phase = ring_product(phase, self.s if s is None else s) + c[..., i, :]
        if self.bfv:
            return ((T * phase + q // 2) // q % T).tolist()
        return ((centre(phase, q) + scale // 2) // scale).tolist()


def test_bfv(place):
    party = Party(place, "bfv")
    fhe, relinearization = party.fhe, party.key("relinearization")
    m, n = draw((2, 4, N), T)
    a, b = party.encrypt(m), party.encrypt(n)
    assert party.open(a) == m.tolist()
    low = party.encrypt(m[0], limb_count=2)
    assert (tuple(low.shape), party.open(low)) == ((2, 2, N), m[0].tolist())

    product = (ring_product(m, n) % T).tolist()
    triples = fhe.multiply(a, b)
    assert tuple(triples.shape) == (4, 3, 3, N)
    assert party.open(triples) == product
    assert party.open(fhe.relinearize(triples, relinearization)) == product
    assert party.open(fhe.multiply(a, b, relinearization)) == product
    assert place.get(fhe.decrypt(triples, party.secret)) == product


def test_rotations_and_a_new_secret(place):
    party = Party(place, "bfv")
    fhe = party.fhe
    m = draw((4, N), T)
    a = party.encrypt(m)
    keys = [party.key("galois", galois_element=k, convention="lattigo") for k in (3, 31)]
    wanted = [(substitute(m, k) % T).tolist() for k in (3, 31)]
    assert party.open(fhe.rotate(a, keys[0])) == wanted[0]
    assert [party.open(rotated) for rotated in fhe.rotate_many(a, keys)] == wanted

    other, s = party.new_secret()
    key = fhe.load_key("new_secret", fhe.generate_key("new_secret", other, old_secret=party.secret))
    assert party.open(fhe.switch_secret(a, key), s=s) == m.tolist()


def test_ckks(place):
    party = Party(place, "ckks")
    fhe, key = party.fhe, party.key("relinearization")
    m, n = draw((2, 4, N), 9) - 4
    a, b = party.encrypt(m), party.encrypt(n)
    assert party.open(a) == m.tolist()
    decrypted = party.coefficients(place.get(fhe.decrypt(a, party.secret)))
    assert abs(centre(decrypted - m * SCALE, math.prod(PRIMES[:3]))).max() < 1000

    result = fhe.multiply(a, b, key, addend=fhe.multiply(a, a), rescale=True)
    assert tuple(result.shape) == (4, 2, 2, N)
    assert party.open(result, SCALE**2 // PRIMES[2]) == ring_product(m, m + n).tolist()
    lower = fhe.multiply(a[:, :, :2], b[:, :, :2], key)
    assert party.open(lower, SCALE**2) == ring_product(m, n).tolist()


def test_linear_transform(place):
    party = Party(place, "ckks")
    m, diagonals = draw((4, N), 9), draw((3, N), 9, 1)
    words = party.ntt(diagonals * SCALE, 4).astype(np.uint64)
    matrix = party.fhe.load_matrix([0, 1, 3], words, baby_modulus=2)
    keys = [party.key("galois", galois_element=k) for k in (5, 25)]
    result = party.fhe.linear_transform(party.encrypt(m), matrix, keys, rescale=True)
    baby = substitute(m, 5)
    wanted = ring_product(m, diagonals[0]) + ring_product(baby, diagonals[1])
    wanted += substitute(ring_product(baby, diagonals[2]), 25)
    assert party.open(result, SCALE**2 // PRIMES[2]) == wanted.tolist()


def test_a_negative_diagonal_rotates_the_other_way(place):
    party = Party(place, "ckks")
    m, diagonal = draw((4, N), 9), draw((1, N), 9, 1)
    matrix = party.fhe.load_matrix([-1], party.ntt(diagonal * SCALE, 4).astype(np.uint64))
    element = pow(5, -1, 2 * N)
    keys = [party.key("galois", galois_element=element)]
    result = party.fhe.linear_transform(party.encrypt(m), matrix, keys, rescale=True)
    wanted = ring_product(substitute(m, element), diagonal[0])
    assert party.open(result, SCALE**2 // PRIMES[2]) == wanted.tolist()


def test_outputs_that_are_given(mutable):
    party = Party(mutable, "bfv")
    m = draw((4, N), T)
    a = party.encrypt(m)
    outs = list(mutable.put(np.zeros((2, 4, 2, 3, N), int)))
    party.fhe.rotate_many(a, [party.key("galois", galois_element=k) for k in (1, 3)], out=outs)
    assert [party.open(out) for out in outs] == [m.tolist(), (substitute(m, 3) % T).tolist()]
    assert party.fhe.multiply(a, a, party.key("relinearization"), out=a) is a
    assert party.open(a) == (ring_product(m, m) % T).tolist()


def test_seeds_and_the_shapes_of_keys(find_place):
    place = find_place("numpy_cpu")
    one, same, other = (Party(place, "bfv", seed) for seed in (bytes(32), bytes(32), b"x" * 32))
    assert one.s.tolist() == same.s.tolist() != other.s.tolist()
    for kind, options, shape in [
        ("public", {}, (2, 4, N)),
        ("relinearization", {}, (3, 2, 4, N)),
        ("relinearization", {"limb_count": 2, "digit_size": 2}, (1, 2, 3, N)),
    ]:
        words = one.fhe.generate_key(kind, one.secret, **options)
        assert words.shape == shape
        assert (words < column(PRIMES[: shape[-2] - 1] + PRIMES[3:])).all()


def test_wrong_arguments(find_place):
    party = Party(find_place("numpy_cpu"), "ckks")
    fhe, key = party.fhe, party.key("relinearization")
    a = party.encrypt(draw((4, N), 9))
    for message, call in [
        ("128-bit security", lambda: mgpu.Fhe(party.plan, "ckks")),
        ("seed has 3 bytes", lambda: mgpu.Fhe(party.plan, "ckks", insecure=True, seed=b"abc")),
        ("needs a secret key", lambda: fhe.decrypt(a, party.public)),
        (r"b has shape \(3, 2, 3, 16\)", lambda: fhe.multiply(a, a[:3])),
        (r"must have \(..., 3, 1 to 3, 16\)", lambda: fhe.relinearize(a, key)),
        ("second limb", lambda: fhe.multiply(a[:, :, :1], a[:, :, :1], key, rescale=True)),
        ("limb_count is 0", lambda: fhe.encrypt(a[:, 0], party.public, limb_count=0)),
        ("word_count", lambda: fhe.load_key("public", a)),
        (r"words has shape \(4, 2, 16\)", lambda: fhe.load_key("public", np.ones((4, 2, N), "u8"))),
        (r"must have \(2, 4, 16\)", lambda: fhe.load_matrix([1, -1], np.ones((4, 2, N), "u8"))),
        ("diagonals has -8", lambda: fhe.load_matrix([1, -8], np.ones((2, 4, N), "u8"))),
        ("none of", lambda: fhe.generate_key("public", party.secret, limb_count=1)),
        ("for each key", lambda: fhe.rotate_many(a, [key], out=[])),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
