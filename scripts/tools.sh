# shellcheck shell=bash
# Finds the tools that the build needs. What is missing is installed in .tools, and nowhere else.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${MGPU_TOOLS:-$root/.tools/conda}
venv=$root/.tools/venv
export PATH=$tools/bin:$venv/bin:$root/.tools/cuda/nvidia/cu13/bin:$PATH:/usr/local/cuda/bin

die() {
  echo "dev: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# at_least MINIMUM VERSION
at_least() { printf '%s\n' "$1" "$2" | sort --version-sort --check=quiet; }

# Installs conda-forge packages in .tools. Fails if the machine has no conda client.
conda_install() {
  local client verb=create
  client=$(command -v micromamba mamba conda | head -n 1) || true
  [[ -n $client ]] || return 1
  [[ ! -d $tools/conda-meta ]] || verb=install
  echo "dev: installing $* in $tools" >&2
  "$client" "$verb" --quiet --yes --prefix "$tools" --override-channels -c conda-forge "$@" >&2 ||
    return 1
  hash -r
}

pip_install() {
  echo "dev: installing $* with pip" >&2
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv" >&2 || return 1
  "$venv/bin/pip" install --quiet "$@" >&2 || return 1
  hash -r
}

# Prints the lines of environment.yml for these packages, so that each version is stated once.
pinned() {
  for package; do
    sed -nE "s/^  - ($package([<>=].*)?)\$/\1/p" "$root/environment.yml"
  done
}

install_pinned() {
  local packages
  mapfile -t packages < <(pinned "$@")
  conda_install "${packages[@]}"
}

# need PROGRAM CONDA_PACKAGE
need() {
  have "$1" || install_pinned "$2" || die "$1 is missing: install it, or micromamba, and run again"
}

need_meson() {
  have "${CXX:-c++}" || die "a C++20 compiler is missing: install g++ 12 or later"
  have meson && at_least 1.7 "$(meson --version)" && have ninja && return
  install_pinned meson ninja || pip_install 'meson>=1.7' ninja ||
    die "Meson 1.7 and Ninja are missing: install them, micromamba, or Python 3 with venv"
}

# Without a conda client, Meson builds Catch2 from subprojects/catch2.wrap.
need_catch2() {
  export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$tools/share/pkgconfig
  have pkg-config || install_pinned pkg-config || return 0
  pkg-config --atleast-version=3.3 catch2 || install_pinned catch2 || true
}

# Prints the compute capabilities of this machine's GPUs, as in "80,90".
present_archs() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    sed -nE 's/^([0-9]+)\.([0-9])$/\1\2/p' | sort -nu | paste -sd,
}

# A machine with a GPU and no toolkit gets the compiler from NVIDIA's wheels.
find_nvcc() {
  local cuda=$root/.tools/cuda/nvidia/cu13 driver
  if ! have nvcc && [[ -n $(present_archs) ]]; then
    driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1)
    at_least 580 "$driver" || die "there is a GPU but no nvcc, and driver $driver is too old for" \
      "CUDA 13: install the toolkit that suits it, or set MGPU_GPU_ARCHS=none for the CPU alone"
    pip_install --target "$root/.tools/cuda" 'cuda-toolkit[nvcc,crt,nvvm,cudart,cccl]==13.0.*' ||
      die "there is a GPU but no nvcc: install the CUDA toolkit, or Python 3 with venv"
    # The wheels lack the links by which nvcc and Meson find their way.
    mkdir -p "$cuda/targets"
    ln -sfn .. "$cuda/targets/$(uname -m | sed s/aarch64/sbsa/)-linux"
    ln -sfn lib "$cuda/lib64"
    ln -sf libcudart.so.13 "$cuda/lib/libcudart.so"
  fi
  have nvcc || return 1
  if [[ -z ${CUDA_HOME:-}${CUDA_PATH:-} ]]; then
    CUDA_HOME=$(dirname "$(dirname "$(command -v nvcc)")")
    export CUDA_HOME
  fi
}
