"""Timing whole commands and calls."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

import psutil

NSQA = (sys.executable, "-m", "nsqa")


def watch(*command):
    """Seconds of a command, the MB of its largest process, and all its processes' CPU seconds."""
    began, peak, spent = time.perf_counter(), 0, {}
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                peak = max(peak, member.memory_info().rss)
                spent[member.pid] = sum(member.cpu_times()[:2])
            process.wait(0.1)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - began, peak / 1e6, sum(spent.values())


def run(*command, repeats=1):
    """Median seconds of a command, and the highest memory in MB of its largest process."""
    times, peaks, _ = zip(*(watch(*command) for _ in range(repeats)), strict=True)
    return median(times), max(peaks)


def timed(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def report(name, seconds, megabytes, ours=None):
    ratio = f"  {seconds / ours:5.1f} x nsqa's time" if ours else ""
    print(f"{name:44} {seconds:7.2f} s {megabytes:6.0f} MB{ratio}", flush=True)
