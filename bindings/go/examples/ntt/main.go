// Evaluates 1 + 2X + 3X^2 + 4X^3 at the fourth roots of unity modulo 17.
package main

import (
	"fmt"
	"log"
	"slices"

	"mgpu"
)

func run() error {
	context, err := mgpu.Open("auto")
	if err != nil {
		return err
	}
	defer context.Close()

	plan, err := mgpu.NewPlan(context, mgpu.Config[uint64]{LogN: 2, Moduli: []uint64{17}})
	if err != nil {
		return err
	}
	defer plan.Close()

	data := []uint64{1, 2, 3, 4}
	if err := plan.Forward(data, &mgpu.NTTOptions{Evaluations: mgpu.Natural}); err != nil {
		return err
	}
	if want := []uint64{10, 6, 15, 7}; !slices.Equal(data, want) {
		return fmt.Errorf("got %v, want %v", data, want)
	}
	fmt.Println("Go:", data)
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
