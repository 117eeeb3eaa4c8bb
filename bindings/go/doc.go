// Package mgpu runs number-theoretic transforms, a prover's steps between them, collectives and
// batches of homomorphic encryption on one GPU, many, or the CPU. It finds the installed libmgpu with
// pkg-config.
//
// Functions that take slices block; transforms and FHE batches on slices share their work among the
// devices of a Context. Functions that take a Stream enqueue work on Buffers and return at once.
// Work on one Buffer runs in the order of the calls, whichever streams they name.
//
// Everything is safe for concurrent use, and no goroutine needs to be locked to its thread. Close
// may be called twice, in any order, and while the object is in use: what is queued or running
// finishes first. The garbage collector closes what is forgotten, but it does not see how full a
// device is, so close large buffers yourself.
//
// A nil object is an error wherever there is one to return, and else gives zero values. Raw gives an
// object's C handle, for cgo code of your own. That is valid while the object is open and reachable.
package mgpu
