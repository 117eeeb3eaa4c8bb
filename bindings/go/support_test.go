package mgpu_test

import (
	"errors"
	"math/big"
	"math/bits"
	"math/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"mgpu"
)

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t *testing.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:min(len(got), 16)], want[:min(len(want), 16)])
	}
}

func refused(t *testing.T, err error, status mgpu.Status, words string) {
	t.Helper()
	if !errors.Is(err, status) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want status %d with %q", err, status, words)
	}
}

func second[T any](_ T, err error) error { return err }

// deviceList names three logical devices: those of MGPU_DEVICES in turn, or else all of the first GPU,
// or else of the CPU.
func deviceList() string {
	named := strings.Trim(os.Getenv("MGPU_DEVICES"), ",")
	if named != "" && named != "auto" && named != "all" {
		return strings.Join(strings.Split(strings.Repeat(named+",", 3), ",")[:3], ",")
	}
	gpu, err := mgpu.Open("0")
	if err != nil {
		if os.Getenv("MGPU_REQUIRE_GPU") == "1" {
			panic(err)
		}
		return "cpu,cpu,cpu"
	}
	gpu.Close()
	return "0,0,0"
}

func open(t *testing.T) (*mgpu.Context, mgpu.Streams) {
	context := must(mgpu.Open(deviceList()))
	streams := must(context.NewStreams())
	t.Cleanup(func() {
		streams.Close()
		context.Close()
	})
	return context, streams
}

func iota64(first, count int) []uint64 {
	values := make([]uint64, count)
	for i := range values {
		values[i] = uint64(first + i)
	}
	return values
}

// randomLimbs returns a limb of n residues for each of the primes.
func randomLimbs(seed, n int, primes ...uint64) (values []uint64) {
	source := rand.New(rand.NewSource(int64(seed)))
	for i := 0; i < n*len(primes); i++ {
		values = append(values, source.Uint64()%primes[i/n])
	}
	return values
}

func mulAdd(a, b, c, q uint64) uint64 {
	high, low := bits.Mul64(a, b)
	low, carry := bits.Add64(low, c, 0)
	return bits.Rem64(high+carry, low, q)
}

// evaluate returns the polynomial's values at count points: first, first*step, and so on.
func evaluate(coefficients []uint64, count int, first, step, q uint64) []uint64 {
	values := make([]uint64, count)
	for i, x := 0, first; i < count; i, x = i+1, mulAdd(x, step, 0, q) {
		for j := len(coefficients) - 1; j >= 0; j-- {
			values[i] = mulAdd(values[i], x, coefficients[j], q)
		}
	}
	return values
}

// negacyclic returns the transforms of a batch by their definition, in natural order.
func negacyclic(plan *mgpu.Plan[uint64], data []uint64) (values []uint64) {
	n, primes, roots := plan.N(), plan.Moduli(), plan.Roots()
	for limb := 0; limb*n < len(data); limb++ {
		q, root := primes[limb%len(primes)], roots[limb%len(primes)]
		values = append(values, evaluate(data[limb*n:][:n], n, root, mulAdd(root, root, 0, q), q)...)
	}
	return values
}

// product multiplies modulo X^N + 1 and q, by the schoolbook method.
func product(a, b []uint64, q uint64) []uint64 {
	n := len(a)
	c := make([]uint64, n)
	for i := range a {
		for j, factor := range b {
			if i+j >= n {
				factor = q - factor
			}
			c[(i+j)%n] = mulAdd(a[i], factor, c[(i+j)%n], q)
		}
	}
	return c
}

// nttForm returns the transforms of limbs under those of the plan's primes, in bit-reversed order.
func nttForm(plan *mgpu.Plan[uint64], data []uint64, primes ...int) (values []uint64) {
	n := plan.N()
	for limb := 0; limb*n < len(data); limb++ {
		prime := primes[limb%len(primes)]
		q, root := plan.Moduli()[prime], plan.Roots()[prime]
		values = append(values, bitReversed(evaluate(data[limb*n:][:n], n, root, mulAdd(root, root, 0, q), q))...)
	}
	return values
}

func bitReversed[T any](values []T) []T {
	reversed := make([]T, len(values))
	for i, value := range values {
		reversed[bits.Reverse(uint(i))>>(bits.UintSize-bits.TrailingZeros(uint(len(values))))] = value
	}
	return reversed
}

func transposed[T any](matrix []T, columns int) (values []T) {
	for column := 0; column < columns; column++ {
		for i := column; i < len(matrix); i += columns {
			values = append(values, matrix[i])
		}
	}
	return values
}

func concat[T any](lists ...[]T) (all []T) {
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

func repeat[T any](list []T, count int) (all []T) {
	for i := 0; i < count; i++ {
		all = append(all, list...)
	}
	return all
}

func upload[T mgpu.Element](stream *mgpu.Stream, values []T) *mgpu.Buffer[T] {
	return must(mgpu.Upload(stream, values))
}

func output(stream *mgpu.Stream, length int) *mgpu.Buffer[uint64] {
	return must(mgpu.Allocate[uint64](stream, length))
}

func holds[T mgpu.Element](t *testing.T, buffer *mgpu.Buffer[T], want []T) {
	t.Helper()
	equal(t, must(buffer.Download()), want)
}

func invalid(t *testing.T, err error, words string) {
	t.Helper()
	refused(t, err, mgpu.ErrInvalidArgument, words)
}

func toBig(words [4]uint64) *big.Int {
	value := new(big.Int)
	for i := 3; i >= 0; i-- {
		value.Lsh(value, 64).Or(value, new(big.Int).SetUint64(words[i]))
	}
	return value
}

func negacyclicPlan(context *mgpu.Context, logN, primes int) *mgpu.Plan[uint64] {
	return must(mgpu.NewPlan(context, mgpu.Config[uint64]{
		LogN: logN, Ring: mgpu.Negacyclic, Moduli: must(mgpu.FindPrimes(primes, 55, logN)),
	}))
}

var natural = &mgpu.NTTOptions{Evaluations: mgpu.Natural}
