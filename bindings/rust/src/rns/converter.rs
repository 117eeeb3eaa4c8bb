use super::Evaluator;
use crate::handle::{narrow, Handle};
use crate::{sys, Buffer, Context, Result, Stream};

/// Fast base conversion from one list of primes to another.
#[derive(Debug)]
pub struct Converter {
    handle: Handle<sys::mgpu_rns_converter>,
    to: usize,
    from: usize,
}

impl Converter {
    /// Puts the constants on every device.
    pub fn new(context: &Context, to: &[u64], from: &[u64]) -> Result<Self> {
        let (context, m, k) = (context.as_raw(), narrow(to.len()), narrow(from.len()));
        // SAFETY: the lists have those lengths.
        let handle = unsafe {
            let create = |out| {
                sys::mgpu_rns_converter_create(context, to.as_ptr(), m, from.as_ptr(), k, out)
            };
            Handle::new(create, sys::mgpu_rns_converter_destroy)
        }?;
        Ok(Self { handle, to: to.len(), from: from.len() })
    }

    /// Writes the residues of `x + u * Q` for each `x`, where `Q` is the product of the input's
    /// primes and `u` is below their number. Each limb has `n` coefficients.
    pub fn convert(
        &self,
        stream: &Stream,
        out: &mut Buffer<u64>,
        input: &Buffer<u64>,
        n: usize,
    ) -> Result<()> {
        Evaluator::new(stream).convert(self, out, input, n)
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_rns_converter {
        self.handle.get()
    }
}

impl Evaluator<'_> {
    /// [`Converter::convert`], with strides. It takes no other option.
    pub fn convert(
        &self,
        converter: &Converter,
        out: &mut Buffer<u64>,
        a: &Buffer<u64>,
        n: usize,
    ) -> Result<()> {
        let [to, from] = [converter.to, converter.from].map(|limbs| limbs.saturating_mul(n));
        self.enqueue((to, out), (from, a), (0, &[]), |on, batch, raw| {
            let (converter, out, a) = (converter.as_raw(), out.as_raw(), a.as_raw());
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_rns_convert(converter, on, out, a, n as u64, batch, raw) }
        })
    }
}
