use std::sync::mpsc::{channel, Receiver, Sender};
use std::{io, panic, thread};

use mgpu::cluster::{Group, Transport};
use mgpu::*;

use crate::support::*;

/// The transport of a rank that is a thread.
#[derive(Default)]
struct Channels {
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Receiver<Vec<u8>>>,
}

impl Transport for Channels {
    fn send_receive(
        &mut self,
        received: &mut [u8],
        from: usize,
        sent: &[u8],
        to: usize,
    ) -> io::Result<()> {
        if !sent.is_empty() {
            self.to[to].send(sent.to_vec()).map_err(io::Error::other)?;
        }
        if !received.is_empty() {
            received.copy_from_slice(&self.from[from].recv().map_err(io::Error::other)?);
        }
        Ok(())
    }
}

fn join(rank: usize, transport: impl Transport) -> Result<Group> {
    let list = device_list();
    let devices = list.split(',').nth(rank).unwrap();
    Group::join(&ContextOptions { devices, ..Default::default() }, rank, 3, transport)
}

fn on_every_rank(work: impl Fn(&Group, Stream) -> Result<()> + Copy + Send) -> Result<()> {
    let mut ranks: [Channels; 3] = Default::default();
    for link in 0..9 {
        let (sender, receiver) = channel();
        ranks[link / 3].to.push(sender);
        ranks[link % 3].from.push(receiver);
    }
    thread::scope(|scope| {
        let run = move |(rank, transport)| {
            scope.spawn(move || {
                let group = join(rank, transport)?;
                work(&group, Stream::new(&group.context().device(0)?)?)
            })
        };
        let threads = Vec::from_iter(ranks.into_iter().enumerate().map(run));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn collectives_span_a_group() -> Result<()> {
    on_every_rank(|group, stream| {
        let (rank, counts, streams) = (group.rank(), &[2, 0, 3], [stream]);
        let (stream, run) =
            (&streams[0], |first: usize, len| Vec::from_iter((first as u64..).take(len)));
        let mut whole = Buffer::from_slice(stream, &run(10 * rank, 5))?;
        let mut part = Buffer::uninitialized(stream, counts[rank])?;
        group.scatter(stream, &mut part, (rank == 1).then_some(&whole), 1, counts)?;
        assert_eq!(part.to_vec()?, run(10 + rank, counts[rank]));
        group.gather(stream, Some(&mut whole), &part, 2, counts)?;
        assert_eq!(whole.to_vec()?, run(10 * rank.min(1), 5));
        group.all_gather(stream, &mut whole, &part, counts)?;
        assert_eq!(whole.to_vec()?, run(10, 5));

        let expected = [&[0, 20][..], &[1, 21], &[2, 10, 11, 12, 22]][rank];
        let mut own = Buffer::from_slice(stream, &run(10 * rank, 3))?;
        let mut out = Buffer::uninitialized(stream, expected.len())?;
        group.all_to_all(stream, &mut out, &own, &[1, 1, 1, 0, 0, 3, 1, 1, 1])?;
        assert_eq!(out.to_vec()?, expected);
        group.broadcast(stream, &mut own, 2)?;
        collective::barrier(&streams)?;
        assert_eq!(own.to_vec()?, run(20, 3));

        invalid(group.all_gather(stream, &mut own, &part, counts), "must have 5");
        invalid(group.all_gather(stream, &mut whole, &part, &counts[..2]), "2 counts");
        invalid(group.scatter(stream, &mut part, None, rank, counts), "must give whole");
        let local = collective::scatter(&streams, &mut [own.view(..)?], &own);
        refused(local, ErrorKind::InvalidState, "group");
        Ok(())
    })
}

#[test]
fn one_transform_spans_a_group() -> Result<()> {
    on_every_rank(|group, stream| {
        let config = Config { log_n: 8, field: Some(Field::Goldilocks), ..Config::default() };
        let layout = Distribution {
            evaluations: Order::Natural,
            counts: &[56, 120, 80],
            ..Default::default()
        };
        let plan = DistributedPlan::new(group.context(), &config, &layout)?;
        let (own, data) =
            (&plan.shards()[group.rank()].evaluations, random_limbs(1, 256, &[GOLDILOCKS]));
        let (mut shard, streams) = ([Buffer::from_slice(&stream, &data[own.clone()])?], [stream]);
        invalid(plan.forward(&streams, &mut [shard[0].view(1..)?]), "must have");
        plan.forward(&streams, &mut shard)?;
        let root = Plan::new(group.context(), &config)?.roots()[0];
        assert_eq!(shard[0].to_vec()?, evaluate(&data, 256, 1, root, GOLDILOCKS)[own.clone()]);
        Ok(())
    })
}

struct Failing(fn() -> io::Error);

impl Transport for Failing {
    fn send_receive(&mut self, _: &mut [u8], _: usize, _: &[u8], _: usize) -> io::Result<()> {
        Err(self.0())
    }
}

#[test]
fn a_transport_may_fail() {
    refused(join(0, Failing(|| io::Error::other("no route"))), ErrorKind::Transport, "no route");
    refused(
        join(0, Failing(|| panic::resume_unwind(Box::new(())))),
        ErrorKind::Transport,
        "panicked",
    );
}
