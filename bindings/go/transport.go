package mgpu

// #include <mgpu/mgpu.h>
// #include <stdlib.h>
// extern char* mgpuGoSendReceive(void*, void*, uint64_t, uint32_t, void*, uint64_t, uint32_t);
// extern void mgpuGoRelease(void*);
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Transport moves host memory between the ranks of a Group.
type Transport interface {
	// SendReceive fills received with a message from one rank while it sends one to another, and
	// returns when both are done. An empty side has no message. It must not use this package.
	SendReceive(received []byte, from int, sent []byte, to int) error
}

// Join opens a context of one device as that rank of a group. Calls that span the group block until
// their data has been exchanged, and cannot be captured.
func Join(options Options, rank, ranks int, transport Transport) (*Group, error) {
	if transport == nil {
		return nil, invalid("transport is nil.")
	}
	return join(options, rank, ranks, func(context *Context) error {
		cell := lend(&carrier{transport: transport})
		err := context.call(func(*runtime.Pinner) C.mgpu_status {
			return C.mgpu_join(context.raw, &C.mgpu_transport{
				struct_size:  C.sizeof_mgpu_transport,
				rank:         narrow(rank),
				rank_count:   narrow(ranks),
				state:        cell,
				send_receive: (*[0]byte)(C.mgpuGoSendReceive),
				release:      (*[0]byte)(C.mgpuGoRelease),
			})
		})
		if err != nil {
			mgpuGoRelease(cell)
		}
		return err
	})
}

// A carrier is what the library holds of a Transport.
type carrier struct {
	transport Transport
	failure   *C.char // the last, which the library reads after the call
}

func (c *carrier) fail(reason any) *C.char {
	C.free(unsafe.Pointer(c.failure))
	c.failure = C.CString(fmt.Sprint(reason))
	return c.failure
}

// The transport gets copies, which it may keep, as one that sends on a channel does.
//
//export mgpuGoSendReceive
func mgpuGoSendReceive(cell, received unsafe.Pointer, receivedBytes C.uint64_t, from C.uint32_t,
	sent unsafe.Pointer, sentBytes C.uint64_t, to C.uint32_t) (failure *C.char) {
	c := borrow[*carrier](cell)
	defer func() {
		if reason := recover(); reason != nil {
			failure = c.fail(reason)
		}
	}()
	inbox := make([]byte, receivedBytes)
	if err := c.transport.SendReceive(inbox, int(from), C.GoBytes(sent, C.int(sentBytes)), int(to)); err != nil {
		return c.fail(err)
	}
	copy(unsafe.Slice((*byte)(received), receivedBytes), inbox)
	return nil
}

//export mgpuGoRelease
func mgpuGoRelease(cell unsafe.Pointer) {
	C.free(unsafe.Pointer(borrow[*carrier](cell).failure))
	takeBack(cell)
}
