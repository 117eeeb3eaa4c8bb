// Raises encrypted polynomials to the fourth power with BFV. The ciphertexts never leave the devices.
package main

import (
	"fmt"
	"log"
	"slices"

	"mgpu"
)

const (
	logN  = 13
	n     = 1 << logN
	items = 4
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	context := must(mgpu.Open("auto"))
	defer context.Close()
	streams, primes := must(context.NewStreams()), must(mgpu.FindPrimes(4, 50, logN))
	plan := must(mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: logN, Ring: mgpu.Negacyclic, Moduli: primes}))
	fhe := must(mgpu.NewFHE(plan, mgpu.FHEConfig{Scheme: mgpu.BFV, PlainModulus: 65537}))

	secret := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.SecretKey, 0, nil))))
	public := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.PublicKey, 0, secret))))
	relinearization := must(fhe.LoadKey(must(fhe.GenerateKey(mgpu.RelinearizationKey, 0, secret))))

	// Item i is i + X.
	plain := mgpu.Batch{Polynomials: 1, Limbs: 1, Words: make([]uint64, items*n)}
	for i := 0; i < items; i++ {
		copy(plain.Words[i*n:], []uint64{uint64(i), 1})
	}

	// A ciphertext has 2 polynomials, with a limb for each prime but the special one.
	x := must(fhe.Allocate(streams, items, 2, len(primes)-1))
	defer x.Close()
	check(fhe.EncryptOn(streams, public, x, plain))
	check(fhe.MultiplyOn(streams, relinearization, x, x, x))
	check(fhe.MultiplyOn(streams, relinearization, x, x, x))
	check(fhe.DecryptOn(streams, secret, plain, x))

	got, want := plain.Words[3*n:][:6], []uint64{81, 108, 54, 12, 1, 0}
	if !slices.Equal(got, want) {
		log.Fatalf("got %v, want %v", got, want)
	}
	fmt.Println("Go: (3 + X)^4 has the coefficients", got[:5])
}
