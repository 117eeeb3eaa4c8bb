module mgpu

go 1.21
