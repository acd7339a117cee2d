"""Timing whole commands and calls."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

NSQA = (sys.executable, "-m", "nsqa")


def run(*command, repeats=1):
    """Median seconds of a command, and the highest memory in MB of its largest process."""
    times, peak = [], 0
    for _ in range(repeats):
        began = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, *(member.memory_info().rss for member in family))
                process.wait(0.1)
        times.append(time.perf_counter() - began)
        if process.returncode:
            sys.exit(f"{command} failed")
    return median(times), peak / 1e6


def timed(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def report(name, seconds, megabytes, ours=None):
    ratio = f"  {seconds / ours:5.1f} x nsqa's time" if ours else ""
    print(f"{name:44} {seconds:7.2f} s {megabytes:6.0f} MB{ratio}", flush=True)
