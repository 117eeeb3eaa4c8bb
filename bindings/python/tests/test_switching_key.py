import math

import mgpu
import numpy as np
import pytest
from oracle import column, draw, fast_lift, ring_product, split, substitute, transform

PRIMES = mgpu.find_primes(6, 40, 3)
SPECIAL = PRIMES[4:]


@pytest.mark.parametrize("galois_element", [0, 5])
def test_switch_and_its_steps(place, galois_element):
    """OpenFHE's convention, whose lifts are all fast sums, at level 3 of 4 in digits of 2."""
    plan = mgpu.Plan(3, PRIMES, ring="negacyclic", context=place.context)
    level, extended = PRIMES[:3], PRIMES[:3] + SPECIAL

    def ntt(x, primes):
        return transform(split(x, primes), primes, [plan.roots[PRIMES.index(q)] for q in primes])

    def down(x):
        return (x - fast_lift(split(x, SPECIAL), SPECIAL)) // math.prod(SPECIAL)

    def rotated(x):
        return substitute(x, galois_element or 1)

    rows = draw((2, 2, 8), math.prod(PRIMES))
    key = mgpu.SwitchingKey(
        plan,
        ntt(rows, PRIMES).astype(np.uint64),
        special_count=2,
        galois_element=galois_element,
        convention="openfhe",
    )
    a, b, c = draw((3, 8), 2**300, 1), draw((3, 2, 8), 2**300, 2), draw((3, 8), 2**300, 3)
    digits = np.stack([fast_lift(split(a, part), part) for part in (level[:2], level[2:])], axis=1)
    sums = ring_product(digits[:, :, None], rows).sum(axis=1)

    result = key.switch(place.put(ntt(a, level)), place.put(ntt(b, level)), ntt_form=True)
    assert place.get(result) == ntt(rotated(down(sums) + b), level).tolist()
    result = key.switch(place.put(split(a, level)))
    assert place.get(result) == split(rotated(down(sums)), level).tolist()

    raised = key.mod_up(place.put(split(a, level)))
    assert place.get(raised) == ntt(digits, extended).tolist()
    result = key.mod_down(place.put(ntt(sums, extended)), ntt_form=True)
    assert place.get(result) == ntt(down(sums), level).tolist()
    sums[:, 0] += c
    result = key.inner_product(raised, place.put(ntt(c, extended)))
    assert place.get(result) == ntt(rotated(sums), extended).tolist()


def test_accumulation_and_wrong_shapes(cpu):
    plan = mgpu.Plan(3, PRIMES[:3], ring="negacyclic", context=cpu)
    q = column(PRIMES[:3])
    words, digits, out = draw((2, 2, 3, 8), q), draw((2, 3, 8), q, 1), draw((2, 3, 8), q, 2)
    key = mgpu.SwitchingKey(plan, words.tolist())
    result = key.inner_product(digits.tolist(), out=out.astype(np.int64), accumulate=True)
    assert result.tolist() == ((out + (digits[:, None] * words).sum(axis=0)) % q).tolist()

    for message, call in [
        (r"must have \(..., 1 to 2, 8\)", lambda: key.switch(result)),
        (r"must have \(2, 2, 2, 8\)", lambda: key.switch(result[:, :2], result[:, :2])),
        (r"must have \(..., 2 to 3, 8\)", lambda: key.mod_down(result[:, :1])),
        (r"must have \(..., 2, 3, 8\)", lambda: key.inner_product(result[:1])),
        ("word_count is 48", lambda: mgpu.SwitchingKey(plan, result)),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
