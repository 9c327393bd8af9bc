"""Input past each limit is refused by a process that may use little memory and time."""

import gzip
import os
import resource
import struct
import subprocess
import sys
import zlib

import pytest


def huge_png(folder):
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(bytes(1000)))
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    (folder / "toy/01.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return ["data", "check", "toy"]


def packed_gigabytes(folder):
    (folder / "toy").rename(folder / "own")
    (folder / "own/01.png").unlink()
    (folder / "own/01.png.gz").write_bytes(gzip.compress(bytes(1 << 24), 1) * 256)
    return ["data", "check", "own"]


def long_table(folder):
    (folder / "own.csv").write_text("image,label\n" + "a.png,b.png\n" * 1_000_000)
    return ["data", "check", str(folder / "own.csv")]


def listed(folder, images):
    (folder / "own").mkdir()
    for number in range(images):
        for ending in (".png", "_label.png"):
            os.link(folder / "toy/01.png", folder / "own" / f"{number}{ending}")
    return ["run", "--method", "dark", "--protocol", "loo", "--dataset", "own"]


def many_seeds(folder):
    return ["run", "--method", "dark", "--protocol", "loo", "--dataset", "toy"] + [
        f"--seed={seed}" for seed in range(2000)
    ]


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (huge_png, "100 megapixels"),
        (packed_gigabytes, "512 MiB"),
        (long_table, "8 MiB"),
        (lambda folder: listed(folder, 1001), "limit is 1,000"),
        (lambda folder: listed(folder, 20_001), "20,000 images"),
        (many_seeds, "limit is 10,000"),
    ],
)
def test_a_limit_is_named(bench, make, limit):
    command = [sys.executable, "-m", "vesselbench", *make(bench.data), "--data", bench.data]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves a buffer
    done = subprocess.run(
        command, cwd=bench.data, env=environment, capture_output=True, text=True, preexec_fn=cap
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert limit in done.stdout + done.stderr
