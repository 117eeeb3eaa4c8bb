package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"math"
	"runtime"
	"unsafe"
)

// Element is what a Buffer can hold. A 256-bit value is four words, the least significant first.
type Element interface{ ~uint8 | ~uint16 | Word }

// Buffer is an array in the memory of one device, or a view of part of one.
type Buffer[T Element] struct {
	*handle
	memory  *allocation
	pointer unsafe.Pointer
	length  int
	view    bool
}

func bytesOf[T Element](count int) C.uint64_t {
	var element T
	return C.uint64_t(count) * C.uint64_t(unsafe.Sizeof(element))
}

func addressOf[T Element](values []T) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(values))
}

// NewBuffer enqueues the allocation of length zeros on the stream's device.
func NewBuffer[T Element](stream *Stream, length int) (*Buffer[T], error) {
	return allocate[T](stream, length, func(pointer *unsafe.Pointer) C.mgpu_status {
		status := C.mgpu_alloc(stream.raw, pointer, bytesOf[T](length))
		if status == C.MGPU_SUCCESS {
			status = C.mgpu_memset(stream.raw, *pointer, 0, bytesOf[T](length))
		}
		return status
	})
}

// Allocate is NewBuffer for an output: it spends no time on zeros, and holds whatever was there.
func Allocate[T Element](stream *Stream, length int) (*Buffer[T], error) {
	return allocate[T](stream, length, func(pointer *unsafe.Pointer) C.mgpu_status {
		return C.mgpu_alloc(stream.raw, pointer, bytesOf[T](length))
	})
}

// Upload returns a copy of values on the stream's device. It blocks.
func Upload[T Element](stream *Stream, values []T) (*Buffer[T], error) {
	bytes := bytesOf[T](len(values))
	return allocate[T](stream, len(values), func(pointer *unsafe.Pointer) C.mgpu_status {
		return C.mgpu_alloc_upload(stream.raw, pointer, bytes, addressOf(values), bytes)
	})
}

func allocate[T Element](stream *Stream, length int,
	create func(*unsafe.Pointer) C.mgpu_status) (buffer *Buffer[T], err error) {
	if length < 0 || C.uint64_t(length) > math.MaxInt64/bytesOf[T](1) {
		return nil, invalid("length is %d, which no memory can have.", length)
	}
	if err := stream.refuseCapture("Making a buffer"); err != nil {
		return nil, err
	}
	err = using(func() error {
		var pointer unsafe.Pointer
		if err := check(func(*runtime.Pinner) C.mgpu_status { return create(&pointer) }); err != nil {
			C.mgpu_free(stream.raw, pointer)
			return err
		}
		stream.users.Add(1)
		memory := &allocation{
			pointer: pointer, context: stream.context, device: stream.device, last: stream,
		}
		buffer = &Buffer[T]{newHandle("buffer", memory.free), memory, pointer, length, false}
		return nil
	}, stream.handle)
	return buffer, err
}

func (a *allocation) free() {
	C.mgpu_free(a.last.raw, a.pointer)
	release(a.last.handle)
}

func (b *Buffer[T]) owned() ownedMemory {
	if b == nil {
		return ownedMemory{}
	}
	return ownedMemory{b.handle, b.memory}
}

func (b *Buffer[T]) extent() extent { return extent{b.Pointer(), b.Len(), int(bytesOf[T](1))} }

// Close frees the buffer, and so ends its views, after the work that is queued on it. On a view it
// does nothing. It always returns nil.
func (b *Buffer[T]) Close() error {
	if orZero(b).view {
		return nil
	}
	return handleOf(b).Close()
}

// View returns length elements from offset on, as a buffer that shares the memory of b.
func (b *Buffer[T]) View(offset, length int) (*Buffer[T], error) {
	if err := present(b); err != nil {
		return nil, err
	}
	if err := fits(offset, length, b.length); err != nil {
		return nil, err
	}
	return &Buffer[T]{b.handle, b.memory, unsafe.Add(b.pointer, bytesOf[T](offset)), length, true}, nil
}

// Cast returns a view of the same bytes as elements of another type.
func Cast[To, From Element](b *Buffer[From]) (*Buffer[To], error) {
	if err := present(b); err != nil {
		return nil, err
	}
	bytes, size := bytesOf[From](b.length), bytesOf[To](1)
	if bytes%size != 0 {
		return nil, invalid("The buffer has %d bytes, which are no whole elements of %d.", bytes, size)
	}
	return &Buffer[To]{b.handle, b.memory, b.pointer, int(bytes / size), true}, nil
}

func fits(offset, count, length int) error {
	if offset < 0 || count < 0 || offset > length-count {
		return invalid("%d elements from offset %d do not fit in a buffer of %d.", count, offset, length)
	}
	return nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return orZero(b).length }

// Device returns the index of the buffer's device.
func (b *Buffer[T]) Device() int { return orZero(orZero(b).memory).device }

// Pointer returns the device address, for use inside Stream.Run.
func (b *Buffer[T]) Pointer() unsafe.Pointer { return orZero(b).pointer }

func (b *Buffer[T]) words() *C.uint64_t { return (*C.uint64_t)(b.Pointer()) }

// Write overwrites the elements from offset on, after the work queued on the buffer. It blocks.
func (b *Buffer[T]) Write(offset int, values []T) error {
	return b.access(offset, len(values), func(stream *C.mgpu_stream, at unsafe.Pointer) C.mgpu_status {
		return C.mgpu_upload(stream, at, addressOf(values), bytesOf[T](len(values)))
	})
}

// Read waits for the work queued on the buffer, and fills values from offset on.
func (b *Buffer[T]) Read(offset int, values []T) error {
	return b.access(offset, len(values), func(stream *C.mgpu_stream, at unsafe.Pointer) C.mgpu_status {
		return C.mgpu_download(stream, addressOf(values), at, bytesOf[T](len(values)))
	})
}

// Download waits for the work queued on the buffer, and returns all its elements.
func (b *Buffer[T]) Download() ([]T, error) {
	values := make([]T, b.Len())
	if err := b.Read(0, values); err != nil {
		return nil, err
	}
	return values, nil
}

func (b *Buffer[T]) access(offset, count int,
	copy func(*C.mgpu_stream, unsafe.Pointer) C.mgpu_status) error {
	part, err := b.View(offset, count)
	if err != nil {
		return err
	}
	return b.call(func(*runtime.Pinner) C.mgpu_status {
		b.memory.mutex.Lock()
		defer b.memory.mutex.Unlock()
		return copy(b.memory.last.raw, part.pointer)
	})
}

// FillBytes enqueues setting every byte to value.
func (b *Buffer[T]) FillBytes(stream *Stream, value byte) error {
	return Streams{stream}.enqueue([]Memory{b}, func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_memset(stream.raw, b.pointer, C.uint8_t(value), bytesOf[T](b.length))
	})
}

// Copy enqueues a copy between buffers of one length. The streams include one of each device.
func Copy[T Element](streams Streams, out, in *Buffer[T]) error {
	if out.Len() != in.Len() {
		return invalid("out has %d elements and in has %d; they must be equal.", out.Len(), in.Len())
	}
	return streams.enqueue([]Memory{out, in}, func(*runtime.Pinner) C.mgpu_status {
		to, from := streams.streamFor(out.memory), streams.streamFor(in.memory)
		return C.mgpu_p2p_copy(to.context.raw, to.raw, from.raw, out.Pointer(), narrow(to.device),
			in.Pointer(), narrow(from.device), bytesOf[T](in.Len()))
	})
}
