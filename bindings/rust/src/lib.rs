//! Number-theoretic transforms, a prover's steps between them, collectives and batches of
//! homomorphic encryption on one GPU, many, or the CPU.
//!
//! ```
//! use mgpu::{Buffer, Config, Context, Options, Plan, Stream};
//!
//! let context = Context::new("auto")?;
//! let stream = Stream::new(&context.device(0)?)?;
//! let plan = Plan::new(&context, &Config { log_n: 2, moduli: &[17u64], ..Config::default() })?;
//! let mut data = Buffer::from_slice(&stream, &[1, 2, 3, 4])?;
//! plan.forward(&stream, &mut data, &Options::NATURAL)?;
//! assert_eq!(data.to_vec()?, [10, 6, 15, 7]);
//! # Ok::<(), mgpu::Error>(())
//! ```
//!
//! # Queued work and memory
//!
//! A function that takes a [`Stream`] enqueues its work and returns. Each buffer remembers the
//! stream that used it last: another stream waits for that one before it touches the buffer, the
//! host waits before it reads or writes, and the buffer is freed there when it is dropped. So work
//! on a buffer runs in the order of the calls, and safe code cannot reach memory that queued work
//! still uses. Streams overlap as long as they work on different buffers.
//!
//! A [view](Buffer::view) is a buffer that shares all or part of another's memory. It is also how a
//! call that has an output and an input works in place.

mod buffer;
pub mod cluster;
pub mod collective;
mod context;
mod distributed;
mod error;
mod event;
pub mod fhe;
mod graph;
mod handle;
mod host_buffer;
mod lengths;
mod ordering;
mod permute;
mod plan;
pub mod poly;
pub mod rns;
mod stream;
mod transform;

pub use buffer::{Buffer, Element};
pub use context::{
    list_gpus, Context, ContextOptions, Counters, Device, DeviceInfo, Gpu, Link, MemoryInfo, Split,
};
pub use distributed::{DistributedPlan, Distribution, Limits, Shard};
pub use error::{check, Error, ErrorKind, Result};
pub use event::Event;
pub use graph::Graph;
pub use host_buffer::HostBuffer;
pub use mgpu_sys as sys;
pub use ordering::Memory;
pub use permute::{bit_reverse, transpose};
pub use plan::{find_primes, Config, Field, Plan, Preset, Ring, Word};
pub use stream::{Library, Stream};
pub use transform::{Layout, Options, Order, Transform};

/// The major, minor and patch version of the library that is loaded.
pub fn version() -> (u32, u32, u32) {
    // SAFETY: the call has no precondition.
    let version = unsafe { sys::mgpu_version() };
    (version / 10000, version / 100 % 100, version % 100)
}

/// Runs `body` in a named range on the timeline of Nsight Systems.
pub fn trace<R>(name: &str, body: impl FnOnce() -> R) -> R {
    struct Range;
    impl Drop for Range {
        fn drop(&mut self) {
            // SAFETY: the call has no precondition.
            unsafe { sys::mgpu_range_pop() }
        }
    }
    // SAFETY: the name ends with a zero, and outlives the call.
    unsafe { sys::mgpu_range_push(format!("{name}\0").as_ptr().cast()) };
    let _range = Range;
    body()
}
