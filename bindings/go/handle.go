package mgpu

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// A handle counts the users of a C object: its owner until Close, the calls under way, and the
// objects made from it. The last of them destroys it.
type handle struct {
	kind    string
	users   atomic.Int64
	closed  atomic.Bool
	destroy func()
}

// An object is a pointer, perhaps nil, to a struct that embeds a handle.
type object interface{ own() *handle }

func (h *handle) own() *handle { return h }

// handleOf is nil for a nil object, as for a zero value.
func handleOf(o object) *handle {
	if reflect.ValueOf(o).IsNil() {
		return nil
	}
	return o.own()
}

// present refuses nil objects and zero values, before their fields are read.
func present(objects ...object) error {
	for _, o := range objects {
		if handleOf(o) == nil {
			return invalid("An argument is nil or a zero value; make it with this package's functions.")
		}
	}
	return nil
}

// ifOpen returns the C handle, or nil once that may be gone.
func (h *handle) ifOpen(raw unsafe.Pointer) unsafe.Pointer {
	if h == nil || h.closed.Load() {
		return nil
	}
	return raw
}

// newHandle keeps the parents, which the caller is using, until it has run destroy. That function
// must not refer to the handle, or the collector would never close it.
func newHandle(kind string, destroy func(), parents ...*handle) *handle {
	for _, parent := range parents {
		parent.users.Add(1)
	}
	h := &handle{kind: kind, destroy: func() {
		destroy()
		release(parents...)
	}}
	h.users.Store(1)
	runtime.SetFinalizer(h, (*handle).Close)
	return h
}

// Close releases the object once nothing uses it any more. It always returns nil.
func (h *handle) Close() error {
	if h != nil && h.closed.CompareAndSwap(false, true) {
		runtime.SetFinalizer(h, nil)
		release(h)
	}
	return nil
}

func (h *handle) acquire() error {
	if h == nil {
		return present(h)
	}
	for {
		users := h.users.Load()
		if h.closed.Load() {
			return &Error{ErrInvalidState, "The " + h.kind + " is closed."}
		}
		if h.users.CompareAndSwap(users, users+1) {
			return nil
		}
	}
}

func release(handles ...*handle) {
	for _, h := range handles {
		if h.users.Add(-1) == 0 {
			h.destroy()
		}
	}
}

// using runs body if all the handles are open, and keeps them alive meanwhile.
func using(body func() error, handles ...*handle) error {
	for _, h := range handles {
		if err := h.acquire(); err != nil {
			return err
		}
		defer release(h)
	}
	return body()
}

// checkUsing makes a C call on the objects.
func checkUsing(call cCall, handles ...*handle) error {
	return using(func() error { return check(call) }, handles...)
}

func (h *handle) call(call cCall) error { return checkUsing(call, h) }

// child makes an object that outlives the Close of h.
func (h *handle) child(kind string, create cCall, destroy func()) (made *handle, err error) {
	err = using(func() error {
		err := check(create)
		if err == nil {
			made = newHandle(kind, destroy, h)
		}
		return err
	}, h)
	return made, err
}
