mod general;
mod shape;

pub use general::Transform;
pub use shape::Layout;

use crate::{sys, Buffer, Plan, Result, Stream, Word};

/// An order of elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Order {
    /// The fastest: natural for coefficients, and bit-reversed for evaluations.
    #[default]
    Default = sys::MGPU_ORDER_DEFAULT,
    /// Element `i` is at `i`.
    Natural = sys::MGPU_ORDER_NATURAL,
    /// Element `i` is at `i` with its bits reversed.
    BitReversed = sys::MGPU_ORDER_BIT_REVERSED,
    /// For the coefficients of a [`crate::DistributedPlan`] only, where it saves an exchange:
    /// element `i` is in class `i mod P`, and a device holds whole classes, one after another.
    ByClass = sys::MGPU_ORDER_BY_CLASS,
}

/// What may change from one transform to the next. A [`Transform`] takes more.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The order of the forward input and the inverse output.
    pub coefficients: Order,
    /// The order of the forward output and the inverse input.
    pub evaluations: Order,
    /// The inverse leaves out `1/N`.
    pub unscaled: bool,
    /// Factors and products are in Montgomery form.
    pub montgomery: bool,
    /// The limbs are the columns of a row-major matrix of `N` rows.
    pub columns: bool,
    /// The index of each limb's prime, in place of all the plan's.
    pub primes: &'a [u32],
}

impl Options<'_> {
    /// Natural order on both sides.
    pub const NATURAL: Self = Self {
        coefficients: Order::Natural,
        evaluations: Order::Natural,
        unscaled: false,
        montgomery: false,
        columns: false,
        primes: &[],
    };
}

impl<T: Word> Plan<T> {
    /// Enqueues the forward transform, in place.
    pub fn forward(&self, stream: &Stream, data: &mut Buffer<T>, options: &Options) -> Result<()> {
        self.forward_into(stream, &mut data.view(..)?, data, options)
    }

    /// Enqueues the forward transform of `input`. If that is shorter than `out` by a power of two,
    /// the higher coefficients are zero.
    pub fn forward_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        Transform::forward(self, options).enqueue(stream, out, &[input])
    }

    /// Enqueues the inverse transform, in place.
    pub fn inverse(&self, stream: &Stream, data: &mut Buffer<T>, options: &Options) -> Result<()> {
        self.inverse_into(stream, &mut data.view(..)?, data, options)
    }

    /// Enqueues the inverse transform of `input`.
    pub fn inverse_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        Transform::inverse(self, options).enqueue(stream, out, &[input])
    }

    /// Enqueues the products, in the plan's ring, of polynomials given by their coefficients.
    pub fn multiply_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
        b: &Buffer<T>,
        options: &Options,
    ) -> Result<()> {
        Transform::product(self, options).enqueue(stream, out, &[a, b])
    }

    /// Enqueues a low-degree extension, from evaluations at the points of `source` to those at this
    /// plan's. `input` has the order `options.coefficients`, and may be a view of the start of `out`.
    pub fn extend_into(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        input: &Buffer<T>,
        source: &Self,
        options: &Options,
    ) -> Result<()> {
        Transform::extension(self, source, options).enqueue(stream, out, &[input])
    }

    /// Transforms a batch in host memory, in place. It blocks, and streams the batch through all
    /// the devices.
    pub fn forward_host(&self, data: &mut [T], options: &Options) -> Result<()> {
        Transform::forward(self, options).run(data, None)
    }

    /// Undoes [`Plan::forward_host`].
    pub fn inverse_host(&self, data: &mut [T], options: &Options) -> Result<()> {
        Transform::inverse(self, options).run(data, None)
    }
}
