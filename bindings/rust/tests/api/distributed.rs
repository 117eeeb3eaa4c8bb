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
