"""Layouts, and the refusal of wrong arrays and arguments."""

import array

import mgpu
import numpy as np
import pytest
from oracle import BN254, column, draw, evaluate, integers, points, ring_product, transform

PRIMES = mgpu.find_primes(2, 50, 3)

# Each makes a view of (2, 3, 2, 8) from an array of its shape.
VIEWS = {
    "every_other": ((2, 3, 2, 16), lambda a: a[..., ::2]),
    "unaligned_rows": ((2, 3, 2, 9), lambda a: a[..., 1:]),
    "fewer_limbs": ((2, 3, 4, 8), lambda a: a[:, :, :2]),
    "uneven_batch": ((2, 4, 2, 8), lambda a: a[:, :3]),
    "transposed": ((2, 3, 8, 2), lambda a: a.swapaxes(2, 3)),
}


@pytest.mark.parametrize("name", VIEWS)
def test_views_as_inputs_and_outputs(mutable, name):
    shape, view = VIEWS[name]
    plan = mgpu.Plan(3, PRIMES, ring="negacyclic", context=mutable.context)
    whole, b = draw(shape, 2**49), draw((2, 3, 2, 8), 2**49, 1)
    a, y = view(whole), mutable.put(b)
    for call, wanted in [
        (plan.forward, transform(a, PRIMES, plan.roots)),
        (lambda x, **out: plan.multiply(x, y, **out), ring_product(a, b)),
        (lambda x, **out: mgpu.Rns(plan).sum_of_products([x], [y], **out), a * b),
    ]:
        changed = whole.copy()
        view(changed)[...] = wanted % column(PRIMES)
        given = mutable.put(whole)
        assert mutable.get(call(view(given))) == view(changed).tolist()
        call(view(given), out=view(given))
        assert mutable.get(given) == changed.tolist()


def test_empty_batches(place):
    plan = mgpu.Plan(3, PRIMES, context=place.context)
    empty = place.put(np.zeros((0, 2, 8), int))
    assert tuple(plan.forward(empty).shape) == (0, 2, 8)
    assert tuple(mgpu.Rns(plan).rescale(empty).shape) == (0, 1, 8)


class Foreign:
    """An array of a framework that mgpu does not know."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_unusual_host_arrays():
    plan = mgpu.Plan(3, 97)
    a = np.arange(8)
    unaligned = np.frombuffer(b"\0" + a.tobytes(), np.int64, offset=1)
    for given, values in [
        (a[::-1], a[::-1]),
        (np.broadcast_to(a, (3, 8)), [a] * 3),
        (np.broadcast_to(5, 8), [5] * 8),
        (unaligned, a),
        (array.array("q", a), a),
        (Foreign(a), a),
    ]:
        wanted = evaluate(integers(values), points(8, 97, *plan.roots), 97)
        assert plan.forward(given).tolist() == wanted.tolist()


def test_words_that_lie_apart():
    field = mgpu.Field(BN254)
    a = draw((5,), BN254)
    words = mgpu.to_words(a)
    for given in (np.asfortranarray(words), np.pad(words, ((0, 0), (0, 1)))[:, :4]):
        field.add(given, 1, out=given)
        assert mgpu.from_words(given) == (a + 1).tolist()


def test_wrong_dtypes(place):
    plan = mgpu.Plan(3, 97, context=place.context)
    for dtype in ("float64", "int32"):
        with pytest.raises(TypeError, match=f"a has dtype .*{dtype}, but .* uint64 or int64"):
            plan.forward(place.put(range(8), dtype))


@pytest.mark.parametrize(
    "given",
    ["12345678", 5, {}, np.zeros(8, object), np.zeros(8, ">u8"), [0.5] * 8, [[1] * 8, [1]]],
)
def test_what_is_no_array_of_words(given):
    with pytest.raises(TypeError, match="^a (is of type|has)"):
        mgpu.Plan(3, 97).forward(given)


def test_negative_values_are_refused_before_anything_is_written():
    for plan, a in [
        (mgpu.Plan(3, 97), np.ones((3, 8), np.int64)),
        (mgpu.Plan(3, field="babybear"), np.ones((8, 6), np.int32).T[::2]),
        (mgpu.Plan(3, field="bn254"), np.ones((3, 8, 4), np.int64)),
    ]:
        a.flat[-1] = -1
        before = a.copy()
        for given in (a, a[::-1]):
            with pytest.raises(ValueError, match="a has a negative value"):
                plan.forward(given, out=given)
        assert (a == before).all()
    with pytest.raises(ValueError, match="a has -1, which is negative"):
        mgpu.Plan(1, 97).forward([1, -1])
    with pytest.raises(ValueError, match="out has a negative value"):
        mgpu.Rns(mgpu.Plan(1, 97)).multiply([1, 2], [3, 4], out=-np.arange(2), accumulate=True)


def test_wrong_shapes_and_arguments(cpu):
    plan, limbed = mgpu.Plan(3, 97, context=cpu), mgpu.Plan(3, PRIMES, context=cpu)
    a = np.zeros((3, 8), np.uint64)
    for message, call in [
        (
            r"a has shape \(8, 3\), but must have 8 elements along axis -1",
            lambda: plan.forward(a.T),
        ),
        ("along axis 2", lambda: plan.forward(a, axis=2)),
        ("before all axes", lambda: plan.forward(np.zeros((2, 8, 2), int), axis=1)),
        ("1 to 2 limbs", lambda: limbed.forward(a)),
        ("1 to 2 limbs", lambda: limbed.forward(a[0])),
        (r"out has shape \(8,\), but must have \(3, 8\)", lambda: plan.forward(a, out=a[0])),
        ("b has shape", lambda: plan.multiply(a, a[:2])),
        ("out is read-only", lambda: plan.forward(a, out=np.broadcast_to(a, a.shape))),
        ("overlaps", lambda: plan.forward(a[1:], out=a[:2])),
        ("4 words", lambda: mgpu.Plan(3, field="bn254", context=cpu).forward(a)),
        ("must be contiguous", lambda: plan.forward(Foreign(a[::-1]))),
        ("log_blowup is 64", lambda: plan.forward(a, log_blowup=64)),
        ("limb_primes has 2", lambda: limbed.forward(a, limb_primes=[0, 1, 2])),
        ("shifts has 1 value", lambda: limbed.forward(a[:2], shifts=3)),
        ("'natural', 'bit_reversed'", lambda: plan.forward(a, evaluation_order="reversed")),
        ("either moduli or a field", lambda: mgpu.Plan(3)),
        ("moduli has -97", lambda: mgpu.Plan(3, -97)),
        (r"below 2\^64", lambda: mgpu.Plan(3, BN254, element_bytes=8)),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
