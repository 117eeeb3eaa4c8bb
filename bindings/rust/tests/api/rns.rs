use mgpu::rns::{self, Converter, Pointwise::*};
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
