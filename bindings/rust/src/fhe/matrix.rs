use super::Fhe;
use crate::handle::{flag_if, narrow, setters, sized, Handle};
use crate::{sys, Result};

/// How the words of a [`Matrix`] are to be read.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatrixFormat {
    baby_modulus: u32,
    limbs: u32,
    special_count: u32,
    montgomery: bool,
}

impl MatrixFormat {
    setters! {
        /// Diagonal `d` has the baby step `d mod baby_modulus`, and is stored rotated right by the rest
        /// of `d`. It is Lattigo's `N1`; 0 means that all steps are baby steps.
        baby_modulus: u32,
        /// The highest level that the matrix serves; 0 means the top.
        limbs: u32,
        /// That of the keys it will be used with; 0 means the scheme's.
        special_count: u32,
        /// The words are times `2^64`, as Lattigo's are.
        montgomery: bool,
    }
}

/// A CKKS plaintext matrix, on every device.
#[derive(Debug)]
pub struct Matrix(Handle<sys::mgpu_fhe_matrix>);

impl Matrix {
    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_fhe_matrix {
        self.0.get()
    }
}

impl Fhe {
    /// Checks a matrix, and copies it to every device. `diagonals` has distinct indexes below `N/2`,
    /// and `words` is `[diagonal][limbs + special_count][N]`, in NTT form.
    pub fn load_matrix(
        &self,
        diagonals: &[u32],
        words: &[u64],
        format: MatrixFormat,
    ) -> Result<Matrix> {
        let config = &sized!(mgpu_fhe_matrix_config {
            flags: flag_if(format.montgomery, sys::MGPU_RNS_MONTGOMERY),
            limb_count: format.limbs,
            special_count: format.special_count,
            baby_modulus: format.baby_modulus,
            diagonal_count: narrow(diagonals.len()),
            diagonals: diagonals.as_ptr(),
        });
        let (fhe, count) = (self.as_raw(), words.len() as u64);
        // SAFETY: the arrays have those lengths.
        let handle = unsafe {
            let create = |out| sys::mgpu_fhe_matrix_create(fhe, words.as_ptr(), count, config, out);
            Handle::new(create, sys::mgpu_fhe_matrix_destroy)
        };
        handle.map(Matrix)
    }
}
