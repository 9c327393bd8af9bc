import ctypes
import os
import platform
import random
import signal
import time

import pytest

from vesselbench import IncompleteRun
from vesselbench.predictions.process import run_in_process


def test_a_fit_has_its_own_process(bench):
    bench.run()
    assert bench.notes()[0]["pid"] != os.getpid()


def test_that_process_opens_no_test_label(bench, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(bench.toy / "01.png"))  # no folder, so no cache
    bench.run("spy")
    opened = {note["opened"] for note in bench.notes()}
    assert {"04.png", "04_fov.png"} <= opened
    assert {name for name in opened if "label" in name} == {f"0{n}_label1.png" for n in (1, 2, 3)}


@pytest.mark.parametrize(
    ("method", "cause"),
    [("dies", "exit code 7"), ("crashes", "signal 11"), ("nan", "NaN"), ("flat", r"shape \(3,\)")],
)
def test_a_failing_method_is_named_and_the_others_finish(bench, method, cause):
    with pytest.raises(IncompleteRun, match=f"{method} on toy failed.*{cause}") as error:
        bench.run([method, "dark"])
    assert [result.method for result in error.value.run.results] == ["dark"]


def test_a_failure_costs_only_the_cells_of_its_own_fit(bench):
    with pytest.raises(IncompleteRun, match=r"too tall.*toy_methods\.py, line") as error:
        bench.run("picky", "cross-db", dataset=["toy", "synthetic-narrow"])
    assert [result.trained_on for result in error.value.run.results] == [["toy"], ["toy"]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command_nor_any_child_of_a_plugin(bench, stop):
    with bench.start("--method", "slow", "--protocol", "loo", "--jobs", "2") as process:
        while not bench.notes() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        # They all share this pipe, which therefore closes only once all are gone.
        _, errors = process.communicate(timeout=30)
    assert bench.notes()
    assert process.returncode != 0
    assert b"Traceback" not in errors


def heap_growth(report):
    libc, sizes = ctypes.CDLL(None), random.Random(0)
    libc.aligned_alloc.restype = libc.sbrk.restype = ctypes.c_void_p
    start = libc.sbrk(0)
    for _ in range(3000):
        for array in [libc.aligned_alloc(1024, sizes.randrange(2**25, 2**26)) for _ in range(3)]:
            libc.free(ctypes.c_void_p(array))
    return libc.sbrk(0) - start


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="The settings are glibc's")
def test_freed_arrays_are_kept_and_used_again():
    assert 64 << 20 < run_in_process(heap_growth) < 320 << 20
