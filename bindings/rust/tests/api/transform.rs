use mgpu::*;

use crate::support::*;

#[test]
fn presets_choose_the_root() -> Result<()> {
    let (context, _) = open()?;
    for (preset, root) in [(Preset::Seal, 24250113), (Preset::Lattigo, 5546991020)] {
        let (ring, moduli) = (Ring::Negacyclic, &[0xf_fffe_e001u64]);
        let config = Config { log_n: 12, ring, moduli, preset, ..Config::default() };
        assert_eq!(Plan::new(&context, &config)?.roots(), [root]);
    }
    let config = Config { log_n: 2, moduli: &[17u32, 21], ..Config::default() };
    invalid(Plan::new(&context, &config), "prime");
    invalid(Plan::new(&context, &Config { roots: &[4], ..config }), "1 roots");
    Ok(())
}

#[test]
fn transforms_match_the_definition() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 8, 2)?, &streams[1]);
    let data = random_limbs(1, 256, &plan.moduli().repeat(3));
    let mut buffer = Buffer::from_slice(stream, &data)?;
    let mut out = Buffer::zeroed(stream, data.len())?;
    plan.forward(stream, &mut buffer, &Options::NATURAL)?;
    assert_eq!(buffer.to_vec()?, negacyclic(&plan, &data));
    plan.inverse_into(stream, &mut out, &buffer, &Options::NATURAL)?;
    assert_eq!(out.to_vec()?, data);

    let mut limb = Buffer::from_slice(stream, &negacyclic(&plan, &data)[256..512])?;
    plan.inverse(stream, &mut limb, &Options { primes: &[1], ..Options::NATURAL })?;
    assert_eq!(limb.to_vec()?, data[256..512]);

    invalid(plan.forward(stream, &mut limb, &Options::default()), "2 limbs of 256");
    invalid(plan.forward_into(stream, &mut out, &limb, &Options::default()), "must have 384");
    invalid(
        plan.forward(stream, &mut limb, &Options { primes: &[2], ..Options::default() }),
        "prime",
    );
    Ok(())
}

#[test]
fn products_match_the_schoolbook() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 7, 1)?, &streams[0]);
    let [a, b] = [1, 2].map(|seed| random_limbs(seed, 128, plan.moduli()));
    let mut out = Buffer::zeroed(stream, 128)?;
    let factors = [Buffer::from_slice(stream, &a)?, Buffer::from_slice(stream, &b)?];
    plan.multiply_into(stream, &mut out, &factors[0], &factors[1], &Options::default())?;
    assert_eq!(out.to_vec()?, product(&a, &b, plan.moduli()[0]));
    Ok(())
}

#[test]
fn coefficients_and_evaluations_extend_to_a_coset() -> Result<()> {
    let (context, streams) = open()?;
    let config = Config { log_n: 4, field: Some(Field::Goldilocks), ..Config::default() };
    let small = Plan::new(&context, &config)?;
    let large = Plan::new(&context, &Config { log_n: 6, coset: true, ..config })?;
    let (data, stream) = (random_limbs(3, 16, &[GOLDILOCKS]), &streams[0]);
    let expected = evaluate(&data, 64, 7, large.roots()[0], GOLDILOCKS);

    let mut out = Buffer::zeroed(stream, 64)?;
    large.forward_into(stream, &mut out, &Buffer::from_slice(stream, &data)?, &Options::NATURAL)?;
    assert_eq!(out.to_vec()?, expected);

    out.fill_bytes(stream, 0)?;
    let values = Buffer::from_slice(stream, &evaluate(&data, 16, 1, small.roots()[0], GOLDILOCKS))?;
    large.extend_into(stream, &mut out, &values, &small, &Options::NATURAL)?;
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[test]
fn narrow_columns_and_wide_elements() -> Result<()> {
    let (context, streams) = open()?;
    let config = Config { log_n: 2, moduli: &[17u32], roots: &[4], ..Config::default() };
    let mut matrix = Buffer::from_slice(&streams[0], &[1, 0, 2, 1, 3, 0, 4, 0])?;
    let columns = Options { columns: true, ..Options::NATURAL };
    Plan::new(&context, &config)?.forward(&streams[0], &mut matrix, &columns)?;
    assert_eq!(matrix.to_vec()?, [10, 1, 7, 4, 15, 16, 6, 13]);

    let config = Config { log_n: 1, field: Some(Field::Bn254), ..Config::default() };
    let mut pair = Buffer::from_slice(&streams[0], &[[1u64, 0, 0, 0], [2, 0, 0, 0]])?;
    Plan::new(&context, &config)?.forward(&streams[0], &mut pair, &Options::NATURAL)?;
    let minus_one =
        [0x43e1f593f0000000, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029];
    assert_eq!(pair.to_vec()?, [[3, 0, 0, 0], minus_one]);
    Ok(())
}
