# shellcheck shell=bash
# Builds programs in C, C++, Go and Rust against an installed libmgpu.

# shellcheck source=scripts/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"

# Despite its name, conda-forge's go-nocgo has cgo: it only comes without a C compiler of its own.
need_go() {
  have go && at_least go1.21 "$(go env GOVERSION)" && return
  install_pinned go-nocgo || die "Go 1.21 is missing: install it, or micromamba, and run again"
}

# use_prefix PREFIX: lets compilers and the loader find the library there.
use_prefix() {
  need pkg-config pkg-config
  need_go
  need cargo rust
  export PKG_CONFIG_PATH=$1/lib/pkgconfig:${PKG_CONFIG_PATH:-} CMAKE_PREFIX_PATH=$1
  export LD_LIBRARY_PATH=$1/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/bindings/rust/target}
  # Go's cache sees neither a changed header nor a changed answer from pkg-config.
  CGO_CFLAGS="-O2 -DMGPU_INSTALL=$({ echo "$1" && cat "$1"/include/mgpu/*.h; } | cksum | tr ' ' _)"
  export CGO_CFLAGS CGO_ENABLED=1 CC=${CC:-cc}
}

# Sets prefix to an install of this checkout's library, for this machine, and uses it.
install_and_use_checkout() {
  prefix=$root/build-prefix
  choose_archs '' ''
  install_library "$prefix"
  use_prefix "$prefix"
}

# run_cargo COMMAND [ARGUMENT...]: with the crates that Debian packages, where they are installed.
run_cargo() {
  local crates=/usr/share/cargo/registry source=()
  if compgen -G "$crates/bindgen-*" >/dev/null && compgen -G "$crates/pkg-config-*" >/dev/null; then
    source=(--offline --config 'source.crates-io.replace-with="system"'
      --config "source.system.directory=\"$crates\"")
  fi
  cargo "$1" --quiet --jobs "$jobs" "${source[@]}" "${@:2}"
}

# run_examples SOURCE_TREE SCRATCH: each example compares its transform with a known answer.
run_examples() {
  local flags
  need cmake cmake
  read -ra flags < <(pkg-config --cflags --libs mgpu)
  "$CC" -std=c99 -Wall -Wextra -pedantic -Werror "$1/examples/c/ntt.c" "${flags[@]}" -o "$2/ntt"
  "$2/ntt"
  cmake -S "$1/examples/cpp" -B "$2/cpp" >/dev/null
  cmake --build "$2/cpp" >/dev/null
  "$2/cpp/ntt"
  (cd "$1/bindings/go" && go run ./examples/ntt)
  (cd "$1/bindings/rust" && run_cargo run --example ntt)
}
