//! CKKS on polynomials with small integer coefficients, which stand modulo `T` for the answers to be
//! worked out.

use mgpu::fhe::{Batch, Data, Fhe, Key, KeyKind, MatrixFormat, Options, Scheme};
use mgpu::rns::{Convention, KeyFormat};
use mgpu::{Buffer, Graph, HostBuffer, Plan, Result, Stream};

use crate::support::*;

const N: usize = 64;
const T: u64 = 257;
const ITEMS: usize = 4;
const SCALE: f64 = (1u64 << 45) as f64;

type Resident = Batch<Vec<Buffer<u64>>>;

struct Circuit {
    streams: Vec<Stream>,
    plan: Plan<u64>,
    fhe: Fhe,
    secret: Key,
}

fn new_secret(fhe: &Fhe) -> Result<Key> {
    fhe.load_key(KeyKind::Secret, &fhe.generate_key(KeyKind::Secret, None)?)
}

impl Circuit {
    fn new() -> Result<Self> {
        let (context, streams) = open()?;
        let plan = negacyclic_plan(&context, 6, 4)?;
        let options = Options { insecure: true, seed: Some([2; 32]), ..Options::default() };
        let fhe = Fhe::new(&plan, Scheme::Ckks, &options)?;
        Ok(Self { secret: new_secret(&fhe)?, streams, plan, fhe })
    }

    fn key(&self, kind: KeyKind, format: KeyFormat) -> Result<Key> {
        let words = self.fhe.generate_switching_key(kind, format, &self.secret, None)?;
        self.fhe.import_key(kind, &words, format)
    }

    fn allocate(&self, polynomials: u32, limbs: u32) -> Result<Resident> {
        self.fhe.allocate(&self.streams, ITEMS, polynomials, limbs)
    }

    fn encode(&self, messages: &[u64], primes: &[usize]) -> Vec<u64> {
        let limbs = messages.chunks(N).flat_map(|message| message.repeat(primes.len()));
        ntt_form(&self.plan, &Vec::from_iter(limbs.map(|x| x * SCALE as u64)), primes)
    }

    fn encrypt(&self, messages: &[u64]) -> Result<Resident> {
        let words = self.fhe.generate_key(KeyKind::Public, Some(&self.secret))?;
        let (public, mut out) = (self.fhe.load_key(KeyKind::Public, &words)?, self.allocate(2, 3)?);
        let data = &self.encode(messages, &[0, 1, 2])[..];
        self.fhe.encrypt(
            &self.streams,
            &public,
            &mut out,
            &Batch { polynomials: 1, limbs: 3, data },
        )?;
        Ok(out)
    }

    fn decrypt(&self, input: &Batch<impl Data>, scale: f64) -> Result<Vec<u64>> {
        let mut pinned = HostBuffer::zeroed(self.plan.context(), ITEMS * N)?;
        let (mut out, q) =
            (Batch { polynomials: 1, limbs: 1, data: pinned.wait()? }, self.plan.moduli()[0]);
        self.fhe.decrypt(&self.streams, &self.secret, &mut out, &input.at_level(1))?;
        self.plan.inverse_host(out.data, &mgpu::Options { primes: &[0], ..Default::default() })?;
        let centred = out.data.iter().map(|x| ((x + q / 2) % q) as i64 - (q / 2) as i64);
        Ok(centred.map(|x| (x as f64 / scale).round().rem_euclid(T as f64) as u64).collect())
    }

    /// The scale of a product that has gone from two limbs to one.
    fn rescaled(&self) -> f64 {
        SCALE * SCALE / self.plan.moduli()[1] as f64
    }
}

fn ternary(seed: u64, count: usize) -> Vec<u64> {
    random_limbs(seed, count * N, &[3])
}

/// Item by item; `b` may be one item.
fn products(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.chunks(N).zip(b.chunks(N).cycle()).flat_map(|(a, b)| product(a, b, T)).collect()
}

fn sums(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| (a + b) % T).collect()
}

/// With `X^k` for `X`.
fn substituted(a: &[u64], k: usize) -> Vec<u64> {
    let mut c = vec![0; a.len()];
    for (i, &x) in a.iter().enumerate() {
        c[i - i % N + i * k % N] = [x, (T - x) % T][i % N * k / N % 2];
    }
    c
}

#[test]
fn a_circuit_stays_on_the_devices() -> Result<()> {
    let (c, x, y) = (Circuit::new()?, ternary(1, ITEMS), ternary(2, ITEMS));
    let (a, b) = (c.encrypt(&x)?, c.fhe.upload(&c.streams, &c.encrypt(&y)?.download()?)?);
    let relinearization = c.key(KeyKind::Relinearization, KeyFormat::default())?;
    let rotation = c.key(KeyKind::Galois(5), KeyFormat::default())?;
    let (mut square, mut sum) = (c.allocate(3, 2)?, c.allocate(2, 1)?);
    let graph = Graph::capture(&c.plan.context().devices(), |streams| {
        let (a, b) = (&a.at_level(2), &b.at_level(2));
        c.fhe.multiply(streams, None, &mut square, a, a)?;
        c.fhe.multiply_add(streams, Some(&relinearization), &mut sum, a, b, &square)?;
        c.fhe.rotate(streams, &rotation, &mut sum.at_level(1), &sum)
    })?;
    graph.launch(&c.streams)?;
    assert_eq!(c.decrypt(&sum, c.rescaled())?, substituted(&products(&x, &sums(&x, &y)), 5));

    let host = sum.download()?;
    invalid(c.fhe.rotate(&c.streams, &rotation, &mut host.at_level(1), &sum), "immutably");
    invalid(
        c.fhe.rotate(&c.streams, &rotation, &mut a.at_level(2), &sum.at_level(2)),
        "stored_limb_count",
    );
    invalid(c.fhe.rotate(&c.streams, &rotation, &mut a.at_level(0), &b.at_level(0)), "0 limbs");
    sum.data[2] = sum.data[2].view(..N)?;
    invalid(c.fhe.rotate(&c.streams, &rotation, &mut sum, &host), "64 elements");
    Ok(())
}

#[test]
fn rotations_are_hoisted_and_matrices_applied() -> Result<()> {
    let (c, x) = (Circuit::new()?, ternary(1, ITEMS));
    let format = KeyFormat::default().convention(Convention::Lattigo).montgomery(true).limbs(2);
    let keys = [&c.key(KeyKind::Galois(5), format)?, &c.key(KeyKind::Galois(25), format)?];
    let (top, mut outs) = (c.encrypt(&x)?, [c.allocate(2, 2)?, c.allocate(2, 2)?]);
    let input = &top.at_level(2);
    c.fhe.rotate_many(&c.streams, &keys, &mut outs, input)?;
    assert_eq!(c.decrypt(&outs[0], SCALE)?, substituted(&x, 5));
    assert_eq!(c.decrypt(&outs[1], SCALE)?, substituted(&x, 25));
    invalid(c.fhe.rotate_many(&c.streams, &keys[..1], &mut outs, input), "1 keys");

    // Diagonal 3 is the baby step 1, and then the giant step 2.
    let (diagonals, mut out) = (ternary(2, 2), c.allocate(2, 1)?);
    let format = MatrixFormat::default().baby_modulus(2).limbs(2);
    let matrix = c.fhe.load_matrix(&[0, 3], &c.encode(&diagonals, &[0, 1, 3]), format)?;
    c.fhe.linear_transform(&c.streams, &matrix, &keys, &mut out, input)?;
    let giant = substituted(&products(&substituted(&x, 5), &diagonals[N..]), 25);
    assert_eq!(c.decrypt(&out, c.rescaled())?, sums(&products(&x, &diagonals[..N]), &giant));
    invalid(
        c.fhe.linear_transform(&c.streams, &matrix, &keys[..1], &mut out, input),
        "giant step 2",
    );
    Ok(())
}

#[test]
fn a_secret_is_switched() -> Result<()> {
    let (mut c, x) = (Circuit::new()?, ternary(1, ITEMS));
    let (data, kind) = (c.encrypt(&x)?, KeyKind::NewSecret);
    let old = std::mem::replace(&mut c.secret, new_secret(&c.fhe)?);
    let words = c.fhe.generate_switching_key(kind, KeyFormat::default(), &c.secret, Some(&old))?;
    c.fhe.switch_secret(
        &c.streams,
        &c.fhe.load_key(kind, &words)?,
        &mut data.at_level(3),
        &data,
    )?;
    assert_eq!(c.decrypt(&data, SCALE)?, x);
    Ok(())
}
