use mgpu::*;

use crate::support::*;

#[test]
fn a_host_batch_streams_through_the_devices() -> Result<()> {
    let (context, _) = open()?;
    let plan = negacyclic_plan(&context, 6, 2)?;
    let data = random_limbs(1, 64, &plan.moduli().repeat(7));
    let mut values = data.clone();
    plan.forward_host(&mut values, &Options::NATURAL)?;
    assert_eq!(values, negacyclic(&plan, &data));
    plan.inverse_host(&mut values, &Options::NATURAL)?;
    assert_eq!(values, data);
    invalid(plan.forward_host(&mut values[1..], &Options::NATURAL), "2 limbs of 64");
    Ok(())
}

#[test]
fn one_transform_spans_three_devices() -> Result<()> {
    let (context, streams) = open()?;
    let config = Config { log_n: 12, field: Some(Field::Goldilocks), ..Config::default() };
    let (data, root) =
        (random_limbs(1, 4096, &[GOLDILOCKS]), Plan::new(&context, &config)?.roots()[0]);
    let expected = evaluate(&data, 4096, 1, root, GOLDILOCKS);

    let layout = Distribution {
        coefficients: Order::ByClass,
        evaluations: Order::Natural,
        ..Default::default()
    };
    let plan = DistributedPlan::new(&context, &config, &layout)?;
    let classes = plan.shards()[2].classes.end;
    let by_class: Vec<_> =
        (0..classes).flat_map(|c| data[c..].iter().step_by(classes)).copied().collect();
    let (mut inputs, mut outs) = (Vec::new(), Vec::new());
    for (stream, shard) in streams.iter().zip(plan.shards()) {
        inputs.push(Buffer::from_slice(stream, &by_class[shard.coefficients.clone()])?);
        outs.push(Buffer::zeroed(stream, shard.evaluations.len())?);
    }
    let joined = |parts: &[Buffer<u64>]| {
        parts.iter().map(Buffer::to_vec).collect::<Result<Vec<_>>>().map(|v| v.concat())
    };
    plan.forward_into(&streams, &mut outs, &inputs)?;
    assert_eq!(joined(&outs)?, expected);
    inputs[1].fill_bytes(&streams[1], 0)?;
    plan.inverse_into(&streams, &mut inputs, &outs)?;
    assert_eq!(joined(&inputs)?, by_class);

    let counts = &[96, 0, 4000];
    let plan = DistributedPlan::new(
        &context,
        &config,
        &Distribution { coefficients: Order::Natural, counts, ..layout },
    )?;
    invalid(plan.forward(&streams, &mut outs), "must have 4000");
    let mut shards = collective::zeroed(&streams, counts)?;
    collective::scatter(&streams, &mut shards, &Buffer::from_slice(&streams[0], &data)?)?;
    plan.forward(&streams, &mut shards)?;
    assert_eq!(joined(&shards)?, expected);
    plan.inverse(&streams, &mut shards)?;
    assert_eq!(joined(&shards)?, data);
    Ok(())
}

#[test]
fn a_batch_of_transforms_runs_on_two_devices() -> Result<()> {
    let (context, all) = open()?;
    let config = Config { log_n: 8, field: Some(Field::Goldilocks), ..Config::default() };
    let (streams, counts, root) =
        (&all[..2], &[100, 156], Plan::new(&context, &config)?.roots()[0]);
    let layout = Distribution { evaluations: Order::Natural, counts, ..Default::default() };
    let limits = Limits::default().devices(2).staging_bytes(1 << 20);
    let plan = DistributedPlan::with_limits(&context, &config, &layout, limits)?;
    let data = [1, 2, 3].map(|seed| random_limbs(seed, 256, &[GOLDILOCKS]));
    let (mut outs, mut inputs) = (Vec::new(), Vec::new());
    for values in &data {
        let mut shards = collective::uninitialized(streams, counts)?;
        collective::scatter(streams, &mut shards, &Buffer::from_slice(&streams[0], values)?)?;
        inputs.push(shards);
        outs.push(collective::uninitialized(streams, counts)?);
    }
    plan.forward_batch(streams, &mut outs, Some(&inputs))?;
    for (shards, values) in outs.iter().zip(&data) {
        assert_eq!(shards[1].to_vec()?, evaluate(values, 256, 1, root, GOLDILOCKS)[100..]);
    }
    plan.inverse_batch(streams, &mut outs, None)?;
    assert_eq!(outs[2][0].to_vec()?, data[2][..100]);
    invalid(plan.forward_batch(streams, &mut outs[..2], Some(&inputs)), "inputs and of outputs");
    invalid(plan.forward_batch(&all, &mut outs, None), "3 streams for 2");
    Ok(())
}
