use std::ffi::c_void;
use std::ptr;

use super::Fhe;
use crate::collective::{self, addresses, allocations};
use crate::error::require;
use crate::handle::{null_if_empty, sized};
use crate::lengths::{batch_of, require_streams};
use crate::ordering::enqueue_on_all;
use crate::{sys, Buffer, Result, Split, Stream};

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

/// Where a batch can be: `Vec<Buffer<u64>>`, with whole items on each device; `Vec<u64>`, `&mut [u64]`
/// or, for an input, `&[u64]` on the host; or a [`View`] of one of those.
pub trait Data: sealed::Data {}
impl<D: sealed::Data> Data for D {}

/// The data of [`Batch::at_level`].
#[derive(Debug)]
pub struct View<'a> {
    place: Place<'a>,
    /// The limbs of a polynomial in memory.
    stored_limbs: u32,
}

mod sealed {
    use crate::Buffer;

    #[derive(Debug)]
    pub enum Place<'a> {
        Host(&'a [u64]),
        WritableHost(&'a mut [u64]),
        Devices(&'a [Buffer<u64>]),
    }

    pub trait Data {
        fn place(&self) -> Place<'_>;
        fn place_mut(&mut self) -> Place<'_> {
            self.place()
        }
        fn stored_limbs(&self) -> Option<u32> {
            None
        }
    }

    macro_rules! writable {
        ($($words:ty),*) => {$(
            impl Data for $words {
                fn place(&self) -> Place<'_> {
                    Place::Host(self)
                }
                fn place_mut(&mut self) -> Place<'_> {
                    Place::WritableHost(self)
                }
            }
        )*};
    }
    writable!(Vec<u64>, &mut [u64]);

    impl Data for &[u64] {
        fn place(&self) -> Place<'_> {
            Place::Host(self)
        }
    }

    impl Data for Vec<Buffer<u64>> {
        fn place(&self) -> Place<'_> {
            Place::Devices(self)
        }
    }

    impl Data for super::View<'_> {
        fn place(&self) -> Place<'_> {
            match &self.place {
                Place::Host(words) => Place::Host(words),
                Place::WritableHost(words) => Place::Host(words),
                Place::Devices(parts) => Place::Devices(parts),
            }
        }
        fn stored_limbs(&self) -> Option<u32> {
            Some(self.stored_limbs)
        }
    }
}
use sealed::Place;

impl<D: Data> Batch<D> {
    /// A batch that uses only the first `limbs` of each polynomial, in the same memory. Fewer than all
    /// are for CKKS. On the devices it can also be an output, as a [`Buffer::view`] can.
    pub fn at_level(&self, limbs: u32) -> Batch<View<'_>> {
        let data = View { place: self.data.place(), stored_limbs: self.stored_limbs() };
        Batch { polynomials: self.polynomials, limbs, data }
    }

    fn stored_limbs(&self) -> u32 {
        self.data.stored_limbs().unwrap_or(self.limbs)
    }

    pub(super) fn view(&self) -> Batch<View<'_>> {
        self.at_level(self.limbs)
    }

    pub(super) fn view_mut(&mut self) -> Result<Batch<View<'_>>> {
        let data = View { stored_limbs: self.stored_limbs(), place: self.data.place_mut() };
        let writable = !matches!(data.place, Place::Host(_));
        require!(
            writable,
            "The output borrows host memory immutably; give a vector or a &mut [u64]."
        );
        Ok(Batch { polynomials: self.polynomials, limbs: self.limbs, data })
    }
}

impl Batch<Vec<Buffer<u64>>> {
    /// Waits for the work queued on the batch, and copies it to the host.
    pub fn download(&self) -> Result<Batch<Vec<u64>>> {
        let mut data = vec![0; self.data.iter().map(Buffer::len).sum()];
        let mut offset = 0;
        for part in &self.data {
            part.read(0, &mut data[offset..][..part.len()])?;
            offset += part.len();
        }
        Ok(Batch { polynomials: self.polynomials, limbs: self.limbs, data })
    }
}

/// The C form of a batch, with what it points to.
struct RawBatch<'a> {
    raw: sys::mgpu_fhe_batch,
    /// `None` on the host.
    buffers: Option<&'a [Buffer<u64>]>,
    _arrays: (Vec<*mut c_void>, Vec<u64>),
}

impl<'a> Batch<View<'a>> {
    fn into_raw(self, streams: &[Stream], n: usize) -> Result<RawBatch<'a>> {
        let Self { polynomials, limbs, data: View { place, stored_limbs } } = self;
        let stored = polynomials as usize * stored_limbs as usize;
        let items = |len| batch_of(len, stored, n).map(|count| count as u64);
        let (mut parts, mut counts, mut buffers) = (Vec::new(), Vec::new(), None);
        let (host, count) = match place {
            Place::Host(words) => (words.as_ptr().cast_mut(), items(words.len())?),
            Place::WritableHost(words) => (words.as_mut_ptr(), items(words.len())?),
            Place::Devices(all) => {
                (parts, buffers) = (addresses(streams, all, |i| all[i].len())?, Some(all));
                counts = all.iter().map(|part| items(part.len())).collect::<Result<_>>()?;
                (ptr::null_mut(), counts.iter().sum())
            }
        };
        require!(limbs != 0, "A batch uses 0 limbs; give at least 1.");
        let raw = sized!(mgpu_fhe_batch {
            polynomials,
            limb_count: limbs,
            count,
            host,
            parts: null_if_empty(&parts).cast(),
            counts: null_if_empty(&counts),
            stored_limb_count: stored_limbs.into(),
        });
        Ok(RawBatch { raw, buffers, _arrays: (parts, counts) })
    }
}

impl Fhe {
    /// A batch for an output of `count` items, divided evenly among the devices. It holds whatever was
    /// in that memory.
    pub fn allocate(
        &self,
        streams: &[Stream],
        count: usize,
        polynomials: u32,
        limbs: u32,
    ) -> Result<Batch<Vec<Buffer<u64>>>> {
        let size = (polynomials as usize * limbs as usize).saturating_mul(self.n);
        let mut lengths = self.context.distribute_work(count, Split::Even, 1)?;
        lengths.iter_mut().for_each(|len| *len = len.saturating_mul(size));
        Ok(Batch { polynomials, limbs, data: collective::uninitialized(streams, &lengths)? })
    }

    /// Copies a batch to the devices, divided as by [`Fhe::allocate`]. It blocks.
    pub fn upload(
        &self,
        streams: &[Stream],
        batch: &Batch<impl AsRef<[u64]>>,
    ) -> Result<Batch<Vec<Buffer<u64>>>> {
        let (mut words, polynomials, limbs) = (batch.data.as_ref(), batch.polynomials, batch.limbs);
        let count = batch_of(words.len(), polynomials as usize * limbs as usize, self.n)?;
        let mut resident = self.allocate(streams, count, polynomials, limbs)?;
        for part in &mut resident.data {
            part.write(0, &words[..part.len()])?;
            words = &words[part.len()..];
        }
        Ok(resident)
    }

    /// Makes a call with C batches that describe exactly the memory of `batches`.
    pub(super) fn evaluate<'a>(
        &self,
        streams: &[Stream],
        batches: impl IntoIterator<Item = Batch<View<'a>>>,
        call: impl FnOnce(
            *const sys::mgpu_fhe,
            *const *mut sys::mgpu_stream,
            &[*const sys::mgpu_fhe_batch],
        ) -> sys::mgpu_status,
    ) -> Result<()> {
        require_streams(streams, self.context.device_count())?;
        let batches = batches.into_iter().map(|batch| batch.into_raw(streams, self.n));
        let batches = batches.collect::<Result<Vec<_>>>()?;
        if batches.iter().any(|batch| batch.buffers.is_none()) {
            streams[0].refuse_capture("A batch in host memory")?;
        }
        let raw = Vec::from_iter(batches.iter().map(|batch| ptr::from_ref(&batch.raw)));
        let used = batches.iter().filter_map(|batch| batch.buffers).flat_map(allocations);
        enqueue_on_all(streams, used, |_, streams| call(self.as_raw(), streams, &raw))
    }
}
