import mgpu
import numpy as np
import pytest
from oracle import (
    BABYBEAR,
    BN254,
    GOLDILOCKS,
    bit_reversal,
    column,
    draw,
    evaluate,
    points,
    ring_product,
    transform,
)

PRIMES = mgpu.find_primes(3, 50, 4)


def test_known_answer_on_the_default_context():
    plan = mgpu.Plan(2, 17)
    assert plan.forward(np.array([1, 2, 3, 4]), evaluation_order="natural").tolist() == [
        10,
        6,
        15,
        7,
    ]
    assert (plan.log_n, plan.element_bytes, plan.moduli, plan.roots) == (2, 8, [17], [13])


def test_find_primes():
    assert mgpu.find_primes(2, 7, 3) == [113, 97]
    with pytest.raises(ValueError, match="only 2 primes"):
        mgpu.find_primes(3, 7, 3)


@pytest.mark.parametrize(
    ("field", "q", "generator", "dtype"),
    [
        ("babybear", BABYBEAR, 31, np.int32),
        ("babybear", BABYBEAR, 31, np.uint32),
        ("goldilocks", GOLDILOCKS, 7, np.uint64),
    ],
)
def test_forward_and_inverse(place, field, q, generator, dtype):
    plan = mgpu.Plan(4, field=field, context=place.context)
    a = draw((2, 3, 16), q)
    values = evaluate(a, points(16, q, pow(generator, (q - 1) // 16, q)), q)
    given = place.put(a, dtype)
    result = plan.forward(given)
    assert (type(result), result.dtype) == (type(given), given.dtype)
    assert isinstance(given, np.ndarray) or result.device == given.device
    assert place.get(result) == values.tolist()
    assert place.get(given) == a.tolist()
    assert place.get(plan.inverse(place.put(values, dtype))) == a.tolist()
    assert place.get(plan.inverse(result, unscaled=True)) == (16 * a % q).tolist()


def test_a_result_that_needs_the_sign_bit_is_unsigned(place):
    plan = mgpu.Plan(4, field="goldilocks", context=place.context)
    a = draw((2, 3, 16), 2**63)
    values = evaluate(a, points(16, GOLDILOCKS, *plan.roots), GOLDILOCKS)
    assert values.max() >= 2**63
    assert place.get(plan.forward(place.put(a))) == values.tolist()


def test_orders_cosets_and_blowup(place):
    q = PRIMES[0]
    plan = mgpu.Plan(4, q, shifts=5, context=place.context)
    a = draw((3, 16), q)
    xs = points(16, q, *plan.roots, shift=5, natural=True)
    result = plan.forward(
        place.put(a[:, bit_reversal(16)]),
        coefficient_order="bit_reversed",
        evaluation_order="natural",
    )
    assert place.get(result) == evaluate(a, xs, q).tolist()
    result = plan.forward(place.put(a[:, :4]), log_blowup=2, shifts=9)
    assert place.get(result) == evaluate(a[:, :4], points(16, q, *plan.roots, 9), q).tolist()


def test_limbs(place):
    plan = mgpu.Plan(4, PRIMES, ring="negacyclic", context=place.context)
    for chosen, options in [([0, 1, 2], {}), ([0, 1], {}), ([2, 0], {"limb_primes": [2, 0]})]:
        primes = [PRIMES[i] for i in chosen]
        a = draw((2, len(chosen), 16), column(primes))
        values = transform(a, primes, [plan.roots[i] for i in chosen])
        assert place.get(plan.forward(place.put(a), **options)) == values.tolist()
        moved = plan.forward(place.put(np.moveaxis(a, 2, 0)), axis=0, **options)
        assert place.get(moved) == np.moveaxis(values, 2, 0).tolist()


def test_extension_of_a_matrix(place):
    q = BABYBEAR
    trace = mgpu.Plan(3, field="babybear", preset="plonky3", context=place.context)
    plan = mgpu.Plan(5, field="babybear", preset="plonky3", coset=True, context=place.context)
    columns = draw((5, 8), q)
    given = evaluate(columns, points(8, q, *trace.roots, natural=True), q)
    wanted = evaluate(columns, points(32, q, *plan.roots, shift=31), q)
    matrix = place.put(given.T.copy(), np.int32)
    assert place.get(plan.extend(matrix, trace, axis=0)) == wanted.T.tolist()
    given = place.put(given[:, bit_reversal(8)], np.int32)
    result = plan.extend(given, trace, in_order="bit_reversed", out_order="natural")
    assert place.get(result) == wanted[:, bit_reversal(32)].tolist()


@pytest.mark.parametrize(("ring", "wrap"), [("cyclic", 1), ("negacyclic", -1)])
def test_products(place, ring, wrap):
    plan = mgpu.Plan(4, PRIMES, ring=ring, context=place.context)
    q = column(PRIMES)
    a, b = draw((2, 2, 3, 16), q)
    product = ring_product(a, b, wrap) % q
    assert place.get(plan.multiply(place.put(a), place.put(b))) == product.tolist()
    result = plan.multiply(place.put((a << 64) % q), place.put((b << 64) % q), montgomery=True)
    assert place.get(result) == ((product << 64) % q).tolist()


@pytest.mark.parametrize("dtype", [np.uint64, np.int64])
def test_wide_elements(place, dtype):
    plan = mgpu.Plan(3, BN254, generators=5, context=place.context)
    assert (plan.element_bytes, plan.moduli) == (32, [BN254])
    a = draw((2, 8), BN254)
    result = plan.forward(place.from_numpy(mgpu.to_words(a).view(dtype)))
    values = evaluate(a, points(8, BN254, pow(5, (BN254 - 1) // 8, BN254)), BN254)
    assert mgpu.from_words(place.to_numpy(result)) == values.tolist()


@pytest.mark.parametrize("field", ["koalabear", "goldilocks", "bls12_381", "stark252"])
def test_lists(field):
    plan = mgpu.Plan(3, field=field)
    (q,) = plan.moduli
    a = draw((2, 8), q)
    xs = points(8, q, *plan.roots)
    assert plan.forward(a.tolist()) == evaluate(a, xs, q).tolist()
    assert plan.forward(range(8)) == evaluate(np.arange(8).astype(object), xs, q).tolist()


def test_words():
    assert mgpu.to_words([1 + (2 << 64) + (3 << 192)]).tolist() == [[1, 2, 0, 3]]
    assert mgpu.from_words(np.array([-1, 1, 0, 0])) == 2**65 - 1
    with pytest.raises(ValueError, match="too large"):
        mgpu.to_words(2**256)
    with pytest.raises(ValueError, match="shape"):
        mgpu.from_words(np.arange(3))
    with pytest.raises(TypeError, match="float64"):
        mgpu.from_words(np.zeros(4))
