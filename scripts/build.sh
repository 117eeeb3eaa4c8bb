# shellcheck shell=bash
# Configures and compiles. Each set of GPU architectures has a build folder of its own.

# shellcheck source=scripts/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

# configure FOLDER [MESON_OPTION...]: sets build_dir, and runs Meson if there are new options.
configure() {
  need_meson
  build_dir=$root/$1
  local options=(--prefix=/ -Dpkgconfig.relocatable=true)
  # The code is free of warnings under GCC 12. A new warning of another compiler stops nobody.
  if [[ $("${CXX:-c++}" -dumpversion) != 12* ]]; then options+=(-Dwerror=false); fi
  options+=("${@:2}")
  local stamp=$build_dir/dev-options log
  [[ $(cat "$stamp" 2>/dev/null) != "${options[*]}"* ]] || return 0
  if ! log=$(meson setup --reconfigure "$build_dir" "$root" "${options[@]}" 2>&1); then
    die "$log"
  fi
  echo "${options[*]}" >"$stamp"
}

# configure_for ARCHS [MESON_OPTION...]: sets archs too, which is "none" without a toolkit.
configure_for() {
  archs=$1
  if [[ $archs != none ]] && ! find_nvcc; then
    [[ -z ${MGPU_GPU_ARCHS:-} ]] || die "MGPU_GPU_ARCHS is $MGPU_GPU_ARCHS, but nvcc is not on PATH"
    archs=none
  fi
  if [[ $archs == none ]]; then
    configure build-cpu -Dcuda=disabled "${@:2}"
  else
    configure "build-sm${archs//,/-}" -Dcuda=enabled "-Dgpu_archs=$archs" "${@:2}"
  fi
}

# MGPU_GPU_ARCHS, else this machine's GPUs, else one architecture.
local_archs() {
  local present
  present=$(present_archs)
  echo "${MGPU_GPU_ARCHS:-${present:-90}}"
}

compile() { ninja -C "$build_dir" -j "${MGPU_JOBS:-$(nproc)}" "$@" >&2; }

# build [TARGET...]: compiles for this machine.
build() {
  local options=()
  if [[ " $* " == *" tests/mgpu-tests "* ]]; then
    need_catch2
    options=(-Dtests=enabled)
  fi
  configure_for "$(local_archs)" "${options[@]}"
  compile "$@"
}

# install_library PREFIX ARCHS
install_library() {
  configure_for "$2"
  compile libmgpu
  mkdir -p "$1"
  meson install -C "$build_dir" --no-rebuild --quiet --destdir "$(realpath "$1")"
  echo "Installed libmgpu in $1, for GPU architectures: $archs" >&2
}
