use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{size_of, size_of_val};
use std::ops::{Bound, RangeBounds};
use std::ptr;
use std::sync::{Arc, Mutex};

use crate::error::require;
use crate::handle::lock;
use crate::lengths::check_range;
use crate::ordering::{enqueue, Allocation};
use crate::{check, sys, Device, Memory, Result, Stream};

/// What a buffer can hold.
///
/// # Safety
/// The type has no padding and is aligned to at most 64 bytes, and any bytes are a value of it.
pub unsafe trait Element: Copy + Send + Sync + 'static {}

macro_rules! elements {
    ($($number:ty),*) => {$(
        // SAFETY: any bytes are a number.
        unsafe impl Element for $number {}
    )*};
}
elements!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

// SAFETY: an array adds no padding.
unsafe impl<T: Element, const N: usize> Element for [T; N] {}

pub(crate) fn bytes_of<T>(len: usize) -> Result<u64> {
    let bytes = len as u128 * size_of::<T>() as u128;
    require!(bytes <= isize::MAX as u128, "The length is {len}, which no memory can have.");
    Ok(bytes as u64)
}

/// An array in the memory of one device. That is freed with the last of its views, after the work
/// that is queued on it.
#[derive(Debug)]
pub struct Buffer<T> {
    memory: Arc<Allocation>,
    byte_offset: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Memory for Buffer<T> {
    fn allocation(&self) -> &Arc<Allocation> {
        &self.memory
    }
}

impl<T: Element> Buffer<T> {
    /// Enqueues the allocation of `len` zeros on the stream's device.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let mut buffer = Self::uninitialized(stream, len)?;
        buffer.fill_bytes(stream, 0)?;
        Ok(buffer)
    }

    /// Copies `values` to the stream's device. It blocks.
    pub fn from_slice(stream: &Stream, values: &[T]) -> Result<Self> {
        let mut buffer = Self::uninitialized(stream, values.len())?;
        buffer.write(0, values)?;
        Ok(buffer)
    }

    /// Enqueues the allocation of an output. It spends no time on zeros: the elements are whatever
    /// was in that memory, and any bytes are an [`Element`].
    pub fn uninitialized(stream: &Stream, len: usize) -> Result<Self> {
        stream.refuse_capture("Making a buffer")?;
        let (bytes, mut pointer) = (bytes_of::<T>(len)?, ptr::null_mut());
        // SAFETY: the stream is alive.
        check(unsafe { sys::mgpu_alloc(stream.as_raw(), &mut pointer, bytes) })?;
        let (device, last) = (stream.device().clone(), Mutex::new(stream.share()));
        Ok(Self {
            memory: Arc::new(Allocation { pointer, device, last }),
            byte_offset: 0,
            len,
            element: PhantomData,
        })
    }

    /// A buffer that shares a range of this one's elements, and keeps all of them allocated.
    ///
    /// Like clones of an `Arc<Mutex<_>>`, either can write what both read, and calls on them take
    /// turns. A call refuses an output that overlaps an input in a way that it cannot work with.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        require!(start <= end, "The range starts at {start}, after its end at {end}.");
        check_range(start, end - start, self.len)?;
        Ok(self.part(start * size_of::<T>(), end - start))
    }

    /// A view of the same bytes as elements of another type.
    pub fn cast<U: Element>(&self) -> Result<Buffer<U>> {
        let (bytes, size) = (self.bytes() as usize, size_of::<U>());
        let whole = bytes.checked_rem(size) == Some(0);
        require!(whole, "The buffer has {bytes} bytes, which are no whole elements of {size}.");
        Ok(self.part(0, bytes / size))
    }

    fn part<U>(&self, skipped_bytes: usize, len: usize) -> Buffer<U> {
        let byte_offset = self.byte_offset + skipped_bytes;
        Buffer { memory: self.memory.clone(), byte_offset, len, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.memory.device
    }

    /// The device address, for use inside [`Stream::run`].
    pub fn as_raw(&self) -> *mut T {
        self.address().cast()
    }

    pub(crate) fn address(&self) -> *mut c_void {
        self.memory.pointer.wrapping_byte_add(self.byte_offset)
    }

    pub(crate) fn bytes(&self) -> u64 {
        (self.len * size_of::<T>()) as u64
    }

    fn range(&self, offset: usize, count: usize) -> Result<*mut c_void> {
        check_range(offset, count, self.len)?;
        Ok(self.as_raw().wrapping_add(offset).cast())
    }

    /// Overwrites the elements from `offset` on, after the work queued on the buffer. It blocks.
    pub fn write(&mut self, offset: usize, values: &[T]) -> Result<()> {
        let (out, last) = (self.range(offset, values.len())?, lock(&self.memory.last));
        let bytes = size_of_val(values) as u64;
        // SAFETY: the range is checked, and the copy is done when the call returns.
        check(unsafe { sys::mgpu_upload(last.as_raw(), out, values.as_ptr().cast(), bytes) })
    }

    /// Waits for the work queued on the buffer, and fills `values` from `offset` on.
    pub fn read(&self, offset: usize, values: &mut [T]) -> Result<()> {
        let (input, last) = (self.range(offset, values.len())?, lock(&self.memory.last));
        let bytes = size_of_val(values) as u64;
        // SAFETY: the range is checked, and the copy is done when the call returns.
        check(unsafe {
            sys::mgpu_download(last.as_raw(), values.as_mut_ptr().cast(), input, bytes)
        })
    }

    /// Waits for the work queued on the buffer, and returns its elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: zero bytes are a value of an `Element`.
        let mut values = vec![unsafe { std::mem::zeroed() }; self.len];
        self.read(0, &mut values)?;
        Ok(values)
    }

    /// Enqueues setting every byte to `value`.
    pub fn fill_bytes(&mut self, stream: &Stream, value: u8) -> Result<()> {
        enqueue(&[stream], [&self.memory], || {
            // SAFETY: the buffer has that size.
            check(unsafe { sys::mgpu_memset(stream.as_raw(), self.address(), value, self.bytes()) })
        })
    }

    /// Enqueues a copy of `source`, which is as long and may be on any device. `stream` is of this
    /// buffer's device and `source_stream` of the other's; they may be the same.
    pub fn copy_from(
        &mut self,
        stream: &Stream,
        source: &Self,
        source_stream: &Stream,
    ) -> Result<()> {
        let (len, other) = (self.len, source.len);
        require!(len == other, "The buffer has {len} elements, and the source has {other}.");
        enqueue(&[stream, source_stream], [&self.memory, &source.memory], || {
            // SAFETY: both buffers have that size, and the copy is ordered on both streams.
            check(unsafe {
                sys::mgpu_p2p_copy(
                    stream.raw_context(),
                    stream.as_raw(),
                    source_stream.as_raw(),
                    self.address(),
                    self.device().index,
                    source.address(),
                    source.device().index,
                    self.bytes(),
                )
            })
        })
    }
}
