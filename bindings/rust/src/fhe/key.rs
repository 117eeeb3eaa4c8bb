use std::ptr;

use super::Fhe;
use crate::handle::Handle;
use crate::rns::KeyFormat;
use crate::{check, sys, Result, Stream};

/// A kind of key. All are in NTT form under all the primes, in SEAL's layout. The last three are
/// switching keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// `[primes][N]`.
    Secret,
    /// `[2][primes][N]`.
    Public,
    /// `[digits][2][primes][N]`.
    Relinearization,
    /// Likewise, for a Galois element, which is odd and below `2N`.
    Galois(u64),
    /// Likewise, from one secret to another.
    NewSecret,
}

impl KeyKind {
    fn raw(self) -> (u32, u64) {
        match self {
            Self::Secret => (sys::MGPU_KEY_SECRET, 0),
            Self::Public => (sys::MGPU_KEY_PUBLIC, 0),
            Self::Relinearization => (sys::MGPU_KEY_RELINEARIZATION, 0),
            Self::Galois(element) => (sys::MGPU_KEY_GALOIS, element),
            Self::NewSecret => (sys::MGPU_KEY_NEW_SECRET, 0),
        }
    }
}

/// A key on every device.
#[derive(Debug)]
pub struct Key(Handle<sys::mgpu_fhe_key>);

impl Key {
    /// The handle, for [`sys`].
    pub fn as_raw(&self) -> *const sys::mgpu_fhe_key {
        self.0.get()
    }
}

pub(super) fn raw_key(key: Option<&Key>) -> *const sys::mgpu_fhe_key {
    key.map_or(ptr::null(), Key::as_raw)
}

impl Fhe {
    /// Generates the words of a key. `secret` is `None` for a secret key.
    pub fn generate_key(&self, kind: KeyKind, secret: Option<&Key>) -> Result<Vec<u64>> {
        let (fhe, random, (kind, k)) = (self.as_raw(), self.random.get(), kind.raw());
        // SAFETY: there is room for `count` words, which are written when the call returns.
        self.generate(|on, words, count| unsafe {
            if words.is_null() {
                return sys::mgpu_fhe_key_size(fhe, count, kind);
            }
            sys::mgpu_fhe_generate_key(fhe, raw_key(secret), random, on, words, *count, kind, k)
        })
    }

    /// Generates the words of a switching key under `secret`, in any format. `old_secret` is the one
    /// that a [`KeyKind::NewSecret`] switches from. A Galois key may have one too, and then changes
    /// the secret as it rotates.
    pub fn generate_switching_key(
        &self,
        kind: KeyKind,
        format: KeyFormat,
        secret: &Key,
        old_secret: Option<&Key>,
    ) -> Result<Vec<u64>> {
        let (fhe, random, (kind, element)) = (self.as_raw(), self.random.get(), kind.raw());
        let (new, old, config) = (secret.as_raw(), raw_key(old_secret), &format.raw(element));
        // SAFETY: there is room for `count` words, which are written when the call returns.
        self.generate(|on, words, count| unsafe {
            sys::mgpu_fhe_generate_switching_key(
                fhe, new, old, random, on, words, count, kind, config,
            )
        })
    }

    /// Calls `fill` for the size of the key, with no words, and then for the key.
    fn generate(
        &self,
        fill: impl Fn(*mut sys::mgpu_stream, *mut u64, &mut u64) -> sys::mgpu_status,
    ) -> Result<Vec<u64>> {
        let (stream, mut count) = (Stream::new(&self.context.device(0)?)?, 0);
        check(fill(stream.as_raw(), ptr::null_mut(), &mut count))?;
        let mut words = vec![0; count as usize];
        check(fill(stream.as_raw(), words.as_mut_ptr(), &mut count))?;
        Ok(words)
    }

    /// Checks a key, ours or another library's, and copies it to every device.
    pub fn load_key(&self, kind: KeyKind, words: &[u64]) -> Result<Key> {
        self.import_key(kind, words, KeyFormat::default())
    }

    /// The same for a key in any format.
    pub fn import_key(&self, kind: KeyKind, words: &[u64], format: KeyFormat) -> Result<Key> {
        let (fhe, (kind, element), count) = (self.as_raw(), kind.raw(), words.len() as u64);
        let config = &format.raw(element);
        // SAFETY: there are `count` words.
        let handle = unsafe {
            let create =
                |out| sys::mgpu_fhe_key_import(fhe, words.as_ptr(), count, kind, config, out);
            Handle::new(create, sys::mgpu_fhe_key_destroy)
        };
        handle.map(Key)
    }
}
