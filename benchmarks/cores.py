"""The whole `nsqa train` on one core and on all: python benchmarks/cores.py [OPTION...]

The options are those of `train`. The runs are left in the workspace.
"""

import json
import subprocess
import sys
from secrets import token_hex

import psutil
from measure import NSQA, timed


def train(cores):
    psutil.Process().cpu_affinity(cores)  # which the command inherits
    command = (*NSQA, "train", "--run", f"cores-{token_hex(4)}", "--json", *sys.argv[1:])
    seconds, output = timed(subprocess.check_output, command)
    print(f"{len(cores)} of the cores: {seconds:.1f} s, dev F1 {json.loads(output)['dev_f1']:.1f}")
    return seconds


if __name__ == "__main__":
    cores = psutil.Process().cpu_affinity()
    print(f"{train(cores[:1]) / train(cores):.2f} x")
