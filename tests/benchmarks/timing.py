"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def in_turns(functions, rounds):
    """Each one's median time. They take turns after a round of warming up, so that a drifting machine slows all."""
    times = [[seconds(function) for function in functions] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def command(*arguments, program=("-m", "f3dkit")):
    """The seconds that it takes from a cold start, and the peak memory in GB of its largest process."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *program, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed:\n{errors[-2000:].decode(errors='replace')}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def report(work, ours_s, peer, peer_s):
    print(f"{work}: {ours_s:.4g} s. {peer}: {peer_s:.4g} s, which is {peer_s / ours_s:.2f}× as long.", flush=True)
