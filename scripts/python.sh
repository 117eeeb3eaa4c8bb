#!/usr/bin/env bash
# python.sh [MESON_OPTION...]   installs the package as a user would, then checks and tests it
# python.sh --lint              runs clang-tidy on its extension
set -euo pipefail
# shellcheck source=scripts/build.sh
source "$(dirname "$0")/build.sh"
cd "$root"

# With its build tools in an environment that stays, pip can resume a build.
environment=$root/.tools/python
[[ -x $environment/bin/pip ]] || python3 -m venv "$environment"
PATH=$environment/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
mapfile -t build_tools < <(grep '^requires =' pyproject.toml | grep -o '"[^"]*"' | tr -d '"')
pip install --quiet "${build_tools[@]}" ninja patchelf 'pip>=23.1' pytest mypy ruff

if [[ ${1:-} == --lint ]]; then
  printf '#include "%s"\n' "$root"/bindings/python/extension/*.cpp >"$environment/all.cpp"
  clang-tidy --quiet "$environment/all.cpp" -- -std=c++20 -Iinclude \
    -isystem "$(python -m nanobind --include_dir)" \
    -isystem "$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')"
  exit
fi

choose_archs '' ''
MGPU_GPU_ARCHS=$archs pip install --quiet . --no-build-isolation \
  -Cbuild-dir="build-python-${archs//,/-}" -Ccompile-args=-j"$jobs" "${@/#/-Csetup-args=}"

ruff check --quiet bindings/python
ruff format --diff --quiet bindings/python
# The package is checked as it is installed, where it has the extension's stubs.
mypy --strict --cache-dir=.cache/mypy-python --package mgpu
mypy --strict --cache-dir=.cache/mypy-python bindings/python/*.py bindings/python/examples

python bindings/python/examples/ntt.py
pytest --quiet
