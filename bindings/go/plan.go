package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
	"slices"
	"unsafe"
)

// Word is a residue. A 256-bit one is four words, the least significant first. Named types will do,
// such as the Element of gnark-crypto's fields.
//
// Data may be in Montgomery form. A constant never is: a modulus, root, shift, point or scalar is the
// plain integer, whatever its type does elsewhere.
type Word interface {
	~uint32 | ~uint64 | ~[1]uint32 | ~[1]uint64 | ~[4]uint64
}

// Ring is the ring of polynomials that a transform belongs to.
type Ring uint32

// The rings.
const (
	Cyclic     Ring = C.MGPU_CYCLIC     // modulo X^N - 1
	Negacyclic Ring = C.MGPU_NEGACYCLIC // modulo X^N + 1
)

// Field names a prime.
type Field uint32

// The named fields. Those of the curves are their scalar fields.
const (
	BabyBear   Field = C.MGPU_FIELD_BABYBEAR
	KoalaBear  Field = C.MGPU_FIELD_KOALABEAR
	Goldilocks Field = C.MGPU_FIELD_GOLDILOCKS
	BN254      Field = C.MGPU_FIELD_BN254
	BLS12381   Field = C.MGPU_FIELD_BLS12_381
	BLS12377   Field = C.MGPU_FIELD_BLS12_377
	PastaFp    Field = C.MGPU_FIELD_PASTA_FP // Pallas's base field, and Vesta's scalars
	PastaFq    Field = C.MGPU_FIELD_PASTA_FQ // Vesta's base field, and Pallas's scalars
	Stark252   Field = C.MGPU_FIELD_STARK252
)

// Preset names the library whose roots and coset shifts to use.
type Preset uint32

// The presets. The default is SEAL for a negacyclic plan, else the smallest primitive root's.
const (
	SEAL     Preset = C.MGPU_PRESET_SEAL
	Lattigo  Preset = C.MGPU_PRESET_LATTIGO
	Plonky2  Preset = C.MGPU_PRESET_PLONKY2
	Plonky3  Preset = C.MGPU_PRESET_PLONKY3
	Gnark    Preset = C.MGPU_PRESET_GNARK
	Arkworks Preset = C.MGPU_PRESET_ARKWORKS
	Sppark   Preset = C.MGPU_PRESET_SPPARK
)

// Config describes transforms of 2^LogN points, modulo each of the Moduli or in a Field.
type Config[T Word] struct {
	LogN   int
	Ring   Ring
	Field  Field // in place of Moduli
	Moduli []T
	Preset Preset
	Coset  bool // evaluate on the coset of the generator or the preset

	// Each has an entry for each prime, or is left to the preset.
	Roots, Generators, Shifts []T
}

func toWords[T Word](values []T) []C.uint64_t {
	if bytesOf[T](1) == 4 {
		small := unsafe.Slice((*uint32)(addressOf(values)), len(values))
		return convert(small, func(value uint32) C.uint64_t { return C.uint64_t(value) })
	}
	return unsafe.Slice((*C.uint64_t)(addressOf(values)), bytesOf[T](len(values))/8)
}

func fromWords[T Word](words *C.uint64_t, count int) []T {
	if bytesOf[T](1) == 4 {
		small := convert(unsafe.Slice(words, count), func(word C.uint64_t) uint32 { return uint32(word) })
		return unsafe.Slice((*T)(addressOf(small)), count)
	}
	return slices.Clone(unsafe.Slice((*T)(unsafe.Pointer(words)), count))
}

func (c *Config[T]) validate() error {
	primes := max(len(c.Moduli), 1)
	for _, list := range [][]T{c.Roots, c.Generators, c.Shifts} {
		if len(list) != 0 && len(list) != primes {
			return invalid("There are %d roots, generators or shifts for %d primes; give one for each.",
				len(list), primes)
		}
	}
	return nil
}

func (c *Config[T]) raw(pinner *runtime.Pinner) *C.mgpu_ntt_config {
	return &C.mgpu_ntt_config{
		struct_size:   C.sizeof_mgpu_ntt_config,
		log_n:         narrow(c.LogN),
		ring:          C.uint32_t(c.Ring),
		field:         C.uint32_t(c.Field),
		moduli:        pinned(pinner, toWords(c.Moduli)),
		modulus_count: narrow(len(c.Moduli)),
		element_bytes: C.uint32_t(bytesOf[T](1)),
		preset:        C.uint32_t(c.Preset),
		coset:         flagIf(c.Coset, 1),
		roots:         pinned(pinner, toWords(c.Roots)),
		generators:    pinned(pinner, toWords(c.Generators)),
		shifts:        pinned(pinner, toWords(c.Shifts)),
	}
}

// Plan holds the tables of a transform on every device of its context.
//
// Its methods work on batches laid out [polynomial][limb][N], with a limb for each prime, and take
// the number of polynomials from the length of the data.
type Plan[T Word] struct {
	*handle
	raw     *C.mgpu_ntt_plan
	context *Context
	config  Config[T]
	tables  uint64
}

// NewPlan checks the primes and roots, and puts the tables on every device.
func NewPlan[T Word](context *Context, config Config[T]) (*Plan[T], error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	var raw *C.mgpu_ntt_plan
	var tables uint64
	h, err := handleOf(context).child("plan", func(pinner *runtime.Pinner) C.mgpu_status {
		status := C.mgpu_ntt_plan_create(context.raw, config.raw(pinner), &raw)
		if status != C.MGPU_SUCCESS {
			return status
		}
		info := C.mgpu_ntt_plan_info{struct_size: C.sizeof_mgpu_ntt_plan_info}
		status = C.mgpu_ntt_plan_get_info(raw, &info)
		count := int(info.modulus_count)
		config.Moduli, config.Roots = fromWords[T](info.moduli, count), fromWords[T](info.roots, count)
		config.Shifts, tables = fromWords[T](info.shifts, count), uint64(info.table_bytes)
		return status
	}, func() { C.mgpu_ntt_plan_destroy(raw) })
	if err != nil {
		return nil, err
	}
	return &Plan[T]{h, raw, context, config, tables}, nil
}

// Close releases it once nothing uses it any more. It always returns nil.
func (p *Plan[T]) Close() error { return handleOf(p).Close() }

// Raw returns the mgpu_ntt_plan*, or nil after Close.
func (p *Plan[T]) Raw() unsafe.Pointer { return handleOf(p).ifOpen(unsafe.Pointer(orZero(p).raw)) }

// N returns the number of points.
func (p *Plan[T]) N() int { return 1 << orZero(p).config.LogN }

// Moduli returns the primes.
func (p *Plan[T]) Moduli() []T { return slices.Clone(orZero(p).config.Moduli) }

// Roots returns the root of unity of each prime.
func (p *Plan[T]) Roots() []T { return slices.Clone(orZero(p).config.Roots) }

// Shifts returns the coset shift of each prime, which is 1 without a coset.
func (p *Plan[T]) Shifts() []T { return slices.Clone(orZero(p).config.Shifts) }

// TableBytes returns the most memory that the plan holds on one device.
func (p *Plan[T]) TableBytes() uint64 { return orZero(p).tables }

// FindPrimes returns the largest primes of exactly that many bits which have a negacyclic transform
// of 2^logN points, largest first.
func FindPrimes(count, bits, logN int) ([]uint64, error) {
	if count <= 0 || count > 1<<24 {
		return nil, invalid("count is %d; it must be from 1 to 2^24.", count)
	}
	primes := make([]uint64, count)
	err := check(func(*runtime.Pinner) C.mgpu_status {
		return C.mgpu_find_primes((*C.uint64_t)(&primes[0]), narrow(count), narrow(bits), narrow(logN))
	})
	if err != nil {
		return nil, err
	}
	return primes, nil
}
