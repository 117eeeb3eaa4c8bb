use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use mgpu::*;

use crate::support::*;

/// Holds up the stream, so that work which fails to wait for it runs too early.
fn stall(stream: &Stream) -> Result<()> {
    stream.call(|| thread::sleep(Duration::from_millis(30)))
}

#[test]
fn gpus_are_listed_as_they_open() -> Result<()> {
    let first = Context::new("auto")?.device(0)?.info()?;
    assert_eq!(list_gpus("auto")?.first().map(|gpu| gpu.cuda_ordinal), first.cuda_ordinal);
    refused(list_gpus("GPU-00000000-0000"), ErrorKind::NoDevice, "GPU-00000000-0000");
    Ok(())
}

#[test]
fn devices_describe_themselves() -> Result<()> {
    let (context, streams) = open()?;
    let (device, info) = (context.device(2)?, context.device(2)?.info()?);
    println!("running on {} x {}", context.device_count(), info.name);
    assert_eq!(streams[2].device(), &device);
    let first = streams[0].device();
    let shared = info.cuda_ordinal.is_some() && info.cuda_ordinal == first.info()?.cuda_ordinal;
    assert_eq!(device.link_to(first)?.same_gpu, shared);
    if info.cuda_ordinal.is_some() {
        const COMPUTE_CAPABILITY_MAJOR: u32 = 75;
        assert_eq!(device.attribute(COMPUTE_CAPABILITY_MAJOR)? as u32, info.compute_capability.0);
        assert!(!streams[2].library_handle(Library::Cublas)?.is_null());
    } else {
        refused(streams[2].library_handle(Library::Cublas), ErrorKind::Unsupported, "");
    }
    assert_eq!(context.distribute_work(10, Split::Even, 1)?, [4, 3, 3]);
    assert_eq!(context.distribute_work(12, Split::Weights(&[1, 0, 2]), 1)?, [4, 0, 8]);
    assert_eq!(
        version(),
        (sys::MGPU_VERSION_MAJOR, sys::MGPU_VERSION_MINOR, sys::MGPU_VERSION_PATCH)
    );

    invalid(context.device(3), "no device 3");
    invalid(context.distribute_work(1, Split::Weights(&[1]), 1), "1 weights");
    invalid(Context::new("cpu,banana"), "banana");
    Ok(())
}

#[test]
fn out_of_memory_is_recoverable() -> Result<()> {
    let options =
        ContextOptions { devices: &device_list(), memory_cap: 1 << 20, ..Default::default() };
    let stream = Stream::new(&Context::with_options(&options)?.device(0)?)?;
    let first = Buffer::<u8>::zeroed(&stream, 700 << 10)?;
    assert!(stream.device().memory_info()?.free <= 324 << 10);
    refused(Buffer::<u8>::zeroed(&stream, 700 << 10), ErrorKind::OutOfMemory, "");
    drop(first);
    Buffer::<u8>::zeroed(&stream, 700 << 10).map(drop)
}

#[test]
fn buffers_check_their_bounds() -> Result<()> {
    let (_, streams) = open()?;
    let mut buffer = Buffer::<u32>::zeroed(&streams[1], 5)?;
    buffer.write(1, &[7, 8])?;
    assert_eq!(buffer.to_vec()?, [0, 7, 8, 0, 0]);
    assert_eq!(Buffer::<f64>::from_slice(&streams[0], &[])?.to_vec()?, []);

    invalid(buffer.write(4, &[1, 2]), "do not fit");
    invalid(buffer.read(usize::MAX, &mut [0; 2]), "do not fit");
    invalid(buffer.fill_bytes(&streams[0], 1), "device 1");
    invalid(buffer.fill_bytes(&open()?.1[1], 1), "context");
    invalid(Buffer::<u64>::zeroed(&streams[0], (1 << 61) + 1), "length");
    Ok(())
}

#[test]
fn events_order_and_time_streams() -> Result<()> {
    let (_, streams) = open()?;
    let [start, end] =
        [Event::with_timing(streams[0].device())?, Event::with_timing(streams[0].device())?];
    streams[0].record(&start)?;
    start.synchronize()?;
    stall(&streams[0])?;
    streams[0].record(&end)?;
    streams[1].wait(&end)?;
    streams[1].synchronize()?;
    assert!(end.is_reached()?);
    assert!(end.elapsed_since(&start)? >= Duration::from_millis(20));
    invalid(streams[1].record(&start), "device");
    Ok(())
}

#[test]
fn work_on_a_buffer_is_ordered_across_streams() -> Result<()> {
    let (_, streams) = open()?;
    let mut buffer = Buffer::<u8>::zeroed(&streams[0], 4)?;
    stall(&streams[0])?;
    buffer.fill_bytes(&streams[0], 1)?;
    buffer.fill_bytes(&Stream::new(streams[0].device())?, 2)?;
    streams[0].synchronize()?;
    assert_eq!(buffer.to_vec()?, [2; 4]);
    Ok(())
}

#[test]
fn a_dropped_buffer_outlives_its_queued_work() -> Result<()> {
    let (context, streams) = open()?;
    let slow = Stream::new(streams[0].device())?;
    let source = Buffer::from_slice(&streams[0], &[9u64; 1000])?;
    let mut copy = Buffer::zeroed(&streams[1], 1000)?;
    stall(&slow)?;
    copy.copy_from(&streams[1], &source, &slow)?;
    drop((source, slow, context));
    let _reuse = Buffer::<u64>::zeroed(&streams[0], 1000)?;
    drop(streams);
    assert_eq!(copy.to_vec()?, [9; 1000]);
    Ok(())
}

#[test]
fn a_host_buffer_waits_for_its_copies() -> Result<()> {
    let (context, streams) = open()?;
    let mut host = HostBuffer::zeroed(&context, 3)?;
    let mut first = Buffer::zeroed(&streams[0], 3)?;
    let second = Buffer::from_slice(&streams[1], &[4, 5, 6])?;
    host.wait()?.copy_from_slice(&[1u64, 2, 3]);
    stall(&streams[0])?;
    host.upload(&streams[0], &mut first)?;
    host.download(&streams[1], &second)?;
    assert_eq!(host.wait()?, [4, 5, 6]);
    assert_eq!(first.to_vec()?, [1, 2, 3]);
    assert!(HostBuffer::<u64>::zeroed(&context, 0)?.wait()?.is_empty());
    Ok(())
}

#[test]
fn foreign_work_is_ordered_too() -> Result<()> {
    let (_, streams) = open()?;
    let (mut buffer, other) =
        (Buffer::<u8>::zeroed(&streams[0], 2)?, Stream::new(streams[0].device())?);
    stall(&streams[0])?;
    buffer.fill_bytes(&streams[0], 1)?;
    // SAFETY: the buffer has a first byte, and `run` keeps it alive.
    let set_first =
        |_| check(unsafe { sys::mgpu_memset(other.as_raw(), buffer.as_raw().cast(), 2, 1) });
    other.run(&[&buffer], set_first)??;
    assert_eq!(buffer.to_vec()?, [2, 1]);
    Ok(())
}

#[test]
fn a_graph_keeps_what_it_uses_and_replays_on_new_data() -> Result<()> {
    let (context, streams) = open()?;
    let plan = negacyclic_plan(&context, 6, 2)?;
    let mut input = Buffer::zeroed(&streams[0], 128)?;
    let mut out = Buffer::zeroed(&streams[2], 128)?;
    let graph = Graph::capture(&context.devices(), |captured| {
        refused(Buffer::<u8>::zeroed(&captured[0], 1), ErrorKind::InvalidState, "captured");
        refused(captured[0].record_event(), ErrorKind::InvalidState, "captured");
        let mut middle = Buffer::zeroed(&streams[1], 128)?;
        invalid(middle.copy_from(&streams[1], &input, &captured[0]), "capture");
        middle.copy_from(&captured[1], &input, &captured[0])?;
        negacyclic_plan(&context, 6, 2)?.forward(&captured[1], &mut middle, &Options::NATURAL)?;
        out.copy_from(&captured[2], &middle, &captured[1])
    })?;
    for seed in 0..3 {
        let data = random_limbs(seed, 64, plan.moduli());
        input.write(0, &data)?;
        graph.launch(&context.new_streams()?)?;
        assert_eq!(out.to_vec()?, negacyclic(&plan, &data));
    }
    invalid(graph.launch(&streams[..1]), "no stream of that device");
    let live = || Ok(context.device(1)?.counters()?.allocations_live);
    assert_eq!(live(), Ok::<_, Error>(1));
    drop(graph);
    assert_eq!(live(), Ok(0));
    Ok(())
}

#[test]
fn threads_share_a_plan_a_buffer_and_streams() -> Result<()> {
    let (context, streams) = open()?;
    let plan = negacyclic_plan(&context, 6, 2)?;
    let data = random_limbs(1, 64, plan.moduli());
    let (input, expected) = (Buffer::from_slice(&streams[0], &data)?, negacyclic(&plan, &data));
    let work = |id: usize| -> Result<()> {
        let own = Stream::new(streams[0].device())?;
        for stream in [&own, &streams[0]].repeat(10) {
            let mut out = Buffer::zeroed(&own, 128)?;
            plan.forward_into(stream, &mut out, &input, &Options::NATURAL)?;
            invalid(Context::new(&format!("device{id}!")), &format!("device{id}!"));
            assert_eq!(out.to_vec()?, expected);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..16).map(|id| scope.spawn(move || work(id))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn options_take_effect() -> Result<()> {
    let options =
        ContextOptions { devices: &device_list(), force_staging: true, ..Default::default() };
    let device = Context::with_pools(&options, 7, 21)?.device(1)?;
    let counters = device.counters()?;
    assert!(counters.streams_created >= 7 && counters.events_created >= 21, "{counters:?}");
    assert!(device.info()?.force_staging);
    Ok(())
}

#[test]
fn barriers_order_host_functions() -> Result<()> {
    let ((_, streams), (sender, order)) = (open()?, mpsc::channel());
    let report = |device: usize| {
        let sender = sender.clone();
        streams[device].call(move || sender.send(device).unwrap())
    };
    stall(&streams[1])?;
    streams[1].call(|| std::panic::resume_unwind(Box::new("this stops nothing else")))?;
    trace("barriers", || {
        report(1)?;
        collective::all_wait_for(&streams, 1)?;
        report(2)?;
        collective::wait_for_all(&streams, 0)?;
        report(0)
    })?;
    assert_eq!(Vec::from_iter(order.iter().take(3)), [1, 2, 0]);
    invalid(collective::all_wait_for(&streams, 3), "root is 3");
    Ok(())
}

#[test]
fn views_share_their_buffer_and_keep_it() -> Result<()> {
    let (_, streams) = open()?;
    let (stream, other) = (&streams[0], Stream::new(streams[0].device())?);
    let buffer = Buffer::from_slice(stream, &[0u16, 1, 2, 3, 4, 5, 6, 7])?;
    let mut middle = buffer.view(2..6)?;
    stall(stream)?;
    middle.view(1..=1)?.fill_bytes(stream, 1)?;
    buffer.view(6..)?.copy_from(&other, &middle.view(..2)?, &other)?;
    assert_eq!(buffer.to_vec()?, [0, 1, 2, 257, 4, 5, 2, 257]);

    invalid(buffer.view(1..5)?.copy_from(stream, &middle, stream), "overlap");
    invalid(middle.write(3, &[1, 2]), "do not fit");
    invalid(middle.view(1..5), "do not fit");
    invalid(middle.view(..=usize::MAX), "do not fit");
    invalid(middle.view(5..), "after its end");
    invalid(middle.view(1..)?.cast::<u32>(), "6 bytes");
    drop(buffer);
    assert_eq!(middle.view(2..)?.cast::<u8>()?.to_vec()?, [4, 0, 5, 0]);
    Ok(())
}

#[test]
fn a_registered_vector_comes_back() -> Result<()> {
    let (context, streams) = open()?;
    let mut values = Vec::from_iter(0..1u64 << 16);
    let start = values.as_ptr();
    let mut host = HostBuffer::register(&context, &mut values)?;
    let mut first = Buffer::uninitialized(&streams[0], 3)?;
    stall(&streams[0])?;
    host.upload_part(&streams[0], &mut first, 1)?;
    host.download_part(&streams[1], 2, &Buffer::from_slice(&streams[1], &[7, 8])?)?;
    invalid(host.upload_part(&streams[0], &mut first, (1 << 16) - 2), "do not fit");
    values = host.into_vec()?;
    assert_eq!((&values[..5], values.as_ptr()), (&[0, 1, 7, 8, 4][..], start));
    assert_eq!(first.to_vec()?, [1, 2, 3]);

    drop(HostBuffer::register(&context, &mut values)?);
    invalid(HostBuffer::register(&context, &mut values), "bytes is 0");
    assert_eq!(HostBuffer::<u8>::zeroed(&context, 2)?.into_vec()?, [0, 0]);
    Ok(())
}
