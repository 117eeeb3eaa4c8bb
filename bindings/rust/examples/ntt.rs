//! Evaluates 1 + 2X + 3X^2 + 4X^3 at the fourth roots of unity modulo 17.

use mgpu::{Buffer, Config, Context, Options, Plan, Stream};

fn main() -> mgpu::Result<()> {
    let context = Context::new("auto")?;
    let stream = Stream::new(&context.device(0)?)?;
    let plan = Plan::new(&context, &Config { log_n: 2, moduli: &[17u64], ..Config::default() })?;

    let mut data = Buffer::from_slice(&stream, &[1, 2, 3, 4])?;
    plan.forward(&stream, &mut data, &Options::NATURAL)?;

    let values = data.to_vec()?;
    assert_eq!(values, [10, 6, 15, 7]);
    println!("Rust: {values:?}");
    Ok(())
}
