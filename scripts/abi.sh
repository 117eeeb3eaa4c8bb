#!/usr/bin/env bash
# abi.sh check LIBRARY   compares the headers with the baseline, and the library with the headers
# abi.sh record          makes the headers the baseline
#
# abidiff reads types from debugging information. It gets them from a stand-in for the library,
# compiled from the headers' prototypes, which is quick to make and holds no private type.
set -euo pipefail
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"
have abidiff || die "abidiff is missing: install your system's abigail-tools or libabigail"

baseline=$root/capi/abi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C

printf '#include <mgpu/%s>\n' mgpu.h multi_gpu.h >mgpu.c
gcc -I"$root/include" -std=c99 -pedantic -Wall -Werror -fsyntax-only -aux-info prototypes mgpu.c
sed -nE 's|^/\* .*/mgpu/[^ ]* \*/ extern (.*);$|\1 {}|p' prototypes >>mgpu.c
gcc -I"$root/include" -std=c2x -w -g -fno-eliminate-unused-debug-types -shared -fPIC mgpu.c \
  -Wl,-soname,libmgpu.so.0,--version-script="$root/capi/exports.map" -o libmgpu.so
readelf --debug-dump=info libmgpu.so |
  awk '/DW_AT_name/ { name = $NF } /DW_AT_const_value/ && name ~ /^MGPU_/ { print name, $NF }' |
  sort >constants.txt

exports() { nm --dynamic --defined-only "$1" | cut -d' ' -f3 | sort; }

# New functions and constants break no caller. A struct that has grown is reported all the same.
keeps_baseline() {
  local status=0
  abidiff --no-architecture --no-added-syms --leaf-changes-only "$baseline/functions.xml" \
    libmgpu.so || status=1
  if comm -23 "$baseline/constants.txt" constants.txt | grep .; then status=1; fi
  return $status
}

case $1 in
  check)
    diff <(exports libmgpu.so) <(exports "$2") ||
      die "the headers declare (<) other functions than the library exports (>)"
    keeps_baseline ||
      die "the ABI has changed. If only structs have grown, at their ends, run ./dev abi"
    ;;
  record)
    keeps_baseline || true
    mkdir -p "$baseline"
    abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
      --type-id-style hash --out-file "$baseline/functions.xml" libmgpu.so
    cp constants.txt "$baseline"
    ;;
esac
