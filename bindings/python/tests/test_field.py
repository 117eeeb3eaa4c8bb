import itertools

import mgpu
import numpy as np
import pytest
from oracle import BABYBEAR, BN254, bit_reversal, draw, evaluate, integers, points, ring_product

Q = BABYBEAR
Z = (5, 6, 7, Q - 1)
ONE = integers([1, 0, 0, 0])


def times(a, b):
    """In BabyBear's quartic extension, where Y^4 = 11."""
    return ring_product(integers(a), integers(b), 11) % Q


def powers(n):
    return integers(list(itertools.accumulate([ONE] + [Z] * (n - 1), times)))


@pytest.fixture
def field(place):
    return mgpu.Field(field="babybear", degree=4, context=place.context)


def test_steps_in_an_extension(place, field):
    a, b = draw((2, 8, 4), Q)
    base = draw((8,), Q, 1)
    embedded = base[:, None] * ONE
    x, y, u = (place.put(values, np.int32) for values in (a, b, base))
    tails = [times(a[i:], powers(8 - i)).sum(axis=0) for i in range(8)]
    for result, wanted in [
        (field.add(x, y), a + b),
        (field.subtract(u, y), embedded - b),
        (field.multiply(x, y), times(a, b)),
        (field.multiply(x, u), times(a, embedded)),
        (field.multiply(x, place.put(b[:1], np.int32)), times(a, b[0])),
        (field.multiply(x, Z), times(a, Z)),
        (field.subtract(x, -3), a + 3 * ONE),
        (field.add(x, np.uint64(3)), a + 3 * ONE),
        (field.cumulative_sum(x), a.cumsum(axis=0)),
        (field.cumulative_product(x), integers(list(itertools.accumulate(a, times)))),
        (field.scale(x, Z, 3), 3 * times(a, powers(8))),
        (field.scale(u, Z, order="bit_reversed"), times(embedded, powers(8)[bit_reversal(8)])),
        (field.divide(x, Z), integers(tails)),
    ]:
        assert place.get(result) == (wanted % Q).tolist()
    assert times(a, place.get(field.invert(x))).tolist() == [ONE.tolist()] * 8


def test_evaluation(place, field):
    columns = draw((3, 8), Q)
    wanted = (columns.dot(powers(8)) % Q).tolist()
    assert place.get(field.evaluate(place.put(columns.T.copy(), np.int32), Z)) == wanted
    assert place.get(field.evaluate(place.put(columns, np.int32).T, Z)) == wanted
    assert place.get(field.evaluate(place.put(columns[1], np.int32), Z)) == wanted[1]
    root = pow(31, (Q - 1) // 8, Q)
    values = place.put(evaluate(columns, points(8, Q, root, 31), Q).T.copy(), np.int32)
    assert place.get(field.evaluate(values, Z, root=root, shift=31, order="bit_reversed")) == wanted


@pytest.mark.parametrize("q", [97, 2**64 - 59, BN254])
def test_prime_fields_on_lists(q):
    field = mgpu.Field(q)
    assert (field.modulus, field.degree) == (q, 1)
    a, b = draw((2, 2, 5), q)
    assert field.multiply(a.tolist(), b.tolist()) == (a * b % q).tolist()
    assert field.invert([0, 2, q - 1]) == [0, pow(2, -1, q), q - 1]
    assert field.evaluate(a[0].tolist(), -2) == evaluate(a[0], [q - 2], q)[0]
    assert field.cumulative_sum([]) == []


def test_montgomery_form_and_a_nonresidue():
    field = mgpu.Field(97, degree=2, nonresidue=5, element_bytes=4, montgomery=True)
    a, b = draw((2, 6, 2), 97)
    result = field.multiply((a * 2**32 % 97).tolist(), (b * 2**32 % 97).tolist())
    assert result == (ring_product(a, b, 5) * 2**32 % 97).tolist()


def test_wrong_arguments(cpu):
    field = mgpu.Field(field="goldilocks", degree=2, context=cpu)
    a = np.zeros((6, 2), np.uint64)
    for message, call in [
        ("the 6 entries of a", lambda: field.add(a, a[:5])),
        (r"must have \(..., n, 2\)", lambda: field.invert(a[:, 0])),
        ("one vector", lambda: field.cumulative_sum(a.reshape(2, 3, 2))),
        ("rows and columns", lambda: field.evaluate(a.reshape(2, 3, 2), 1)),
        ("z has 3 values", lambda: field.divide(a, (1, 2, 3))),
        ("either", lambda: mgpu.Field(97, field="babybear")),
        ("not an odd prime", lambda: mgpu.Field(91, context=cpu)),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
