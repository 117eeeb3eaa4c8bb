"""What is particular to PyTorch, CuPy and JAX: streams, graphs, immutability, and mixing them."""

import contextlib

import mgpu
import numpy as np
import pytest
from oracle import draw, evaluate, points

A, B = draw((2, 4, 16), 97)
BUSY_CYCLES = 100_000_000


def plan_on(place):
    return mgpu.Plan(4, 97, roots=8, context=place.context)


def transformed(a):
    return evaluate(a, points(16, 97, 8), 97).tolist()


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_gpu_keeps_to_the_current_stream(find_place, own_stream):
    place = find_place("torch_gpu")
    import torch

    plan, a, b = plan_on(place), place.put(A), place.put(B)
    plan.forward(a)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()) if own_stream else contextlib.nullcontext():
        torch.cuda._sleep(BUSY_CYCLES)
        a.copy_(b)
        result = plan.forward(a).clone()
        # The input's memory is reused, and the tables' owner is gone, before the transform runs.
        del a, plan
        torch.zeros_like(b)
        assert place.get(result) == transformed(B)


def test_torch_gpu_captures_a_call_in_a_graph(find_place):
    place = find_place("torch_gpu")
    import torch

    plan, a = plan_on(place), place.put(A)
    plan.forward(a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = plan.forward(a)
    a.copy_(place.put(B))
    graph.replay()
    assert place.get(result) == transformed(B)


def keep_cupy_busy():
    import cupy

    source = """extern "C" __global__ void spin(long long cycles) {
        for (const long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    cupy.RawKernel(source, "spin")((1,), (1,), (np.int64(BUSY_CYCLES),))


@pytest.mark.parametrize("kind", ["null", "ptds", "own"])
def test_cupy_gpu_keeps_to_the_current_stream(find_place, kind):
    place = find_place("cupy_gpu")
    import cupy

    plan, a, b = plan_on(place), place.put(A), place.put(B)
    plan.forward(a)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) if kind == "own" else getattr(cupy.cuda.Stream, kind):
        keep_cupy_busy()
        a[...] = b
        assert place.get(plan.forward(a).copy()) == transformed(B)


def test_torch_gpu_waits_for_cupy_on_another_stream(find_place):
    torch_place, place = find_place("torch_gpu"), find_place("cupy_gpu")
    import cupy

    rns = mgpu.Rns(plan_on(place))
    tensor, a, b = torch_place.put(A), place.put(A), place.put(B)
    rns.add(tensor, a)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        keep_cupy_busy()
        a[...] = b
        assert place.get(rns.add(tensor, a, out=b)) == ((A + B) % 97).tolist()


def test_jax_gpu_waits_for_its_input(find_place):
    place = find_place("jax_gpu")
    import jax

    plan = plan_on(place)
    plan.forward(place.put(A))
    slow = jax.jit(lambda a, n: jax.lax.fori_loop(0, n, lambda _, x: (x + 1) % 97, a))
    result = plan.forward(slow(place.put(A), 5000))
    assert place.get(result) == transformed((A + 5000) % 97)


@pytest.mark.parametrize("name", ["jax_cpu", "jax_gpu"])
def test_immutable_arrays_are_never_written(find_place, name):
    place = find_place(name)
    import jax

    plan, a = plan_on(place), place.put(A)
    first, second = plan.forward(a), plan.forward(place.put(B))
    with pytest.raises(ValueError, match="out is read-only or immutable"):
        plan.forward(a, out=a)
    assert [place.get(x) for x in (a, first, second)] == [A.tolist(), *map(transformed, (A, B))]
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(lambda x: plan.forward(x))(a)


@pytest.mark.parametrize("name", ["torch_gpu", "cupy_gpu", "jax_gpu"])
def test_wrong_devices(find_place, cpu, name):
    place = find_place(name)
    plan, a = plan_on(place), place.put(A)
    with pytest.raises(ValueError, match="b is on the host, but a is on GPU 0"):
        plan.multiply(a, A.tolist())
    with pytest.raises(ValueError, match="a is on GPU 0, but the context has only CPU devices"):
        mgpu.Plan(4, 97, context=cpu).forward(a)
    with pytest.raises(ValueError, match="words is on GPU 0"):
        mgpu.SwitchingKey(plan, a)


def test_torch_gpu_pinned_tensors_are_on_the_host(find_place):
    place = find_place("torch_gpu")
    plan, a = plan_on(place), place.put(A).cpu().pin_memory()
    assert plan.forward(a, out=a).tolist() == transformed(A)
