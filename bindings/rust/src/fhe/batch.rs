use std::ffi::c_void;

use super::Fhe;
use crate::collective::{addresses, allocations};
use crate::error::require;
use crate::handle::{null_if_empty, sized};
use crate::ordering::enqueue_on_all;
use crate::plan::batch_of;
use crate::{sys, Buffer, Result, Stream};

/// Plaintexts or ciphertexts of one shape, packed as `[item][polynomial][limb][N]`.
///
/// A BFV plaintext is one limb of coefficients, and BFV ciphertexts are coefficients. CKKS
/// plaintexts and ciphertexts are in NTT form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch<D> {
    /// 1 for a plaintext; 2 for a ciphertext, or 3 before relinearization.
    pub polynomials: u32,
    /// The limbs of each polynomial, which have the plan's first primes.
    pub limbs: u32,
    /// The items.
    pub data: D,
}

/// Where a batch can be: `Vec<u64>` on the host, or `Vec<Buffer<u64>>` with whole items on each
/// device.
pub trait Data: sealed::Data {}
impl<D: sealed::Data> Data for D {}

mod sealed {
    use crate::Buffer;

    pub enum Place<'a> {
        Host(*mut u64, usize),
        Devices(&'a [Buffer<u64>]),
    }

    pub trait Data {
        fn place(&self) -> Place<'_>;
        fn place_mut(&mut self) -> Place<'_> {
            self.place()
        }
    }

    impl Data for Vec<u64> {
        fn place(&self) -> Place<'_> {
            Place::Host(self.as_ptr().cast_mut(), self.len())
        }
        fn place_mut(&mut self) -> Place<'_> {
            Place::Host(self.as_mut_ptr(), self.len())
        }
    }

    impl Data for Vec<Buffer<u64>> {
        fn place(&self) -> Place<'_> {
            Place::Devices(self)
        }
    }
}
use sealed::Place;

impl<D: Data> Batch<D> {
    pub(super) fn view(&self) -> Batch<Place<'_>> {
        Batch { polynomials: self.polynomials, limbs: self.limbs, data: self.data.place() }
    }

    pub(super) fn view_mut(&mut self) -> Batch<Place<'_>> {
        Batch { polynomials: self.polynomials, limbs: self.limbs, data: self.data.place_mut() }
    }
}

/// The C form of a batch, with the arrays that it points to.
struct RawBatch {
    raw: sys::mgpu_fhe_batch,
    _arrays: (Vec<*mut c_void>, Vec<u64>),
}

impl<'a> Batch<Place<'a>> {
    fn buffers(&self) -> &'a [Buffer<u64>] {
        match self.data {
            Place::Host(..) => &[],
            Place::Devices(parts) => parts,
        }
    }

    fn to_raw(&self, streams: &[Stream], n: usize) -> Result<RawBatch> {
        let items = |len| batch_of(len, self.polynomials as usize * self.limbs as usize, n);
        let mut raw =
            sized!(mgpu_fhe_batch { polynomials: self.polynomials, limb_count: self.limbs });
        let (mut parts, mut counts) = (Vec::new(), Vec::new());
        match self.data {
            Place::Host(words, len) => (raw.host, raw.count) = (words, items(len)?),
            Place::Devices(buffers) => {
                parts = addresses(streams, buffers, |i| buffers[i].len())?;
                counts = buffers.iter().map(|part| items(part.len())).collect::<Result<_>>()?;
                raw.count = counts.iter().sum();
            }
        }
        (raw.parts, raw.counts) = (null_if_empty(&parts).cast(), null_if_empty(&counts));
        Ok(RawBatch { raw, _arrays: (parts, counts) })
    }
}

impl Fhe {
    /// Makes a call with C batches that describe exactly the memory of `batches`.
    pub(super) fn evaluate<const K: usize>(
        &self,
        streams: &[Stream],
        batches: [Batch<Place>; K],
        call: impl FnOnce(
            *const sys::mgpu_fhe,
            *const *mut sys::mgpu_stream,
            [&sys::mgpu_fhe_batch; K],
        ) -> sys::mgpu_status,
    ) -> Result<()> {
        let (given, devices) = (streams.len(), self.context.device_count());
        require!(given == devices, "There are {given} streams for {devices} devices.");
        if batches.iter().any(|batch| matches!(batch.data, Place::Host(..))) {
            streams[0].refuse_capture("A batch in host memory")?;
        }
        let raw = batches
            .iter()
            .map(|batch| batch.to_raw(streams, self.n))
            .collect::<Result<Vec<_>>>()?;
        let used = batches.iter().flat_map(|batch| allocations(batch.buffers()));
        enqueue_on_all(streams, used, |_, streams| {
            call(self.handle.get(), streams, std::array::from_fn(|i| &raw[i].raw))
        })
    }
}
