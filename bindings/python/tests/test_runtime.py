"""Contexts, lifetimes, threads and processes."""

import concurrent.futures
import gc
import itertools
import subprocess
import sys
import threading

import mgpu
import numpy as np
import pytest
from oracle import draw, evaluate, points


def test_devices(monkeypatch):
    monkeypatch.setenv("MGPU_DEVICES", "cpu,cpu")
    assert [device.cuda_ordinal for device in mgpu.Context().devices] == [None, None]
    assert len(mgpu.Plan(1, 17, context=mgpu.Context("cpu")).context.devices) == 1
    with pytest.raises(mgpu.Error):
        mgpu.Context("-1")


def test_a_context_works_after_running_out_of_memory():
    context = mgpu.Context("cpu", memory_cap=1 << 20)
    with pytest.raises(MemoryError, match="memory_cap"):
        mgpu.Plan(16, mgpu.find_primes(64, 60, 16), context=context)
    context.trim()
    assert mgpu.Plan(1, 17, context=context).forward([5, 3]) == [8, 2]


@pytest.mark.parametrize("order", list(itertools.permutations(["context", "plan", "fhe"])))
def test_objects_are_collected_in_any_order(order):
    held = {"context": mgpu.Context("cpu")}
    held["plan"] = mgpu.Plan(1, [17, 97], ring="negacyclic", context=held["context"])
    held["fhe"] = mgpu.Fhe(held["plan"], "ckks", insecure=True)
    key = held["fhe"].load_key("secret", held["fhe"].generate_key("secret"))
    rns = mgpu.Rns(held["plan"])
    for name in order:
        del held[name]
        gc.collect(0)
        assert rns.negate([[1, 2], [3, 4]]) == [[16, 15], [94, 93]]
    del rns, key


def test_calls_leave_no_reference_to_their_arrays():
    plan = mgpu.Plan(3, 97)
    a = np.arange(16)[::-2]
    before = sys.getrefcount(a)
    plan.forward(a, out=a)
    with pytest.raises(ValueError, match="shape"):
        plan.multiply(a, [1])
    assert sys.getrefcount(a) == before


def test_threads_share_a_plan(place):
    plan = mgpu.Plan(4, 97, context=place.context)
    a = draw((40, 16), 97)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda row: place.get(plan.forward(place.put(row))), a))
    assert results == evaluate(a, points(16, 97, *plan.roots), 97).tolist()


def test_a_call_releases_the_gil(cpu):
    plan = mgpu.Plan(16, field="goldilocks", context=cpu)
    a = np.zeros(1 << 16, np.uint64)
    start, ran = threading.Event(), []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a release lets the other thread run
    try:
        threading.Thread(target=lambda: ran.append(start.wait())).start()
        start.set()
        assert any(plan.forward(a, out=a) is a and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)


FORK_AND_EXIT = """
import os, threading, mgpu
plan = mgpu.Plan(1, 17)
if os.fork() == 0:
    try:
        plan.forward([5, 3])
    except mgpu.Error:
        print(mgpu.Plan(1, 17).forward([5, 3]), flush=True)
    os._exit(0)
os.wait()

def work():
    while True:
        plan.forward([5, 3])
        busy.set()

busy = threading.Event()
threading.Thread(target=work, daemon=True).start()
busy.wait()
"""


def test_fork_and_exit_with_a_thread_at_work(monkeypatch, tmp_path):
    monkeypatch.setenv("MGPU_DEVICES", "cpu")
    command = [sys.executable, "-Wignore", "-c", FORK_AND_EXIT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "[8, 2]\n", "")
