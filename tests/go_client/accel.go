// Package accel stands in for the module of Lux's Go client of the multi_gpu_* functions.
// `./dev bindings GO_CLIENT` puts that file into a temporary copy of fhe/, and runs the tests there.
package accel

// Session is the client's single-GPU path.
type Session struct{}

// NewSession always succeeds.
func NewSession() (*Session, error) { return &Session{}, nil }

// Close does nothing.
func (*Session) Close() {}
