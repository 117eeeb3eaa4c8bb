#!/usr/bin/env bash
# Runs the examples and the binding tests of the first release, unchanged, on today's library. Each is
# built twice: with that release's headers or bindings, and with today's.
set -euo pipefail
# shellcheck source=scripts/languages.sh
source "$(dirname "$0")/languages.sh"

release=4001c9d
git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null ||
  die "this checkout lacks commit $release; fetch the history, as with git fetch --unshallow"
install_and_use_checkout

# In one place from run to run, so that the caches of Go and Cargo serve.
old=$root/build-released
rm -rf "$old"
mkdir "$old"
git -C "$root" archive $release bindings examples include tests/owners.cpp | tar -xC "$old"
cd "$old"

# c_programs INCLUDE_FOLDER
c_programs() {
  local source flags=(-w -DMGPU_HAVE_CUDA=0 "-I$1" "-L$prefix/lib" -lmgpu -pthread -o program)
  for source in examples/{c/ntt,topology}.c tests/owners.cpp \
    examples/{cpp/ntt,encrypted_product,example,scatter_gather/main}.cpp; do
    case $source in
      *.c) "$CC" -std=c99 "$source" "${flags[@]}" ;;
      *) "${CXX:-c++}" -std=c++20 "$source" "${flags[@]}" ;;
    esac
    MGPU_DEVICES=cpu,cpu,cpu ./program >/dev/null || die "$source fails with the headers in $1"
  done
  have mpicc || return 0
  mpicc examples/cluster.c "${flags[@]}" -lmgpu_mpi
  MGPU_DEVICES=cpu OMPI_MCA_plm_rsh_agent=false OMPI_MCA_btl=self,vader \
    OMPI_MCA_oob_tcp_if_include=lo mpirun --oversubscribe -n 2 ./program 12 >/dev/null
}

go_and_rust() {
  (cd bindings/go && go test -count=1 . && go run ./examples/ntt)
  (cd bindings/rust && run_cargo test --test api && run_cargo run --example ntt)
}

echo "== with the headers and bindings of $release"
c_programs "$old/include"
go_and_rust

echo "== with today's"
c_programs "$prefix/include"
find bindings/go -maxdepth 1 -name '*.go' ! -name '*_test.go' -delete
printf 'module released\ngo 1.21\nrequire mgpu v0.0.0\nreplace mgpu => "%s"\n' "$root/bindings/go" \
  >bindings/go/go.mod
rm -r bindings/rust/{src,sys,Cargo.lock}
cat >bindings/rust/Cargo.toml <<END
package = { name = "released", version = "0.0.0", edition = "2021" }
dependencies.mgpu.path = "$root/bindings/rust"
[workspace]
END
go_and_rust
