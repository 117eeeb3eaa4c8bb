#!/usr/bin/env bash
# lint.sh [FILE...]: every linter on every file, or clang-format and clang-tidy on those named.
set -euo pipefail
# shellcheck source=scripts/build.sh
source "$(dirname "$0")/build.sh"

named=()
(($# == 0)) || mapfile -t named < <(realpath --relative-to="$root" "$@")
cd "$root"

# Prints the files that end in one of the extensions, given as a regular expression.
sources() {
  if ((${#named[@]})); then
    printf '%s\n' "${named[@]}"
  else
    git ls-files --cached --others --exclude-standard
  fi | { grep -E "\.($1)\$" || true; }
}

tidy() { xargs -r -P "$jobs" -I{} clang-tidy --quiet {} "$@"; }

lint_cpp() {
  [[ $(clang-tidy --version 2>/dev/null) == *"version 22."* ]] ||
    install_pinned clang-tools clang-22 || die "clang-format and clang-tidy 22 are missing"
  sources 'c|h|cpp|hpp|cu|cuh' | xargs -r clang-format --dry-run --Werror

  # Clang cannot read GCC's precompiled header, and only the commands of this build are used.
  need_catch2
  local cuda=disabled needs_toolkit='^src/backend/cuda/'
  if find_nvcc; then cuda=enabled needs_toolkit='^$'; fi
  local options=(-Db_pch=false -Dwerror=false -Db_ndebug=false "-Dcuda=$cuda" -Dtests=enabled)
  if ((${#named[@]})); then
    configure build-lint "${options[@]}" -Dunity=off
    sources 'c|cpp' | sed "\|$needs_toolkit|d; \|^bindings/python/|d" | tidy -p "$build_dir"
  else
    # Most of a file's time goes to the standard headers, which a unity file reads once.
    configure build-lint "${options[@]}" -Dunity=on -Dunity_size=16
    sed -nE 's,^ *"file": "(.*\.c(pp)?)".*,\1,p' "$build_dir/compile_commands.json" |
      sed "\|subprojects/|d; s|^[^/]|$build_dir/&|" | tidy -p "$build_dir"
    echo src/backend/cuda/absent.cpp | tidy -- -std=c++20 -I. -Iinclude -Isrc
  fi

  [[ $cuda == enabled ]] || return 0
  local toolkit=${CUDA_HOME:-$CUDA_PATH}
  sources cu | tidy -- -x cuda --cuda-host-only --cuda-path="$toolkit" -Wno-unknown-cuda-version \
    -isystem "$toolkit/include/cccl" -isystem "$tools/include" -std=c++20 -DMGPU_HAVE_CUDA=1 \
    -I. -Iinclude -Isrc
}

lint_cpp
((${#named[@]} == 0)) || exit 0

need shellcheck shellcheck
sources sh | xargs shellcheck --external-sources dev .ci/run

# conda-forge may not have it yet for the Python that came with Meson.
have mypy || install_pinned mypy || pip_install mypy || die "mypy is missing: install it, and run again"
# The package needs its extension's stubs, so ./dev python checks it.
sources py | grep -v ^bindings/python/ | xargs mypy --strict --cache-dir=.cache/mypy
need ruff ruff
sources py | xargs ruff check --quiet
sources py | xargs ruff format --diff --quiet

build libmgpu
scripts/abi.sh check "$build_dir/libmgpu.so"

scripts/bindings.sh --lint
scripts/python.sh --lint
echo "No findings."
