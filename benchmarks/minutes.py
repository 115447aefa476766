"""How long jobs with a time limit take from the shell, and how good a model they leave.

    python benchmarks/minutes.py DATA_SET_FOLDER MINUTES [--cold] [--busy]

With --cold the loops are compiled afresh, and with --busy other programs keep every core at work. Either
runs only the first job.
It uses the command line alone, and so measures any release that is on PYTHONPATH.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

JOBS = ("train --no-fuse", "train", "mine --no-fuse", "fuse", "train --model all")


def main(data: str, minutes: float, *, cold: bool, busy: bool) -> None:
    with TemporaryDirectory() as scratch, ExitStack() as ending:

        def command(arguments: str, *more: str, **variables: str) -> subprocess.CompletedProcess[str]:
            words = [
                sys.executable,
                "-P",
                "-m",
                "reasoner",
                *arguments.split(),
                *more,
                "-w",
                f"{scratch}/graph",
            ]
            return subprocess.run(
                words, env=os.environ | variables, capture_output=True, text=True, check=True
            )

        command("load", data)
        for _ in range(busy * (os.cpu_count() or 1)):
            ending.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        for number, job in enumerate(JOBS[: 1 if cold or busy else None]):
            started, builds = time.perf_counter(), {"NUMBA_CACHE_DIR": str(Path(scratch, str(number)))}
            done = command(f"{job} --minutes {minutes}", **builds if cold else {})
            print(f"{job}: {time.perf_counter() - started:.1f} s of {60 * minutes:.0f}", flush=True)
            notices = (line for line in done.stderr.splitlines() if line.startswith(("warning", "Compiling")))
            print(*(f"  {line}\n" for line in notices), sep="", end="")
            if not number:
                results = json.loads(command("bench links --json").stdout)["results"]
                print(f"  test MRR by query: {results['by query']['mrr']:.3f}")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), cold="--cold" in sys.argv, busy="--busy" in sys.argv)
