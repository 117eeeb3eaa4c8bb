package mgpu

// #include <mgpu/mgpu.h>
// #include <stdlib.h>
// extern void mgpuGoCall(void*);
import "C"

import (
	"runtime"
	"runtime/cgo"
	"unsafe"
)

// lend returns a pointer that C may keep, through which borrow finds the value until takeBack.
func lend(value any) unsafe.Pointer {
	cell := (*cgo.Handle)(C.malloc(C.sizeof_uintptr_t))
	*cell = cgo.NewHandle(value)
	return unsafe.Pointer(cell)
}

func borrow[T any](cell unsafe.Pointer) T { return (*cgo.Handle)(cell).Value().(T) }

func takeBack(cell unsafe.Pointer) {
	(*cgo.Handle)(cell).Delete()
	C.free(cell)
}

// Call enqueues function, which runs on a goroutine of its own, in the stream's order. The stream
// waits for it, so it must not use this package.
func (s *Stream) Call(function func()) error {
	if function == nil {
		return invalid("function is nil.")
	}
	if err := s.refuseCapture("A host function"); err != nil {
		return err
	}
	cell := lend(function)
	err := s.call(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_stream_call(s.raw, C.mgpu_host_function(C.mgpuGoCall), cell)
	})
	if err != nil {
		takeBack(cell)
	}
	return err
}

// The calling thread is the driver's or the library's, which neither a panic nor a Close may unwind.
//
//export mgpuGoCall
func mgpuGoCall(cell unsafe.Pointer) {
	defer takeBack(cell)
	function, done := borrow[func()](cell), make(chan struct{})
	go func() {
		defer close(done)
		function()
	}()
	<-done
}
