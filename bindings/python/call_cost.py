"""What a call from Python costs over the same call from C, for each framework that is installed.

It times the host's side of the shortest transform. The C function is that of the package's own
library, called through ctypes, less the time that ctypes takes to call one that does nothing.
"""

import ctypes
import importlib
import importlib.util
import os
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import mgpu
import numpy as np

LIBRARY = ctypes.CDLL(importlib.import_module("mgpu._core").__file__)
Pointer = ctypes.c_void_p
U32, U64 = ctypes.c_uint32, ctypes.c_uint64
LOG_N, GOLDILOCKS = 4, 3


class Options(ctypes.Structure):
    _fields_ = [("struct_size", U32), ("flags", U32), ("devices", ctypes.c_char_p)]
    _fields_ += [("initial_streams", U32), ("initial_events", U32), ("memory_cap", U64)]


def microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    """The median of short bursts, which fill no queue."""
    return statistics.median(timeit.repeat(call, wait, repeat=41, number=50)) / 50 * 1e6


def created(function: Any, *arguments: object) -> Pointer:
    handle = Pointer()
    assert function(*arguments, ctypes.byref(handle)) == 0
    return handle


def time_c(devices: str) -> tuple[float, float]:
    """Enqueuing alone, and with the wait for the stream."""
    options = Options(ctypes.sizeof(Options), devices=devices.encode())
    context = created(LIBRARY.mgpu_init, ctypes.byref(options))
    config = (U32 * 16)(64, LOG_N, 0, GOLDILOCKS)  # an mgpu_ntt_config
    plan = created(LIBRARY.mgpu_ntt_plan_create, context, config)
    stream = created(LIBRARY.mgpu_stream_create, context, 0)
    data = Pointer()
    assert LIBRARY.mgpu_alloc(stream, ctypes.byref(data), U64(8 << LOG_N)) == 0
    arguments = (plan, stream, data, data, U64(1), None)
    wait = partial(LIBRARY.mgpu_stream_sync, stream)
    assert LIBRARY.mgpu_ntt_forward(*arguments) == 0

    def net(function: Any, then: Any) -> tuple[float, float]:
        enqueue, finish = partial(function, *arguments), partial(then, stream)
        return microseconds(enqueue, wait), microseconds(lambda: (enqueue(), finish()), wait)

    real = net(LIBRARY.mgpu_ntt_forward, LIBRARY.mgpu_stream_sync)
    idle = net(LIBRARY.mgpu_version, LIBRARY.mgpu_version)
    return real[0] - idle[0], real[1] - idle[1]


def report(name: str, plan: mgpu.Plan, c: float, a: Any, wait: Callable[[], object]) -> None:
    times = [c, microseconds(lambda: plan.forward(a), wait)]
    if not name.startswith("JAX"):
        times.append(microseconds(lambda: plan.forward(a, out=a), wait))
    print(f"{name:14}" + "".join(f"{time:8.1f}" for time in times), flush=True)


def installed(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def main() -> None:
    torch, cupy, jax = map(installed, ["torch", "cupy", "jax"])
    a = np.ones(1 << LOG_N, np.uint64)
    print(f"{'microseconds':14}{'C':>8}{'new':>8}{'out=':>8}")
    # Waking a CPU device's thread on another core takes far longer than a call, and varies.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    plan = mgpu.Plan(LOG_N, field="goldilocks", context=mgpu.Context("cpu"))
    _, waited = time_c("cpu")
    report("NumPy, CPU", plan, waited, a, int)
    if torch:
        report("PyTorch, CPU", plan, waited, torch.tensor(a), int)
    os.sched_setaffinity(0, cores)

    plan = mgpu.Plan(LOG_N, field="goldilocks")
    gpu = plan.context.devices[0].cuda_ordinal
    if gpu is None:
        return
    enqueued, waited = time_c(str(gpu))
    if torch:
        tensor = torch.tensor(a, device=f"cuda:{gpu}")
        report("PyTorch, GPU", plan, enqueued, tensor, partial(torch.cuda.synchronize, gpu))
    if cupy:
        with cupy.cuda.Device(gpu) as device:
            report("CuPy, GPU", plan, enqueued, cupy.asarray(a), device.synchronize)
    if jax:
        jax.config.update("jax_enable_x64", True)
        report("JAX, GPU", plan, waited, jax.device_put(a, jax.devices("gpu")[gpu]), int)


if __name__ == "__main__":
    main()
