use std::array;

use mgpu::poly::{FieldConfig, Operand::*, Operation::*, PolyField, Table};
use mgpu::{Buffer, Config, Field, Order, Plan, Result};

use crate::support::*;

const Q: u64 = 0x7800_0001;

/// An element of `BabyBear[Y] / (Y^4 - 11)`.
type Quartic = [u32; 4];

fn base(x: u32) -> Quartic {
    [x, 0, 0, 0]
}

fn plus(a: Quartic, b: Quartic) -> Quartic {
    array::from_fn(|i| (a[i] + b[i]) % Q as u32)
}

fn times(a: Quartic, b: Quartic) -> Quartic {
    let factor = |i: usize, k: usize| u64::from(b[(4 + k - i) % 4]) * if i > k { 11 } else { 1 };
    array::from_fn(|k| (0..4).fold(0, |sum, i| mul_add(a[i].into(), factor(i, k), sum, Q)) as u32)
}

fn horner(coefficients: &[Quartic], z: Quartic) -> Quartic {
    coefficients.iter().rfold([0; 4], |sum, &c| plus(times(sum, z), c))
}

fn random<const N: usize>(seed: u64) -> [u32; N] {
    let values = random_limbs(seed, N, &[Q]);
    array::from_fn(|i| values[i] as u32)
}

/// There are as many entries as an element has residues, so that no length tells them apart.
#[test]
fn steps_in_an_extension() -> Result<()> {
    let (context, streams) = open()?;
    let field = PolyField::new(&context, FieldConfig::default().field(Field::BabyBear).degree(4))?;
    let (stream, x, z): (_, [Quartic; 4], Quartic) =
        (&streams[0], [1, 2, 3, 4].map(random), random(5));
    let (a, short) = (&Buffer::from_slice(stream, &x)?.cast()?, &Buffer::from_slice(stream, &z)?);
    let results = Buffer::<Quartic>::uninitialized(stream, 4)?;
    let out = &mut results.cast()?;
    let holds = |expected: &dyn Fn(usize) -> Quartic| {
        results.to_vec().map(|values| assert_eq!(values, [0, 1, 2, 3].map(expected)))
    };
    let power = |i| (0..i).fold(base(1), |power, _| times(power, z));

    field.combine(stream, Multiply, out, a, Vector(short))?;
    holds(&|i| times(x[i], base(z[i])))?;
    field.combine(stream, Multiply, out, a, Single(short))?;
    holds(&|i| times(x[i], z))?;
    field.combine(stream, Add, out, short, Constant(&z))?;
    holds(&|i| plus(base(z[i]), z))?;
    field.combine(stream, Subtract, out, a, Constant(&[1]))?;
    holds(&|i| plus(x[i], base(Q as u32 - 1)))?;
    field.scan(stream, Multiply, out, a)?;
    holds(&|i| x[..=i].iter().copied().fold(base(1), times))?;
    field.scale(stream, out, Some(a), &z, Some(&[3]), Order::Natural)?;
    holds(&|i| times(times(x[i], base(3)), power(i)))?;
    field.scale(stream, out, None, &z, None, Order::BitReversed)?;
    holds(&|i| power([0, 2, 1, 3][i]))?;
    field.divide(stream, out, a, &z)?;
    holds(&|i| horner(&x[i..], z))?;
    field.invert(stream, out, a)?;
    assert!(results.to_vec()?.into_iter().zip(x).all(|(inverse, x)| times(inverse, x) == base(1)));

    invalid(field.invert(stream, out, short), "must have 16");
    invalid(field.invert(stream, &mut out.view(..6)?, a), "output has 6");
    invalid(field.combine(stream, Add, out, a, Single(a)), "must have 4");
    invalid(field.scan(stream, Subtract, out, a), "operation");
    invalid(field.divide(stream, out, a, &[]), "z has 0");
    Ok(())
}

#[test]
fn columns_are_opened() -> Result<()> {
    let (context, streams) = open()?;
    let config = FieldConfig::default().modulus(Q as u32).degree(4).nonresidue(11);
    let (field, stream) = (PolyField::new(&context, config)?, &streams[0]);
    let config = Config::<u32> { log_n: 3, field: Some(Field::BabyBear), ..Config::default() };
    let (root, z) = (Plan::new(&context, &config)?.roots()[0], random(1));
    let columns: [[u32; 8]; 3] = [2, 3, 4].map(random);
    let values = columns
        .iter()
        .flat_map(|x| bit_reversed(&evaluate(&x.map(u64::from), 8, 31, root.into(), Q)));
    let on_coset = Table::new(8).order(Order::BitReversed).root(root).shift(31);
    for (table, matrix) in [
        (Table::new(8), transposed(&columns.concat(), 8)),
        (on_coset.row_stride(1).column_stride(8), values.map(|x| x as u32).collect()),
    ] {
        let (mut out, matrix) =
            (Buffer::uninitialized(stream, 12)?, Buffer::from_slice(stream, &matrix)?);
        field.evaluate(stream, &mut out, &matrix, &z, table)?;
        assert_eq!(out.to_vec()?, columns.map(|column| horner(&column.map(base), z)).concat());
        invalid(field.evaluate(stream, &mut out, &matrix.view(1..)?, &z, table), "must have 24");
    }
    Ok(())
}

#[test]
fn wide_residues_and_montgomery_form() -> Result<()> {
    let (context, streams) = open()?;
    let (stream, config) = (&streams[0], FieldConfig::default().field(Field::Bn254));
    let data = Buffer::from_slice(stream, &[[1u64 << 63, 0, 0, 0]])?;
    let factor = Constant(&[[0, 4, 0, 0]]);
    PolyField::new(&context, config)?.combine(
        stream,
        Multiply,
        &mut data.view(..)?,
        &data,
        factor,
    )?;
    assert_eq!(data.to_vec()?, [[0, 0, 2, 0]]);

    let form = |x: u64| ((x << 32) % 13) as u32;
    let data = Buffer::from_slice(stream, &[2, 5].map(form))?;
    let field = PolyField::new(&context, FieldConfig::default().modulus(13).montgomery(true))?;
    field.scan(stream, Multiply, &mut data.view(..)?, &data)?;
    assert_eq!(data.to_vec()?, [2, 10].map(form));
    Ok(())
}
