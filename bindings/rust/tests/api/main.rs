//! Tests of the safe interface, on three logical devices of the first GPU or else of the CPU.

mod collective;
mod distributed;
mod fhe;
mod rns;
mod runtime;
mod support;
mod transform;
