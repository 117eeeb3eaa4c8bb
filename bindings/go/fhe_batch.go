package mgpu

// #include <mgpu/mgpu.h>
import "C"

import (
	"runtime"
)

// Batch is plaintexts or ciphertexts of one shape, packed as [item][polynomial][limb][N], in Words on
// the host or in Shards on the devices.
//
// A BFV plaintext is one limb of coefficients modulo the plain modulus, and BFV ciphertexts are
// coefficients. CKKS plaintexts and ciphertexts are in NTT form.
type Batch struct {
	Polynomials int // 1 for a plaintext; 2 for a ciphertext, or 3 before relinearization
	Limbs       int
	Words       []uint64
	Shards      Shards[uint64] // whole items on each device, as many as in a call's other batches
	StoredLimbs int            // CKKS: the limbs of a polynomial in memory; 0 means Limbs
}

// AtLevel returns a CKKS batch that uses only the first limbs of each polynomial of b, in the same
// memory. On the host it can only be an input.
func (b Batch) AtLevel(limbs int) Batch {
	b.Limbs, b.StoredLimbs = limbs, b.stored()
	return b
}

func (b Batch) stored() int { return orDefault(b.StoredLimbs, b.Limbs) }

// Close closes the Shards.
func (b Batch) Close() error { return b.Shards.Close() }

// Download waits for the work queued on the Shards, and returns the batch in Words.
func (b Batch) Download() (Batch, error) {
	if b.Shards == nil {
		return b, nil
	}
	words := make([]uint64, b.Shards.Len())
	rest := words
	for _, shard := range b.Shards {
		if err := shard.Read(0, rest[:shard.Len()]); err != nil {
			return Batch{}, err
		}
		rest = rest[shard.Len():]
	}
	b.Words, b.Shards = words, nil
	return b, nil
}

// Allocate returns a batch for an output of count items, divided evenly among the devices. It holds
// whatever was there.
func (f *FHE) Allocate(streams Streams, count, polynomials, limbs int) (Batch, error) {
	return f.allocate(streams, count, Batch{Polynomials: polynomials, Limbs: limbs})
}

// Upload returns a copy of a batch in Words, divided as by Allocate. It blocks.
func (f *FHE) Upload(streams Streams, batch Batch) (Batch, error) {
	count, err := f.hostCount(batch)
	if err != nil {
		return Batch{}, err
	}
	resident, err := f.allocate(streams, count, batch)
	if err != nil {
		return Batch{}, err
	}
	rest := batch.Words
	for _, shard := range resident.Shards {
		if err := shard.Write(0, rest[:shard.Len()]); err != nil {
			resident.Close()
			return Batch{}, err
		}
		rest = rest[shard.Len():]
	}
	return resident, nil
}

func (f *FHE) allocate(streams Streams, count int, like Batch) (_ Batch, err error) {
	if err := f.checkShape(like); err != nil {
		return Batch{}, err
	}
	size, lengths := like.Polynomials*like.stored()*f.n, make([]int, f.context.devices)
	if count < 0 || count > 1<<48/size {
		return Batch{}, invalid("count is %d, which no memory can have.", count)
	}
	for i := range lengths {
		lengths[i] = (count + len(lengths) - 1 - i) / len(lengths) * size
	}
	like.Words = nil
	if like.Shards, err = AllocateShards[uint64](streams, lengths); err != nil {
		return Batch{}, err
	}
	return like, nil
}

func (f *FHE) checkShape(b Batch) error {
	if err := present(f); err != nil {
		return err
	}
	if b.Polynomials < 1 || b.Polynomials > 3 || b.Limbs < 1 || b.Limbs > f.limbs {
		return invalid("A batch has %d polynomials of %d limbs; give 1 to 3, of 1 to %d.",
			b.Polynomials, b.Limbs, f.limbs)
	}
	if b.stored() < b.Limbs || b.stored() > f.primes {
		return invalid("A batch uses %d limbs and stores %d; it must store from that many to %d.",
			b.Limbs, b.stored(), f.primes)
	}
	return nil
}

// hostCount returns the number of items in Words.
func (f *FHE) hostCount(b Batch) (int, error) {
	if err := f.checkShape(b); err != nil {
		return 0, err
	}
	if b.Shards != nil {
		return 0, invalid("The batch has Shards; Download it, or use a method whose name ends in On.")
	}
	return batchOf(len(b.Words), b.Polynomials*b.stored(), f.n)
}

// A checkedBatch has count items, with counts[g] of them on device g unless it is on the host.
type checkedBatch struct {
	Batch
	count  int
	counts []int
}

func (f *FHE) checkBatch(b Batch) (c checkedBatch, err error) {
	c.Batch = b
	if b.Shards == nil {
		c.count, err = f.hostCount(b)
		return c, err
	}
	if err := f.checkShape(b); err != nil {
		return c, err
	}
	if len(b.Words) != 0 || len(b.Shards) != f.context.devices {
		return c, invalid("A batch has %d Words and %d Shards; give only words, or a shard for each of %d devices.",
			len(b.Words), len(b.Shards), f.context.devices)
	}
	for _, shard := range b.Shards {
		count, err := batchOf(shard.Len(), b.Polynomials*b.stored(), f.n)
		if err != nil {
			return c, err
		}
		c.count, c.counts = c.count+count, append(c.counts, count)
	}
	return c, nil
}

func (c checkedBatch) raw(pinner *runtime.Pinner) *C.mgpu_fhe_batch {
	raw := &C.mgpu_fhe_batch{
		struct_size:       C.sizeof_mgpu_fhe_batch,
		polynomials:       narrow(c.Polynomials),
		limb_count:        narrow(c.Limbs),
		count:             wide(c.count),
		host:              pinned(pinner, toWords(c.Words)),
		parts:             pinned(pinner, convert(c.Shards, (*Buffer[uint64]).words)),
		counts:            pinned(pinner, convert(c.counts, wide)),
		stored_limb_count: wide(c.StoredLimbs),
	}
	pinner.Pin(raw)
	return raw
}

// evaluate makes a call with C batches that describe exactly the memory of batches.
func (f *FHE) evaluate(streams Streams, handles []*handle, batches []Batch,
	call func([]*C.mgpu_fhe_batch) C.mgpu_status) error {
	var checked []checkedBatch
	var buffers []Memory
	for _, batch := range batches {
		c, err := f.checkBatch(batch)
		if err != nil {
			return err
		}
		if checked = append(checked, c); c.count != checked[0].count {
			return invalid("The batches have %d and %d items; they must be equal.", checked[0].count, c.count)
		}
		buffers = append(buffers, batch.Shards.memory()...)
	}
	withBatches := func(pinner *runtime.Pinner) C.mgpu_status {
		return call(convert(checked, func(c checkedBatch) *C.mgpu_fhe_batch { return c.raw(pinner) }))
	}
	if len(streams) == 0 && len(buffers) == 0 {
		return checkUsing(withBatches, handles...)
	}
	if err := streams.expect(f.context.devices); err != nil {
		return err
	}
	return streams.enqueue(buffers, withBatches, handles...)
}
