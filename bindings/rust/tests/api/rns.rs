use mgpu::rns::{self, Convention, Converter, Evaluator, Key, KeyFormat, Pointwise::*};
use mgpu::{Buffer, Config, Plan, Result, Ring};

use crate::support::*;

/// 20 + 100X and 7 + 6X, modulo 17 and 13.
const POLYNOMIALS: [u64; 8] = [3, 15, 7, 9, 7, 6, 7, 6];

#[test]
fn arithmetic_on_residues() -> Result<()> {
    let (context, streams) = open()?;
    let (stream, options) = (&streams[0], &rns::Options::default());
    let config =
        Config { log_n: 1, ring: Ring::Negacyclic, moduli: &[17, 13], ..Config::default() };
    let plan = Plan::new(&context, &config)?;
    let a = Buffer::from_slice(stream, &POLYNOMIALS)?;
    let mut b = Buffer::from_slice(stream, &[2, 3, 2, 3])?;
    let mut out = Buffer::zeroed(stream, 8)?;
    for (operation, expected) in [
        (Add(&b), [5, 1, 9, 12, 9, 9, 9, 9]),
        (Subtract(&b), [1, 12, 5, 6, 5, 3, 5, 3]),
        (Multiply(&a), [9, 4, 10, 3, 15, 2, 10, 10]),
        (MultiplyAccumulate(&a, &b), [9, 9, 8, 10, 4, 7, 8, 11]),
        (Scale(&[2, 0]), [6, 13, 0, 0, 14, 12, 0, 0]),
        (Negate, [14, 2, 6, 4, 10, 11, 6, 7]),
    ] {
        out.write(0, &POLYNOMIALS)?;
        rns::apply(&plan, stream, &mut out, operation, options)?;
        assert_eq!(out.to_vec()?, expected);
    }
    rns::automorphism(&plan, stream, &mut out, &a, 3, options)?;
    assert_eq!(out.to_vec()?, [3, 2, 7, 4, 7, 11, 7, 7]);
    rns::rescale(&plan, stream, &mut b, &a, options)?;
    assert_eq!(b.to_vec()?, [2, 8, 1, 0]);

    Converter::new(&context, &[1009], &[17, 13])?.convert(stream, &mut b, &a, 2)?;
    assert_eq!(b.to_vec()?.iter().map(|x| x % (17 * 13)).collect::<Vec<_>>(), [20, 100, 7, 6]);

    invalid(rns::rescale(&plan, stream, &mut out, &a, options), "must have 4");
    invalid(rns::apply(&plan, stream, &mut b, Add(&a), options), "8 elements");
    invalid(rns::apply(&plan, stream, &mut b, Scale(&[1]), options), "1 scalars");
    Ok(())
}

#[test]
fn strides_pick_polynomials() -> Result<()> {
    let (context, streams) = open()?;
    let config =
        Config { log_n: 1, ring: Ring::Negacyclic, moduli: &[17, 13], ..Config::default() };
    let (plan, packed) = (Plan::<u64>::new(&context, &config)?, Evaluator::new(&streams[0]));
    let pairs =
        Buffer::from_slice(&streams[0], &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 1, 2, 3])?;
    let strided = packed.out_stride(8).a_stride(8).b_stride(8);
    strided.add(&plan, &mut pairs.view(..)?, &pairs, &pairs.view(4..)?)?;
    assert_eq!(pairs.to_vec()?, [6, 8, 10, 12, 5, 6, 7, 8, 9, 11, 0, 2, 0, 1, 2, 3]);

    let mut out = Buffer::uninitialized(&streams[0], 4)?;
    let same = &out.view(..)?;
    packed.limbs(1).a_stride(8).multiply_scalar(&plan, &mut out, &pairs, &[2])?;
    assert_eq!(out.to_vec()?, [12, 16, 1, 5]);
    packed.add_scalar(&plan, &mut out, same, &[5, 6])?;
    assert_eq!(out.to_vec()?, [0, 16, 7, 5]);
    packed.ntt_form(true).add_scalar(&plan, &mut out, same, &[5, 6])?;
    assert_eq!(out.to_vec()?, [5, 4, 0, 11]);

    let first_limb = Buffer::from_slice(&streams[0], &[8, 9])?;
    packed.mod_raise(&plan, &mut out, &first_limb, Convention::Default)?;
    assert_eq!(out.to_vec()?, [8, 9, 8, 5]);
    packed.mod_raise(&plan, &mut out, &first_limb, Convention::Lattigo)?;
    assert_eq!(out.to_vec()?, [8, 9, 4, 5]);

    invalid(strided.negate(&plan, &mut pairs.view(..11)?, &pairs), "must have 12");
    invalid(strided.out_stride(usize::MAX).negate(&plan, &mut out, &pairs), "must have");
    Ok(())
}

#[test]
fn sums_take_polynomials_or_scalars() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, upload) =
        (negacyclic_plan(&context, 2, 2)?, |x: &[u64]| Buffer::from_slice(&streams[0], x));
    let random = |seed, n, count| random_limbs(seed, n, &plan.moduli().repeat(count));
    let (a, pairs, b, scalars) =
        (random(1, 4, 3), random(2, 4, 6), random(3, 4, 2), random(4, 1, 2));
    let expected = (0..24).map(|i| {
        let factor = |term: usize| b[term * 8 + i % 8] + scalars[term * 2 + i / 4 % 2];
        let q = plan.moduli()[i / 4 % 2];
        mul_add(a[i], factor(0), mul_add(pairs[i / 8 * 16 + i % 8], factor(1), 0, q), q)
    });

    let (terms, mut out) =
        (&[&upload(&a)?, &upload(&pairs)?], Buffer::uninitialized(&streams[0], 24)?);
    let sum = Evaluator::new(&streams[0]).term_strides(&[0, 16]);
    sum.sum_of_products(&plan, &mut out, terms, &[&upload(&b[..8])?, &upload(&b[8..])?])?;
    sum.accumulate(true).linear_combination(&plan, &mut out, terms, &scalars)?;
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));

    let uneven = [&upload(&b[..8])?, &upload(&b[..4])?];
    invalid(sum.sum_of_products(&plan, &mut out, terms, &uneven), "4 elements");
    invalid(
        sum.term_strides(&[0, 24]).linear_combination(&plan, &mut out, terms, &scalars),
        "have 56",
    );
    invalid(sum.linear_combination(&plan, &mut out, &terms[..1], &scalars[..2]), "2 strides");
    invalid(sum.sum_of_products(&plan, &mut out, &[], &[]), "no term");
    Ok(())
}

fn inverse(x: u64, q: u64) -> u64 {
    (0..64)
        .rfold(1, |y, bit| mul_add(mul_add(y, y, 0, q), [1, x][(q - 2) as usize >> bit & 1], 0, q))
}

/// Level 2 of a key for 3 primes and a special one, with each step by its definition.
#[test]
fn keys_switch_in_one_step_or_three() -> Result<()> {
    const N: usize = 8;
    const EXTENDED: [usize; 3] = [0, 1, 3];
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 3, 4)?, &streams[0]);
    let q = plan.moduli();
    let (words, a) = (random_limbs(1, N, &q.repeat(6)), random_limbs(2, N, &q[..2]));
    let b = random_limbs(3, N, &q[..2].repeat(2));

    let digits =
        Vec::from_iter((0..6 * N).map(|i| a[i / (3 * N) * N + i % N] % q[EXTENDED[i / N % 3]]));
    let sums = Vec::from_iter((0..6).flat_map(|limb| {
        let (half, prime) = (limb / 3, EXTENDED[limb % 3]);
        let [first, second] = [0, 1].map(|j| {
            let key = &words[((j * 2 + half) * 4 + prime) * N..][..N];
            product(&digits[(j * 3 + limb % 3) * N..][..N], key, q[prime])
        });
        (0..N).map(move |i| (first[i] + second[i]) % q[prime])
    }));
    let rounded = Vec::from_iter((0..4 * N).map(|i| {
        let (p, q, half) = (q[3], q[i / N % 2], &sums[i / (2 * N) * 3 * N..]);
        let shifted = (half[2 * N + i % N] + p / 2) % p;
        mul_add(half[i % (2 * N)] + p / 2 + q - shifted % q, inverse(p, q), 0, q)
    }));

    let words = ntt_form(&plan, &words, &[0, 1, 2, 3]);
    let (key, level) =
        (Key::new(&plan, &words, 0, KeyFormat::default())?, Evaluator::new(stream).limbs(2));
    let (input, mut pair) = (Buffer::from_slice(stream, &a)?, Buffer::from_slice(stream, &b)?);
    level.switch_key(&key, &mut pair.view(..)?, &input, Some(&pair))?;
    assert_eq!(
        pair.to_vec()?,
        Vec::from_iter((0..4 * N).map(|i| (rounded[i] + b[i]) % q[i / N % 2]))
    );
    let (mut raised, mut inner) =
        (Buffer::uninitialized(stream, 6 * N)?, Buffer::uninitialized(stream, 6 * N)?);
    level.mod_up(&key, &mut raised, &input)?;
    assert_eq!(raised.to_vec()?, ntt_form(&plan, &digits, &EXTENDED));
    level.inner_product(&key, &mut inner, &raised, None)?;
    assert_eq!(inner.to_vec()?, ntt_form(&plan, &sums, &EXTENDED));
    level.ntt_form(true).mod_down(&key, &mut pair, &inner)?;
    assert_eq!(pair.to_vec()?, ntt_form(&plan, &rounded, &[0, 1]));

    invalid(level.limbs(0).switch_key(&key, &mut pair, &input, None), "must have 24");
    invalid(level.inner_product(&key, &mut inner, &raised, Some(&input)), "16 elements");
    let cut = Key::new(
        &plan,
        &ntt_form(&plan, &[0; 6 * N], &EXTENDED),
        0,
        KeyFormat::default().limbs(2).digit_size(2),
    )?;
    invalid(level.mod_up(&cut, &mut raised, &input), "must have 24");
    invalid(level.limbs(3).switch_key(&cut, &mut pair, &input, None), "up to 2");
    Ok(())
}
