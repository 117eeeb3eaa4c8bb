//! The C interface of libmgpu, generated from the installed headers, which document it.
//!
//! Every struct is `Default`, with all fields zero: set its `struct_size` before passing it.
#![allow(non_camel_case_types, non_upper_case_globals)]

include!(concat!(env!("OUT_DIR"), "/mgpu.rs"));
