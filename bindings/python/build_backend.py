"""meson-python, for the GPUs that ./dev would build for: this machine's, or else none."""

import os
import subprocess
from typing import Any

import mesonpy  # type: ignore[import-untyped]
from mesonpy import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

# This may install nvcc with pip, which must not see the isolation of the pip that runs us.
CHOOSE_ARCHS = """
unset PYTHONPATH
source scripts/cuda.sh
choose_archs '' ''
printf '%s\\n' "$archs" "$(command -v nvcc)" "${CUDA_HOME:-$CUDA_PATH}"
"""


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    archs, nvcc, toolkit = subprocess.check_output(
        ["bash", "-c", CHOOSE_ARCHS], text=True
    ).splitlines()
    options = ["-Dcuda=disabled"]
    if archs != "none":
        options = ["-Dcuda=enabled", f"-Dgpu_archs={archs}"]
        os.environ["PATH"] += os.pathsep + os.path.dirname(nvcc)
        os.environ["CUDA_HOME"] = toolkit
    settings = dict(config_settings or {})
    given = settings.get("setup-args", [])
    settings["setup-args"] = options + ([given] if isinstance(given, str) else given)
    return str(mesonpy.build_wheel(wheel_directory, settings, metadata_directory))
