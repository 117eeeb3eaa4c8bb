use mgpu::*;

use crate::support::*;

#[test]
fn columns_become_packed_and_back() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 4, 2)?, &streams[0]);
    let data = random_limbs(1, 16, &plan.moduli().repeat(3));
    let mut matrix = Buffer::from_slice(stream, &transposed(&data, 16))?;
    let mut packed = Buffer::uninitialized(stream, data.len())?;
    let forward = Transform::forward(&plan, &Options::NATURAL);
    forward.in_layout(Layout::Columns).enqueue(stream, &mut packed, &[&matrix])?;
    assert_eq!(packed.to_vec()?, negacyclic(&plan, &data));
    matrix.fill_bytes(stream, 0)?;
    let inverse = Transform::inverse(&plan, &Options::NATURAL).out_layout(Layout::Columns);
    inverse.enqueue(stream, &mut matrix, &[&packed])?;
    assert_eq!(matrix.to_vec()?, transposed(&data, 16));

    let huge = Layout::Strided { element: 0, limb: 0, batch: usize::MAX };
    invalid(forward.in_layout(huge).enqueue(stream, &mut packed, &[&matrix]), "must have");
    invalid(
        forward.in_layout(huge).out_layout(huge).enqueue(stream, &mut packed, &[&matrix]),
        "set it",
    );
    invalid(forward.log_blowup(64).enqueue(stream, &mut packed, &[&matrix]), "log_blowup is 64");
    Ok(())
}

/// Lays out a batch of 2 limbs of 8 with random gaps, which hold 0, and nothing after its end.
fn spread(seed: u64, data: &[u64]) -> (Layout, Vec<u64>) {
    let (counts, random) = ([8, 2, data.len() / 16], random_limbs(seed, 5, &[3]));
    let (mut strides, mut span) = ([0; 3], 1);
    for (i, gap) in random[2..].iter().enumerate() {
        let axis = (random[0] as usize + i * (1 + random[1] as usize % 2)) % 3;
        strides[axis] = span + *gap as usize;
        span += strides[axis] * (counts[axis] - 1);
    }
    let ([element, limb, batch], mut values) = (strides, vec![0; span]);
    for (i, &value) in data.iter().enumerate() {
        values[i % 8 * element + i / 8 % 2 * limb + i / 16 * batch] = value;
    }
    (Layout::Strided { element, limb, batch }, values)
}

#[test]
fn any_strides_stay_within_their_views() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 3, 2)?, &streams[0]);
    for (seed, batch) in (0..40).zip((1..=3).cycle()) {
        let data = random_limbs(seed, 8, &plan.moduli().repeat(batch));
        let (from, values) = spread(seed, &data);
        let (to, expected) = spread(!seed, &negacyclic(&plan, &data));
        let forward = Transform::forward(&plan, &Options::NATURAL)
            .out_layout(to)
            .in_layout(from)
            .batch(batch);

        let (input, len) = (Buffer::from_slice(stream, &values)?, expected.len());
        let mut room = Buffer::zeroed(stream, len + 2)?;
        invalid(forward.enqueue(stream, &mut room.view(1..len)?, &[&input]), "output has");
        invalid(forward.enqueue(stream, &mut room, &[&input.view(1..)?]), "input has");
        forward.enqueue(stream, &mut room.view(1..=len)?, &[&input])?;
        assert_eq!(room.to_vec()?, [&[0], &expected[..], &[0]].concat());

        let mut out = vec![0; len];
        invalid(forward.run(&mut out[1..], Some(&values)), "output has");
        forward.run(&mut out, Some(&values))?;
        assert_eq!(out, expected);
    }
    Ok(())
}

#[test]
fn limbs_may_lie_apart() -> Result<()> {
    let (context, streams) = open()?;
    let (plan, stream) = (negacyclic_plan(&context, 4, 2)?, &streams[0]);
    let mut data = random_limbs(1, 16, &plan.moduli().repeat(2));
    let expected = negacyclic(&plan, &data);
    let upload =
        || data.chunks(16).map(|limb| Buffer::from_slice(stream, limb)).collect::<Result<Vec<_>>>();
    let (mut outs, inputs) = (upload()?, upload()?);
    Transform::product(&plan, &Options::default()).enqueue_limbs(
        stream,
        &mut outs,
        &[&inputs, &inputs],
    )?;
    assert_eq!(outs[3].to_vec()?, product(&data[48..], &data[48..], plan.moduli()[1]));

    let forward = Transform::forward(&plan, &Options::NATURAL);
    forward.enqueue_limbs(stream, &mut outs, &[&inputs])?;
    assert_eq!(outs[2].to_vec()?, expected[32..48]);
    let mut out = vec![0; 64];
    forward.run_limbs(
        &mut Vec::from_iter(out.chunks_mut(16)),
        Some(&Vec::from_iter(data.chunks(16))),
    )?;
    forward.run_limbs(&mut Vec::from_iter(data.chunks_mut(16)), None)?;
    assert_eq!([&out, &data], [&expected; 2]);

    invalid(forward.enqueue_limbs(stream, &mut outs[..3], &[&inputs[..3]]), "3 limbs");
    invalid(forward.enqueue_limbs(stream, &mut outs, &[&inputs[..2]]), "as many");
    invalid(forward.enqueue_limbs(stream, &mut outs, &[]), "0 inputs");
    invalid(forward.run_limbs(&mut Vec::from_iter(data[1..].chunks_mut(16)), None), "has 15");
    Ok(())
}

#[test]
fn extensions_run_wherever_the_data_is() -> Result<()> {
    let (context, streams) = open()?;
    let config = Config { log_n: 3, field: Some(Field::Goldilocks), ..Config::default() };
    let small = Plan::new(&context, &config)?;
    let large = Plan::new(&context, &Config { log_n: 5, coset: true, ..config })?;
    assert_eq!([small.shifts(), large.shifts()], [[1], [7]]);
    let data = random_limbs(1, 24, &[GOLDILOCKS]);
    let on = |plan: &Plan<u64>, shift| {
        Vec::from_iter(
            data.chunks(8).flat_map(|x| evaluate(x, plan.n(), shift, plan.roots()[0], GOLDILOCKS)),
        )
    };
    let (values, expected, options) = (on(&small, 1), on(&large, 5), &Options::NATURAL);
    let extension = Transform::extension(&large, &small, options).shifts(&[5]);

    for (transform, input) in
        [(extension, &values), (Transform::forward(&large, options).shifts(&[5]), &data)]
    {
        let mut out = vec![0; 96];
        transform.run(&mut out, Some(input))?;
        assert_eq!(out, expected);
        let mut outs = collective::uninitialized(&streams, &[0, 64, 32])?;
        let mut parts = collective::uninitialized(&streams, &[0, 16, 8])?;
        collective::scatter(&streams, &mut parts, &Buffer::from_slice(&streams[0], input)?)?;
        transform.enqueue_split(&streams, &mut outs, Some(&parts))?;
        assert_eq!([outs[1].to_vec()?, outs[2].to_vec()?].concat(), expected);
        let columns = transform.out_layout(Layout::Columns);
        invalid(
            columns.enqueue_split(&streams, &mut outs, Some(&parts)),
            "another blowup or width",
        );

        Transform::inverse(&large, options)
            .shifts(&[5])
            .enqueue_split(&streams, &mut outs, None)?;
        assert_eq!(outs[2].to_vec()?, [&data[16..], &[0; 24]].concat());
    }

    let (stream, mut room) = (&streams[0], Buffer::uninitialized(&streams[0], 96)?);
    let mut workspace = Buffer::uninitialized(stream, extension.workspace_len(3)?)?;
    let start = &room.view(..24)?;
    room.write(0, &values)?;
    let short = extension.workspace(&mut workspace.view(1..)?).enqueue(stream, &mut room, &[start]);
    invalid(short, "workspace_bytes");
    extension.workspace(&mut workspace).enqueue(stream, &mut room, &[start])?;
    assert_eq!(room.to_vec()?, expected);
    invalid(extension.shifts(&[1, 2]).enqueue(stream, &mut room, &[start]), "2 shifts");
    Ok(())
}

#[test]
fn matrices_are_transposed_and_runs_bit_reversed() -> Result<()> {
    let (_, streams) = open()?;
    let (stream, values) = (&streams[0], Vec::from_iter(0..24u32));
    let (input, mut out) =
        (Buffer::from_slice(stream, &values)?, Buffer::uninitialized(stream, 24)?);
    transpose(stream, &mut out, &input, 6)?;
    assert_eq!(out.to_vec()?, transposed(&values, 6));
    bit_reverse(stream, &mut input.view(8..)?, &input.view(8..)?, 3)?;
    let middle = [8, 12, 10, 14, 9, 13, 11, 15];
    assert_eq!(input.to_vec()?, [&values[..8], &middle, &bit_reversed(&values[16..])].concat());

    invalid(transpose(stream, &mut out, &input, 0), "rows of 0");
    invalid(transpose(stream, &mut input.view(..)?, &input, 6), "overlaps");
    invalid(transpose(stream, &mut out.cast::<u16>()?, &input.cast()?, 6), "element_bytes");
    invalid(bit_reverse(stream, &mut out.view(8..)?, &input, 3), "16 elements");
    Ok(())
}

#[test]
fn the_newer_fields_have_their_primes() -> Result<()> {
    let (context, _) = open()?;
    for (field, modulus) in [
        (Field::PastaFp, [0x992d30ed00000001, 0x224698fc094cf91b, 0, 1 << 62]),
        (Field::PastaFq, [0x8c46eb2100000001, 0x224698fc0994a8dd, 0, 1 << 62]),
        (Field::Stark252, [1u64, 0, 0, (1 << 59) + 17]),
    ] {
        let config = Config::<[u64; 4]> { log_n: 1, field: Some(field), ..Config::default() };
        assert_eq!(Plan::new(&context, &config)?.moduli(), [modulus]);
    }
    Ok(())
}
