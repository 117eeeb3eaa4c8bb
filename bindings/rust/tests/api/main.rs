//! Tests of the safe interface, on three logical devices of a GPU, or else of the CPU.

mod circuit;
mod cluster;
mod collective;
mod distributed;
mod fhe;
mod layout;
mod poly;
mod rns;
mod runtime;
mod support;
mod transform;
