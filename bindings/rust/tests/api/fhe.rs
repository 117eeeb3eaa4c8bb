use mgpu::fhe::{Batch, Fhe, Key, KeyKind, Options, Scheme};
use mgpu::{collective, Result};

use crate::support::*;

const N: usize = 64;
const T: u64 = 257;
const TOY: Options =
    Options { special_count: 0, digit_size: 0, insecure: true, seed: Some([1; 32]) };

/// The secret, public, relinearization and conjugation keys.
fn generate(fhe: &Fhe) -> Result<[Key; 4]> {
    let make = |kind, secret| fhe.load_key(kind, &fhe.generate_key(kind, secret)?);
    let secret = fhe.load_key(KeyKind::Secret, &fhe.generate_key(KeyKind::Secret, None)?)?;
    let public = make(KeyKind::Public, Some(&secret))?;
    let relinearization = make(KeyKind::Relinearization, Some(&secret))?;
    let conjugation = make(KeyKind::Galois(2 * N as u64 - 1), Some(&secret))?;
    Ok([secret, public, relinearization, conjugation])
}

fn zeros(count: usize, polynomials: u32, limbs: u32) -> Batch<Vec<u64>> {
    Batch { polynomials, limbs, data: vec![0; count * (polynomials * limbs) as usize * N] }
}

#[test]
fn bfv_batches_move_between_the_host_and_the_devices() -> Result<()> {
    let (context, streams) = open()?;
    let fhe = Fhe::new(&negacyclic_plan(&context, 6, 3)?, Scheme::Bfv { plain_modulus: T }, &TOY)?;
    let [secret, public, relinearization, conjugation] = generate(&fhe)?;
    let [x, y] = [1, 2].map(|seed| Batch {
        polynomials: 1,
        limbs: 1,
        data: random_limbs(seed, 7 * N, &[T]),
    });
    let on_devices = |polynomials| {
        let lengths = [4, 0, 3].map(|count| count * polynomials as usize * 2 * N);
        collective::zeroed(&streams, &lengths).map(|data| Batch { polynomials, limbs: 2, data })
    };
    let (mut a, mut b, mut plain) = (on_devices(2)?, zeros(7, 2, 2), zeros(7, 1, 1));
    fhe.encrypt(&streams, &public, &mut a, &x)?;
    fhe.encrypt(&streams, &public, &mut b, &y)?;

    let (mut wide, mut products) = (on_devices(3)?, on_devices(2)?);
    fhe.multiply(&streams, None, &mut wide, &a, &b)?;
    fhe.relinearize(&streams, &relinearization, &mut products, &wide)?;
    drop(wide);
    fhe.decrypt(&streams, &secret, &mut plain, &products)?;
    let pairs = x.data.chunks(N).zip(y.data.chunks(N));
    assert_eq!(plain.data, pairs.flat_map(|(x, y)| product(x, y, T)).collect::<Vec<_>>());

    fhe.rotate(&streams, &conjugation, &mut b, &a)?;
    fhe.decrypt(&streams, &secret, &mut plain, &b)?;
    assert!((1..N).all(|i| (plain.data[N - i] + x.data[i]) % T == 0));

    invalid(fhe.encrypt(&streams, &secret, &mut b, &x), "public");
    invalid(fhe.encrypt(&streams, &public, &mut zeros(6, 2, 2), &x), "6");
    invalid(fhe.encrypt(&streams, &public, &mut zeros(7, 0, 0), &x), "0 limbs");
    invalid(fhe.encrypt(&streams[..2], &public, &mut b, &x), "2 streams");
    Ok(())
}

#[test]
fn ckks_products_are_rescaled() -> Result<()> {
    let (context, streams) = open()?;
    let plan = negacyclic_plan(&context, 6, 3)?;
    invalid(Fhe::new(&plan, Scheme::Ckks, &Options::default()), "secur");
    let fhe = Fhe::new(&plan, Scheme::Ckks, &TOY)?;
    let [secret, public, relinearization, _] = generate(&fhe)?;

    // The constant 3 at a scale of 2^45 has that value at every point.
    let three = Batch { polynomials: 1, limbs: 2, data: vec![3 << 45; 2 * N] };
    let (mut encrypted, mut square, mut nine) = (zeros(1, 2, 2), zeros(1, 2, 1), zeros(1, 1, 1));
    fhe.encrypt(&streams, &public, &mut encrypted, &three)?;
    fhe.multiply(&streams, Some(&relinearization), &mut square, &encrypted, &encrypted)?;
    fhe.decrypt(&streams, &secret, &mut nine, &square)?;
    plan.inverse_host(&mut nine.data, &mgpu::Options { primes: &[0], ..Default::default() })?;
    let value = nine.data[0] as f64 * plan.moduli()[1] as f64 / 2f64.powi(90);
    assert!((value - 9.0).abs() < 1e-4, "3 * 3 is {value}");
    Ok(())
}
