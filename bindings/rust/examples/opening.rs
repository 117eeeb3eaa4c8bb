//! Extends a row-major trace to a coset, as a STARK prover does, and opens its columns at a point of
//! the quartic extension of BabyBear.

use mgpu::poly::{FieldConfig, PolyField, Table};
use mgpu::{Buffer, Config, Context, Field, Layout, Options, Order, Plan, Stream, Transform};

fn main() -> mgpu::Result<()> {
    let context = Context::new("auto")?;
    let stream = Stream::new(&context.device(0)?)?;
    let config = Config::<u32> { log_n: 10, field: Some(Field::BabyBear), ..Config::default() };
    let small = Plan::new(&context, &config)?;
    let large = Plan::new(&context, &Config { log_n: 12, coset: true, ..config })?;

    // The two columns are the values of 7 and of X.
    let (q, root) = (u64::from(small.moduli()[0]), u64::from(small.roots()[0]));
    let points = std::iter::successors(Some(1), |x| Some(x * root % q)).take(small.n());
    let trace = Buffer::from_slice(&stream, &Vec::from_iter(points.flat_map(|x| [7, x as u32])))?;

    let mut extended = Buffer::uninitialized(&stream, 2 * large.n())?;
    Transform::extension(&large, &small, &Options::default()).in_layout(Layout::Columns).enqueue(
        &stream,
        &mut extended,
        &[&trace],
    )?;

    let field = PolyField::new(&context, FieldConfig::default().field(Field::BabyBear).degree(4))?;
    let table = Table::new(large.n()).row_stride(1).column_stride(large.n());
    let table = table.order(Order::BitReversed).root(large.roots()[0]).shift(large.shifts()[0]);
    let (z, openings) = ([1, 2, 3, 4], Buffer::<[u32; 4]>::uninitialized(&stream, 2)?);
    field.evaluate(&stream, &mut openings.cast()?, &extended, &z, table)?;

    let values = openings.to_vec()?;
    assert_eq!(values, [[7, 0, 0, 0], z]);
    println!("Rust: at {z:?} the columns are {values:?}");
    Ok(())
}
