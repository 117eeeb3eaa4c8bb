#!/usr/bin/env bash
# Follows a user from the last commit to a running program, outside the checkout: once from a
# source archive and once from a git URL, and then with the library as a Meson subproject.
set -euo pipefail
# shellcheck source=scripts/languages.sh
source "$(dirname "$0")/languages.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# How the kernels compile does not depend on where the source came from, and takes minutes.
options=(-Dcuda=disabled -Dtests=disabled -Dwerror=false)

install_and_use() (
  echo "== from $1"
  tree=$scratch/$1
  build_dir=$tree/build
  meson setup "$build_dir" "$tree" --prefix="$tree-prefix" "${options[@]}" >/dev/null
  compile --quiet libmgpu
  meson install -C "$build_dir" --no-rebuild --quiet
  rm -rf "$build_dir" "${tree:?}/include"
  use_prefix "$tree-prefix"
  run_examples "$tree" "$(mktemp -d -p "$scratch")"
)

need_meson
meson setup "$scratch/dist" "$root" "${options[@]}" >/dev/null
meson dist -C "$scratch/dist" --no-tests --allow-dirty --formats gztar >/dev/null
mkdir "$scratch/archive"
tar -xf "$scratch"/dist/meson-dist/*.tar.gz -C "$scratch/archive" --strip-components=1
install_and_use archive

git clone --quiet "file://$root" "$scratch/git"
install_and_use git

echo "== as a subproject"
cp -r "$root/examples/cpp" "$scratch/parent"
git clone --quiet "file://$root" "$scratch/parent/subprojects/mgpu"
build_dir=$scratch/parent/build
meson setup "$build_dir" "$scratch/parent" --force-fallback-for=mgpu -Dmgpu:cuda=disabled \
  --buildtype=plain >/dev/null
compile --quiet ntt
"$build_dir/ntt"
