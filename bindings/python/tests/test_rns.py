import math

import mgpu
import numpy as np
import pytest
from oracle import centre, column, draw, fast_lift, split, substitute, transform

PRIMES = mgpu.find_primes(4, 50, 3)
Q = column(PRIMES[:3])


@pytest.fixture
def plan(place):
    return mgpu.Plan(3, PRIMES, ring="negacyclic", context=place.context)


def test_pointwise(place, plan):
    rns = mgpu.Rns(plan)
    a, b = draw((2, 2, 3, 8), Q)
    x, y = place.put(a), place.put(b)
    constant = np.eye(1, 8, dtype=int).astype(object)
    for result, wanted in [
        (rns.add(x, y), a + b),
        (rns.subtract(x, y), a - b),
        (rns.negate(x), -a),
        (rns.multiply(x, y), a * b),
        (rns.multiply(x, place.put(b[0])), a * b[0]),
        (rns.multiply_scalar(x, -(3**99)), -(3**99) * a),
        (rns.multiply_scalar(x, [1, 2, 3]), a * column([1, 2, 3])),
        (rns.add_scalar(x, np.int64(7)), a + 7 * constant),
        (mgpu.Rns(plan, ntt_form=True).add_scalar(x, 7), a + 7),
        (mgpu.Rns(plan, montgomery=True).multiply(x, place.put((b << 64) % Q)), a * b),
        (rns.sum_of_products([x, y], [y, y]), a * b + b * b),
        (rns.sum_of_products([x, y], [place.put(b[0]), place.put(a[1])]), a * b[0] + b * a[1]),
        (rns.sum_of_products([x, y], scalars=[-1, [4, 5, 6]]), b * column([4, 5, 6]) - a),
    ]:
        assert place.get(result) == (wanted % Q).tolist()


def test_chosen_primes(place, plan):
    q = column([PRIMES[3], PRIMES[1]])
    a = draw((2, 8), q)
    result = mgpu.Rns(plan, limb_primes=[3, 1]).multiply_scalar(place.put(a), 2**70)
    assert place.get(result) == (a * 2**70 % q).tolist()


def test_parts_of_ciphertexts_in_place(mutable):
    rns = mgpu.Rns(mgpu.Plan(3, PRIMES, context=mutable.context))
    wanted = draw((4, 2, 3, 8), Q)
    b = draw((4, 2, 8), Q[:2], seed=1)
    ciphertexts, y = mutable.put(wanted), mutable.put(b)
    first, second = ciphertexts[:, 0, :2], ciphertexts[:, 1, :2]
    assert rns.multiply(second, y, out=first, accumulate=True) is first
    rns.sum_of_products([y, first], scalars=[2, 3], out=second, accumulate=True)
    wanted[:, 0, :2] += wanted[:, 1, :2] * b
    wanted[:, 1, :2] += 2 * b + 3 * wanted[:, 0, :2]
    assert mutable.get(ciphertexts) == (wanted % Q).tolist()


@pytest.mark.parametrize("ntt_form", [False, True])
def test_automorphism_rescale_and_raise(place, plan, ntt_form):
    def form(x, level):
        limbs = split(x, PRIMES[:level])
        return transform(limbs, PRIMES[:level], plan.roots[:level]) if ntt_form else limbs

    rns = mgpu.Rns(plan, ntt_form=ntt_form)
    x = draw((2, 8), math.prod(PRIMES[:3]))
    a = place.put(form(x, 3))
    for element in (1, 5, 15, -1, -3):
        wanted = form(substitute(x, element % 16), 3)
        assert place.get(rns.automorphism(a, element)) == wanted.tolist()
    assert place.get(rns.rescale(a)) == form((x + PRIMES[2] // 2) // PRIMES[2], 2).tolist()
    raised = rns.mod_raise(place.put(form(x, 1)), 3)
    assert place.get(raised) == form(centre(x, PRIMES[0]), 3).tolist()


def test_base_conversion(place):
    converter = mgpu.BaseConverter(PRIMES[:3], [101, 65537], context=place.context)
    a = draw((2, 3, 5), Q)
    wanted = split(fast_lift(a, PRIMES[:3]), [101, 65537])
    assert place.get(converter.convert(place.put(a))) == wanted.tolist()


def test_wrong_arguments(cpu):
    rns = mgpu.Rns(mgpu.Plan(3, PRIMES, ring="negacyclic", context=cpu))
    a = np.zeros((2, 3, 8), np.uint64)
    for message, call in [
        (
            r"a has shape \(2, 0, 8\), but must have \(..., 1 to 4, 8\)",
            lambda: rns.negate(a[:, :0]),
        ),
        (r"b has shape \(2, 2, 8\), but must have \(2, 3, 8\)", lambda: rns.add(a, a[:, :2])),
        (r"b has shape \(2, 8\), but must have \(3, 8\)", lambda: rns.add(a, a[0, :2])),
        (r"b\[1\] has shape", lambda: rns.sum_of_products([a, a], [a, a[0]])),
        (r"a\[1\] has shape", lambda: rns.sum_of_products([a, a[0]], scalars=[1, 2])),
        ("as many", lambda: rns.sum_of_products([a, a], [a])),
        ("either b or scalars", lambda: rns.sum_of_products([a])),
        ("no out", lambda: rns.multiply(a, a, accumulate=True)),
        ("2 values", lambda: rns.add_scalar(a, [1, 2])),
        ("at least 2", lambda: rns.rescale(a[:, :1])),
        (r"must have \(..., 1, 8\)", lambda: rns.mod_raise(a)),
        ("limb_count is 0", lambda: rns.mod_raise(a[:, :1], 0)),
        ("in place", lambda: rns.automorphism(a, 3, out=a)),
        ("need a prime", lambda: mgpu.BaseConverter([], [17], context=cpu)),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
