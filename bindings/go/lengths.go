package mgpu

import (
	"math"
	"math/bits"
)

// The library knows the size of an allocation, but not that of a slice or a view. So every call
// checks here that what the library will touch lies within its arguments.

// An axis is a dimension of an array: so many steps, of so many elements.
type axis struct{ count, stride int }

// checkLength checks that length elements have room for an array, and no more if exact is set.
func checkLength(name string, length int, exact bool, axes ...axis) error {
	span, empty := 1, false
	for _, a := range axes {
		if a.count < 0 || a.stride < 0 {
			return invalid("%s has a count of %d with a stride of %d; neither can be negative.", name, a.count, a.stride)
		}
		high, reach := bits.Mul64(uint64(max(a.count-1, 0)), uint64(a.stride))
		if high != 0 || reach > uint64(math.MaxInt-span) {
			return invalid("The size of %s overflows; check its counts and strides.", name)
		}
		span, empty = span+int(reach), empty || a.count == 0
	}
	if empty {
		span = 0
	}
	if length < span || exact && length != span {
		return invalid("%s has %d elements, but must have %d.", name, length, span)
	}
	return nil
}

// batchOf returns how many polynomials fill that length.
func batchOf(length, limbs, n int) (int, error) {
	if limbs < 1 || length%n != 0 || length/n%limbs != 0 {
		return 0, invalid("The data has %d elements; it must be polynomials of %d limbs of %d.", length,
			limbs, n)
	}
	return length / n / limbs, nil
}
