use std::env;
use std::fmt::Debug;

use mgpu::{find_primes, Config, Context, ErrorKind, Plan, Result, Ring, Stream};

pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;

/// Three logical devices: those of `MGPU_DEVICES` in turn, or else all of the first GPU, or else of
/// the CPU.
pub fn device_list() -> String {
    let named =
        env::var("MGPU_DEVICES").ok().filter(|list| !["", "auto", "all"].contains(&&**list));
    let list = named.unwrap_or_else(|| match Context::new("0") {
        Ok(_) => "0".into(),
        Err(error) if env::var("MGPU_REQUIRE_GPU").as_deref() == Ok("1") => panic!("{error}"),
        Err(_) => "cpu".into(),
    });
    Vec::from_iter(list.split_terminator(',').cycle().take(3)).join(",")
}

pub fn open() -> Result<(Context, Vec<Stream>)> {
    let context = Context::new(&device_list())?;
    let streams = context.new_streams()?;
    Ok((context, streams))
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[track_caller]
pub fn invalid<T: Debug>(result: Result<T>, words: &str) {
    refused(result, ErrorKind::InvalidArgument, words);
}

pub fn negacyclic_plan(context: &Context, log_n: u32, primes: u32) -> Result<Plan<u64>> {
    let moduli = &find_primes(primes, 55, log_n)?;
    Plan::new(context, &Config { log_n, ring: Ring::Negacyclic, moduli, ..Config::default() })
}

/// A limb of `n` residues for each of the primes.
pub fn random_limbs(mut seed: u64, n: usize, primes: &[u64]) -> Vec<u64> {
    let next = |i| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        seed.rotate_left(29) % primes[i / n]
    };
    (0..n * primes.len()).map(next).collect()
}

pub fn mul_add(a: u64, b: u64, c: u64, q: u64) -> u64 {
    ((u128::from(a) * u128::from(b) + u128::from(c)) % u128::from(q)) as u64
}

/// The polynomial's values at `count` points: `first`, `first * step`, and so on.
pub fn evaluate(coefficients: &[u64], count: usize, first: u64, step: u64, q: u64) -> Vec<u64> {
    let points = std::iter::successors(Some(first), |&x| Some(mul_add(x, step, 0, q)));
    points
        .take(count)
        .map(|x| coefficients.iter().rfold(0, |sum, &c| mul_add(sum, x, c, q)))
        .collect()
}

/// The transforms of a batch by their definition, in natural order.
pub fn negacyclic(plan: &Plan<u64>, data: &[u64]) -> Vec<u64> {
    let limbs = data.chunks(plan.n()).zip(plan.moduli().iter().zip(plan.roots()).cycle());
    limbs
        .flat_map(|(limb, (&q, &w))| evaluate(limb, limb.len(), w, mul_add(w, w, 0, q), q))
        .collect()
}

/// The transforms of limbs under those of the plan's primes, in bit-reversed order.
pub fn ntt_form(plan: &Plan<u64>, data: &[u64], primes: &[usize]) -> Vec<u64> {
    let transform = |(limb, &prime): (&[u64], &usize)| {
        let (q, w) = (plan.moduli()[prime], plan.roots()[prime]);
        bit_reversed(&evaluate(limb, limb.len(), w, mul_add(w, w, 0, q), q))
    };
    data.chunks(plan.n()).zip(primes.iter().cycle()).flat_map(transform).collect()
}

pub fn bit_reversed<T: Copy>(values: &[T]) -> Vec<T> {
    let shift = usize::BITS - values.len().ilog2();
    (0..values.len()).map(|i| values[i.reverse_bits() >> shift]).collect()
}

pub fn transposed<T: Copy>(matrix: &[T], columns: usize) -> Vec<T> {
    (0..columns).flat_map(|column| matrix[column..].iter().step_by(columns)).copied().collect()
}

/// The product modulo `X^N + 1` and `q`, by the schoolbook method.
pub fn product(a: &[u64], b: &[u64], q: u64) -> Vec<u64> {
    let n = a.len();
    let factor = |i: usize, k: usize| if i <= k { b[k - i] } else { q - b[n + k - i] };
    (0..n).map(|k| (0..n).fold(0, |sum, i| mul_add(a[i], factor(i, k), sum, q))).collect()
}
