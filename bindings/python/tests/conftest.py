"""The `place` fixture runs a test on each kind of array and context that this machine has."""

import dataclasses
import functools
import os
from collections.abc import Callable

import mgpu
import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@dataclasses.dataclass
class Place:
    context: mgpu.Context
    from_numpy: Callable = np.array
    to_numpy: Callable = np.asarray

    def put(self, integers, dtype=np.int64):
        return self.from_numpy(np.array(integers, dtype=object).astype(dtype))

    def get(self, array):
        return self.to_numpy(array).tolist()


@functools.cache
def context_of(devices):
    try:
        return mgpu.Context(devices)
    except mgpu.Error as error:
        if os.environ.get("MGPU_REQUIRE_GPU") == "1":
            raise
        pytest.skip(str(error))


@functools.cache
def place_named(name):
    framework, _, device = name.partition("_")
    # Of two devices on one GPU, arrays on it use the first, and batches on the host both.
    context = context_of({"cpu": "cpu", "cpus": "cpu,cpu,cpu", "gpu": "0,0"}[device])
    module = pytest.importorskip(framework)
    if framework == "torch":
        where = "cuda:0" if device == "gpu" else "cpu"
        return Place(context, lambda a: module.tensor(a, device=where), lambda a: a.cpu().numpy())
    if framework == "cupy":
        return Place(context, module.asarray, module.asnumpy)
    if framework == "jax":
        module.config.update("jax_enable_x64", True)
        return Place(context, lambda a: module.device_put(a, module.devices(device)[0]))
    return Place(context)


MUTABLE = ["numpy_cpu", "numpy_cpus", "numpy_gpu", "torch_cpu", "torch_gpu", "cupy_gpu"]


@pytest.fixture(params=[*MUTABLE, "jax_cpu", "jax_gpu"])
def place(request):
    return place_named(request.param)


@pytest.fixture(params=MUTABLE)
def mutable(request):
    return place_named(request.param)


@pytest.fixture
def find_place():
    return place_named


@pytest.fixture
def cpu():
    return context_of("cpu")
