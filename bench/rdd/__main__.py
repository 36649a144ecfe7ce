"""The command: python -m bench.rdd --help."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.rdd import data

HERE = Path(__file__).parent
EMPTY_TASKS = 10_000
# What spark-submit would open to Spark.
OPENED = ["java.lang", "java.lang.invoke", "java.io", "java.net", "java.nio", "java.util", "sun.nio.ch"]


class Outcome(NamedTuple):
    seconds: float  # the best of the runs
    answers: set[str]


def measure(command: list[object]) -> Outcome:
    """Runs a program that prints the time and the answer of each of its runs."""
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-3000:]}")
    runs = [line.split(" ", 1) for line in done.stdout.splitlines()]
    return Outcome(min(float(seconds) for seconds, _ in runs), {answer for _, answer in runs})


def build_spark(source: Path, scratch: str) -> list[object]:
    """Compiles a Scala object named Bench, and returns the command that runs it."""
    import pyspark

    jars = Path(pyspark.__file__).parent / "jars" / "*"
    compiler = ["java", "-cp", str(jars), "scala.tools.nsc.Main", "-usejavacp", "-d", scratch]
    subprocess.run([*compiler, source], check=True)
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
    return ["java", "-Xmx8g", *opens, f"-Dspark.local.dir={scratch}", "-cp", f"{jars}:{scratch}", "Bench"]


def main() -> int:
    workloads = [*data.MAKERS, "tasks"]
    parser = argparse.ArgumentParser(prog="python -m bench.rdd", description=sys.modules["bench.rdd"].__doc__)
    parser.add_argument("workloads", nargs="*", default=workloads, help=", ".join(workloads))
    parser.add_argument("--data", type=Path, default=Path(".cache/bench/rdd"), help="where the data sets are kept")
    parser.add_argument("--scale", type=float, default=1, help="the size of the data, as a multiple of the usual")
    parser.add_argument("--runs", type=int, default=3, help="how often each runs in one process; the best time counts")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--no-spark", action="store_true", help="leave out Spark, which needs Java 17 and is slow")
    args = parser.parse_args()
    if unknown := set(args.workloads) - set(workloads):
        parser.error(f"there is no workload {unknown.pop()!r}")

    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        program, master = Path(scratch, "virga-bench"), f"local[{args.cores}]"
        subprocess.run(["go", "build", "-o", program, "."], cwd=HERE, check=True)
        spark = None if args.no_spark else build_spark(HERE / "Bench.scala", scratch)
        print(f"{args.cores} cores, best of {args.runs}")
        for workload in (name for name in data.MAKERS if name in args.workloads):
            path = data.load(workload, args.scale, args.data)
            virga = measure([program, "-master", master, "-runs", args.runs, workload, path])
            print(f"{workload}, {path.stat().st_size / 1e6:.0f} MB: virga {virga.seconds:.2f} s", flush=True)
            peers = {"Spark": [*spark, master, args.runs, workload, path]} if spark else {}
            if workload == "wordcount":
                peers["a plain Go loop"] = [program, "-runs", args.runs, "loop", path]
            for name, command in peers.items():
                peer = measure(command)
                agree = len(virga.answers | peer.answers) == 1
                faults += not agree
                verdict = "the same answer" if agree else f"WRONG: {virga.answers} is not {peer.answers}"
                print(
                    f"  {name} {peer.seconds:.2f} s, {peer.seconds / virga.seconds:.2f} times as long; {verdict}", flush=True
                )
        for master in ["local[2]", "local-cluster[2,1,1024]"] if "tasks" in args.workloads else []:
            tasks = measure([program, "-master", master, "-runs", args.runs, "tasks", EMPTY_TASKS])
            print(f"{EMPTY_TASKS} empty tasks on {master}: {1000 * tasks.seconds / EMPTY_TASKS:.3f} ms each")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
