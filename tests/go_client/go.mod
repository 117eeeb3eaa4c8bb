module github.com/luxfi/accel

go 1.21
