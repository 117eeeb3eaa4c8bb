#!/usr/bin/env bash
# bindings.sh [GO_CLIENT]   tests the bindings and the examples, and then the Go client
# bindings.sh --lint        runs their formatters and linters
set -euo pipefail
shopt -s extglob globstar
# shellcheck source=scripts/languages.sh
source "$(dirname "$0")/languages.sh"

[[ ${1:---lint} == --lint || -f $1 ]] || die "there is no file $1"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
install_and_use_checkout

# wraps_all LANGUAGE NEEDLESS FILE...: the files name every function, constant and field of the C
# interface, but for those that match NEEDLESS.
wraps_all() {
  local names='\bmgpu_\w+(?=\()|\bMGPU_\w+(?= = )|^  [\w* ]+ \K\w+(?=(\[\d+\])?;)' missing
  # Handles are owned and know their device, and the rest are short forms of other functions.
  local needless="reserved|mgpu_(free_all|stream_device|dist_(forward|inverse)|..._key_create)|$2"
  missing=$("$CC" -E -P "-I$prefix/include" -include mgpu/mgpu.h -x c /dev/null |
    sed -n '/mgpu_status/,$p' | grep -oP "$names" | sort -u | grep -vxE "$needless" |
    grep -vxFf <(grep -ohE '\w+' "${@:3}") || true)
  [[ -z $missing ]] || die "$1 does not wrap: ${missing//$'\n'/ }"
}

lint() {
  cd "$root/bindings/go"
  # Defaults are zero values, and pinned memory is a slice that is registered.
  wraps_all Go 'MGPU_.*_(DEFAULT|CUSTOM|EVEN|CPU)|mgpu_host_(alloc|free)' !(*_test).go
  gofmt -d . "$root/tests/go_client" | (! grep .) || die "run gofmt -w on the files above"
  go vet ./...
  cd "$root/bindings/rust"
  # Counters is the C struct itself.
  local counters='bytes_.*|.*_(live|created|allocations)'
  wraps_all Rust "$counters|MGPU_(DEVICE_.*|ERROR_INTERNAL)|mgpu_(alloc_upload|context_stream)" \
    src/**/*.rs
  cargo fmt --check
  run_cargo clippy --all-targets -- -D warnings
}

# The client is compiled as it is, among stand-ins for the rest of its module.
test_go_client() {
  cp -r "$root/tests/go_client" "$scratch/client"
  cp "$1" "$scratch/client/fhe/client.go"
  # It links -lcudart but calls nothing there, so an empty archive serves on any machine.
  ar rc "$scratch/libcudart.a"
  cd "$scratch/client"
  export CGO_LDFLAGS="-L$prefix/lib -L$scratch"
  go test -tags accel -c -o client.test ./fhe
  for devices in ${MGPU_DEVICES:+"$MGPU_DEVICES"} auto cpu,cpu,cpu; do
    echo -n "The Go client on $devices: "
    MGPU_DEVICES=$devices ./client.test
  done
}

if [[ ${1:-} == --lint ]]; then
  lint
  exit
fi
compile tests/mgpu-owners-test
"$build_dir/tests/mgpu-owners-test"
(cd "$root/bindings/go" && go test -race -count=1 . && go run ./examples/circuit)
(cd "$root/bindings/rust" && run_cargo test && run_cargo run --example opening)
run_examples "$root" "$scratch"
if (($#)); then test_go_client "$1"; fi
