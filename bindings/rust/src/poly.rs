//! The steps that a prover takes between transforms, on vectors of any length. Every step enqueues
//! its work.
//!
//! An element of the field is `degree` consecutive residues, constant term first. A constant is as
//! many, or one for a value of the prime field, and is never in Montgomery form. The output sets the
//! length of a call, and may be a view of an input.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::size_of;
use std::ptr;

use crate::error::require;
use crate::handle::{flag_if, narrow, null_if_empty, or_default, setters, sized, Handle};
use crate::lengths::check_len;
use crate::ordering::enqueue_on;
use crate::plan::to_words;
use crate::{sys, Buffer, Context, Field, Order, Result, Stream, Word};

/// Describes the field `F_q[Y] / (Y^degree - nonresidue)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldConfig<T> {
    field: Option<Field>,
    modulus: Option<T>,
    degree: u32,
    nonresidue: Option<T>,
    montgomery: bool,
}

impl<T: Word> FieldConfig<T> {
    setters! {
        /// A prime by name.
        field: Field,
        /// Or else any odd prime.
        modulus: T,
        /// 1, which is the default, 2 or 4.
        degree: u32,
        /// The default is Plonky3's, for BabyBear, KoalaBear and Goldilocks.
        nonresidue: T,
        /// Data is in Montgomery form.
        montgomery: bool,
    }
}

/// An operation of the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Operation {
    Add = sys::MGPU_POLY_ADD,
    Subtract = sys::MGPU_POLY_SUBTRACT,
    Multiply = sys::MGPU_POLY_MULTIPLY,
}

/// The second input of [`PolyField::combine`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Operand<'a, T> {
    /// An entry for each of the output.
    Vector(&'a Buffer<T>),
    /// One entry, which serves them all.
    Single(&'a Buffer<T>),
    /// The same, on the host.
    Constant(&'a [T]),
}

/// Describes a matrix whose columns are polynomials over the prime field.
#[derive(Clone, Copy, Debug)]
pub struct Table<T> {
    rows: usize,
    order: Order,
    row_stride: usize,
    column_stride: usize,
    root: Option<T>,
    shift: Option<T>,
}

impl<T: Word> Table<T> {
    /// A row-major matrix, of which row `i` has the coefficients of `X^i`.
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            order: Order::Natural,
            row_stride: 0,
            column_stride: 0,
            root: None,
            shift: None,
        }
    }

    setters! {
        /// The order of the rows.
        order: Order,
        /// In residues; 0 means the width times `column_stride`.
        row_stride: usize,
        /// 0 means 1. Contiguous columns have `rows` here, and a `row_stride` of 1.
        column_stride: usize,
        /// Row `i` has the values at `shift * root^i` instead. The order of `root` is `rows`.
        root: T,
        /// The default is 1.
        shift: T,
    }
}

/// A field, which serves every device of its context.
#[derive(Debug)]
pub struct PolyField<T> {
    handle: Handle<sys::mgpu_poly_field>,
    degree: usize,
    residue: PhantomData<T>,
}

impl<T: Word> PolyField<T> {
    /// Checks that the configuration gives a field.
    pub fn new(context: &Context, config: FieldConfig<T>) -> Result<Self> {
        let [modulus, nonresidue] =
            [config.modulus, config.nonresidue].map(|x| to_words(x.as_slice()));
        let raw = sized!(mgpu_poly_field_config {
            field: config.field.map_or(sys::MGPU_FIELD_CUSTOM, |field| field as u32),
            modulus: null_if_empty(&modulus),
            element_bytes: narrow(size_of::<T>()),
            degree: config.degree,
            nonresidue: null_if_empty(&nonresidue),
            flags: flag_if(config.montgomery, sys::MGPU_POLY_MONTGOMERY),
        });
        // SAFETY: the context is alive, and each constant has the words of a residue.
        let handle = unsafe {
            let create = |out| sys::mgpu_poly_field_create(context.as_raw(), &raw, out);
            Handle::new(create, sys::mgpu_poly_field_destroy)
        }?;
        Ok(Self { handle, degree: config.degree.max(1) as usize, residue: PhantomData })
    }

    /// The number of elements in an output.
    fn count(&self, out: &Buffer<T>) -> Result<usize> {
        let count = out.len() / self.degree;
        self.flag("The output", out, count, 0).map(|_| count)
    }

    /// Checks that a buffer has `count` entries. Gives `base_flag` if they are single residues of the
    /// prime field, which a call with no such flag does not take.
    fn flag(&self, name: &str, buffer: &Buffer<T>, count: usize, base_flag: u32) -> Result<u32> {
        let (given, needed) = (buffer.len(), count * self.degree);
        let fits = given == needed || given == count && base_flag != 0;
        require!(fits, "{name} has {given} residues, but must have {needed}.");
        Ok(flag_if(given != needed, base_flag))
    }

    /// The words of a whole element.
    fn constant(&self, name: &str, value: &[T]) -> Result<Vec<u64>> {
        let (given, degree, mut words) = (value.len(), self.degree, to_words(value));
        let fits = given == 1 || given == degree;
        require!(fits, "{name} has {given} residues, but must have 1 or {degree}.");
        words.resize(words.len() / given * degree, 0);
        Ok(words)
    }

    /// `out[i] = a[i] + b[i]`, or another operation. An input with one residue for each entry lies in
    /// the prime field.
    pub fn combine(
        &self,
        stream: &Stream,
        operation: Operation,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
        b: Operand<T>,
    ) -> Result<()> {
        let (n, base) = (self.count(out)?, sys::MGPU_POLY_B_BASE);
        let (flags, buffer, words) = match b {
            Operand::Vector(b) => (self.flag("b", b, n, base)?, Some(b), Vec::new()),
            Operand::Single(b) => {
                (self.flag("b", b, 1, base)? | sys::MGPU_POLY_B_SINGLE, Some(b), Vec::new())
            }
            Operand::Constant(b) => {
                let flags = flag_if(b.len() == 1, base) | sys::MGPU_POLY_B_CONSTANT;
                (flags, None, self.constant("b", b)?)
            }
        };
        let flags = flags | self.flag("a", a, n, sys::MGPU_POLY_A_BASE)?;
        let options = sized!(mgpu_poly_options { flags });
        enqueue_on(stream, [out, a].into_iter().chain(buffer), |on| {
            let b = buffer.map_or(words.as_ptr().cast(), |b| b.address().cast_const());
            let (field, out, a, n) = (self.as_raw(), out.address(), a.address(), n as u64);
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_poly_combine(field, on, out, a, b, n, operation as u32, &options) }
        })
    }

    /// Enqueues a call whose input is as long as its output.
    fn map(
        &self,
        stream: &Stream,
        [out, a]: [&Buffer<T>; 2],
        call: impl FnOnce(*mut sys::mgpu_stream, *mut c_void, *const c_void, u64) -> sys::mgpu_status,
    ) -> Result<()> {
        let n = self.count(out)?;
        self.flag("a", a, n, 0)?;
        enqueue_on(stream, [out, a], |on| call(on, out.address(), a.address(), n as u64))
    }

    /// `out[i] = 1 / a[i]`, or 0 where `a[i]` is 0.
    pub fn invert(&self, stream: &Stream, out: &mut Buffer<T>, a: &Buffer<T>) -> Result<()> {
        self.map(stream, [out, a], |on, out, a, n| {
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_poly_invert(self.as_raw(), on, out, a, n, ptr::null()) }
        })
    }

    /// The running sums of `a`, or its running products.
    pub fn scan(
        &self,
        stream: &Stream,
        operation: Operation,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
    ) -> Result<()> {
        self.map(stream, [out, a], |on, out, a, n| {
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_poly_scan(self.as_raw(), on, out, a, n, operation as u32, ptr::null())
            }
        })
    }

    /// `out[i] = a[i] * factor * z^i`, for vectors in that order. A missing `a` or `factor` means 1,
    /// so this also lists the points of a coset. `a` may lie in the prime field.
    pub fn scale(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        a: Option<&Buffer<T>>,
        z: &[T],
        factor: Option<&[T]>,
        order: Order,
    ) -> Result<()> {
        let (n, z) = (self.count(out)?, self.constant("z", z)?);
        let factor = factor.map_or(Ok(Vec::new()), |factor| self.constant("factor", factor))?;
        let flags = a.map_or(Ok(0), |a| self.flag("a", a, n, sys::MGPU_POLY_A_BASE))?;
        let options = sized!(mgpu_poly_options { flags, order: order as u32 });
        enqueue_on(stream, a.into_iter().chain([&*out]), |on| {
            let (out, a) = (out.address(), a.map_or(ptr::null_mut(), Buffer::address));
            let (z, factor) = (z.as_ptr(), null_if_empty(&factor));
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_poly_scale(self.as_raw(), on, out, a, n as u64, z, factor, &options)
            }
        })
    }

    /// Divides the polynomial with the coefficients `a`, lowest first, by `X - z`. The first element
    /// of `out` is the remainder, and the quotient follows it.
    pub fn divide(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        a: &Buffer<T>,
        z: &[T],
    ) -> Result<()> {
        let z = self.constant("z", z)?;
        self.map(stream, [out, a], |on, out, a, n| {
            // SAFETY: the lengths are checked.
            unsafe { sys::mgpu_poly_divide(self.as_raw(), on, out, a, n, z.as_ptr(), ptr::null()) }
        })
    }

    /// The value at `z` of each column of `matrix`, which has one for each element of `out`.
    pub fn evaluate(
        &self,
        stream: &Stream,
        out: &mut Buffer<T>,
        matrix: &Buffer<T>,
        z: &[T],
        table: Table<T>,
    ) -> Result<()> {
        let (width, z) = (self.count(out)?, self.constant("z", z)?);
        let column = or_default(table.column_stride, 1);
        let row = or_default(table.row_stride, width.saturating_mul(column));
        let dense = table.row_stride == 0 && table.column_stride == 0;
        check_len("The matrix", matrix.len(), dense, &[(width, column), (table.rows, row)])?;
        let [root, shift] = [table.root, table.shift].map(|x| to_words(x.as_slice()));
        let options = sized!(mgpu_poly_options {
            order: table.order as u32,
            row_stride: row as u64,
            column_stride: column as u64,
            root: null_if_empty(&root),
            shift: null_if_empty(&shift),
        });
        enqueue_on(stream, [out, matrix], |on| {
            let (field, out, matrix) = (self.as_raw(), out.address(), matrix.address());
            let (rows, width) = (table.rows as u64, width as u64);
            // SAFETY: the lengths are checked.
            unsafe {
                sys::mgpu_poly_evaluate(field, on, out, matrix, rows, width, z.as_ptr(), &options)
            }
        })
    }

    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_poly_field {
        self.handle.get()
    }
}
