package fhe

import (
	"errors"

	"github.com/luxfi/accel"
)

// The client's batch functions only deal items out to these, so a number serves as a ciphertext.
type (
	Params     struct{}
	PublicKey  struct{}
	RelinKey   struct{}
	Plaintext  int
	Ciphertext int
)

var ErrInvalidInput = errors.New("invalid input")

func batchEncryptCPU(_ Params, _ *PublicKey, plaintexts []*Plaintext) (out []*Ciphertext, _ error) {
	for _, plaintext := range plaintexts {
		out = append(out, (*Ciphertext)(plaintext))
	}
	return out, nil
}

func batchEncryptGPU(_ *accel.Session, p Params, key *PublicKey, in []*Plaintext) ([]*Ciphertext, error) {
	return batchEncryptCPU(p, key, in)
}

func multiplyCPU(_ Params, a, b *Ciphertext, _ *RelinKey) (*Ciphertext, error) {
	product := *a * *b
	return &product, nil
}

var Multiply = multiplyCPU
