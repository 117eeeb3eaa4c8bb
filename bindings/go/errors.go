package mgpu

// #cgo pkg-config: mgpu
// #include <mgpu/mgpu.h>
import "C"

import (
	"fmt"
	"math"
	"runtime"
)

// Status is a kind of failure, to be matched with errors.Is. Later releases may add more.
type Status int32

// The kinds of failure.
const (
	ErrInvalidArgument Status = C.MGPU_ERROR_INVALID_ARGUMENT
	ErrNoDevice        Status = C.MGPU_ERROR_NO_DEVICE
	ErrOutOfMemory     Status = C.MGPU_ERROR_OUT_OF_MEMORY // free something and try again
	ErrUnsupported     Status = C.MGPU_ERROR_UNSUPPORTED
	ErrInvalidState    Status = C.MGPU_ERROR_INVALID_STATE // after Close, or during a capture
	ErrDevice          Status = C.MGPU_ERROR_DEVICE
	ErrTransport       Status = C.MGPU_ERROR_TRANSPORT
	ErrInternal        Status = C.MGPU_ERROR_INTERNAL
)

func (s Status) Error() string { return fmt.Sprintf("mgpu: status %d", int32(s)) }

// Error is the type of every error that this package makes.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return "mgpu: " + e.Message }

// Unwrap returns the Status.
func (e *Error) Unwrap() error { return e.Status }

func invalid(format string, values ...any) error {
	return &Error{ErrInvalidArgument, fmt.Sprintf(format, values...)}
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// A cCall calls one C function. It pins the Go memory that its structs point to.
type cCall func(*runtime.Pinner) C.mgpu_status

// check makes the call, and reads its message before the goroutine can move to another thread.
func check(call cCall) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	if status := call(&pinner); status != C.MGPU_SUCCESS {
		return &Error{Status(status), C.GoString(C.mgpu_last_error())}
	}
	return nil
}

// pinned returns the address of a slice, or nil for an empty one.
func pinned[T any](pinner *runtime.Pinner, values []T) *T {
	if len(values) == 0 {
		return nil
	}
	pinner.Pin(&values[0])
	return &values[0]
}

func cString(text string) []C.char {
	return convert([]byte(text+"\x00"), func(letter byte) C.char { return C.char(letter) })
}

// narrow saturates, so that the library refuses a wild value where a wrapped one might pass.
func narrow(value int) C.uint32_t {
	return C.uint32_t(min(uint64(value), math.MaxUint32))
}

func flagIf(set bool, flag C.uint32_t) C.uint32_t {
	if set {
		return flag
	}
	return 0
}

// wide turns a negative value into one that is too large for the library.
func wide(value int) C.uint64_t { return C.uint64_t(value) }

func orDefault(value, fallback int) int {
	if value != 0 {
		return value
	}
	return fallback
}

func orZero[T any](pointer *T) *T {
	if pointer != nil {
		return pointer
	}
	return new(T)
}

func convert[From, To any](values []From, each func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = each(value)
	}
	return converted
}

// Trace runs body in a named range on the timeline of Nsight Systems.
func Trace(name string, body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.mgpu_range_push(&cString(name)[0])
	defer C.mgpu_range_pop()
	body()
}

// Version returns the version of the library that is loaded.
func Version() (major, minor, patch int) {
	version := int(C.mgpu_version())
	return version / 10000, version / 100 % 100, version % 100
}
