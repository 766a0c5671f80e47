#!/usr/bin/env python3
"""Runs irloom beside MLIR, LLVM, Cranelift, pliron and its own first release, and prints the ratios as a Markdown table.

Each row alternates the commands and takes each one's best run. Time is the whole process's CPU time.
It needs the programs that .ci/run installs, and the shared folder (IRLOOM_SHARED, or beside the checkout).
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import baseline

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("IRLOOM_SHARED", ROOT.parent / "shared"))
WORKLOADS = Path(os.environ.get("IRLOOM_WORKLOADS", ROOT / "target/workloads"))
KERNELS = ROOT / "tests/benches/kernels.c"

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    work: str
    ours: Command
    # Where there are several, the cheapest counts.
    peers: list[Command]
    peer_name: str
    by_wall_time: bool = False


def measure(command: Command) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        # A child of Python starts with Python's peak memory, so GNU time stands between.
        start = time.perf_counter()
        process = subprocess.Popen(["time", "-f", "%M", "-o", report.name, *command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, int(report.read()) / 1024)


def release_build() -> Path:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin", "ir-opt", "--bin", "vn"], cwd=ROOT, check=True)
    return ROOT / "target/release/ir-opt"


def workload(name: str) -> Path:
    subprocess.run(["bash", SHARED / "calico/workloads.sh", WORKLOADS, name.removesuffix(".ll")], check=True)
    return WORKLOADS / name


def generated(*arguments: str) -> str:
    return subprocess.run([sys.executable, SHARED / "gen-ir.py", *arguments], check=True, capture_output=True, text=True).stdout


def joined_corpus() -> str:
    """The files without aliases or resources, which cannot stand inside a module, 40 times over."""
    texts = [path.read_text() for path in sorted((SHARED / "mlir-corpus").glob("*.mlir"))]
    return "".join(text for text in texts if text.startswith('"builtin.module"() ({') and "{-#" not in text) * 40


def joined_custom_corpus() -> str:
    """The valid files in custom syntax that have no aliases or resources, each in a module, 40 times over."""
    texts = [path.read_text() for path in sorted((SHARED / "mlir-custom/valid").glob("*.mlir"))]
    return "".join(f"module {{\n{text}\n}}\n" for text in texts if not re.search(r"^\s*([#!]|\{-#)", text, re.MULTILINE)) * 40


def in_custom_syntax(generic: str) -> str:
    return subprocess.run(["mlir-opt-22"], input=generic, check=True, capture_output=True, text=True).stdout


def op_count(command: Command) -> int:
    printed = subprocess.run([*command, "--mlir-print-op-generic"], check=True, capture_output=True, text=True).stdout
    return len(re.findall(r'^\s*(?:%.* = )?"[a-z_.0-9]+"\(', printed, re.MULTILINE))


def agreeing(row: Row) -> Row:
    if len({subprocess.run(command, check=True, capture_output=True).stdout for command in [row.ours, *row.peers]}) > 1:
        sys.exit(f"the results differ in the row {row.work}")
    return row


def rows(ir_opt: Path, scratch: Path) -> Iterator[tuple[str, Callable[[], Row]]]:
    one: Command = [ir_opt, "--threads", "1"]

    def text(name: str, content: Callable[[], str]) -> Row:
        path = scratch / "input.mlir"
        path.write_text(content())
        flags: Command = ["--allow-unregistered-dialect", "--mlir-print-op-generic", path]
        peers: list[Command] = [["mlir-opt-22", *flags], ["mlir-opt-22", "--mlir-disable-threading", *flags]]
        return Row(f"Read, verify, print: {name}", [*one, *flags], peers, "mlir-opt-22")

    def custom(name: str, content: Callable[[], str], *steps: str) -> Row:
        path = scratch / "input.mlir"
        path.write_text(content())
        ours: Command = [*one, path, *steps]
        peer: Command = ["mlir-opt-22", "--mlir-disable-threading", path, *steps]
        if not steps:
            return Row(f"Read, verify, print custom syntax: {name}", ours, [peer], "mlir-opt-22")
        return Row(f"`{' '.join(steps)}`: {name}, leaving {op_count(ours)} / {op_count(peer)} ops", ours, [peer], "mlir-opt-22")

    def first_result() -> Row:
        folder = SHARED / "mlir-custom"
        name, entry, result = (folder / "run/index.tsv").read_text().splitlines()[1].split("\t")[:3]
        ours: Command = [*one, folder / "run" / name, "--convert-to-calico", "--jit", "--entry", entry]
        peer: Command = ["sh", folder / "run.sh", folder / "run" / name, "-e", entry, f"--entry-point-result={result}"]
        return Row("From an MLIR file to its result", ours, [peer], "mlir-runner-22")

    def sqlite(*flags: str | Path) -> Command:
        return ["--from-llvm", workload("sqlite.ll"), *flags]

    def passes(work: str, ours: str, theirs: str) -> Row:
        peer: Command = ["opt-22", "-S", f"-passes={theirs}", workload("sqlite.ll")]
        return Row(f"SQLite in, {work}, out", [*one, *sqlite(*ours.split(), "--to-llvm", "-")], [peer], "opt-22")

    def compiling(work: str, ours: str, peer: str) -> Row:
        theirs: Command = [*peer.split(), workload("sqlite.ll"), "-o", scratch / "peer.o"]
        return Row(f"SQLite to an object, {work}", [*one, *sqlite(*ours.split(), "--emit-obj", scratch / "ours.o")], [theirs], peer)

    def running(program: str, script: str) -> Row:
        built = scratch / program
        subprocess.run([ir_opt, "--from-llvm", workload(f"{program}.ll"), "--calico-optimize", "--emit-obj", f"{built}.o"], check=True)
        subprocess.run(["cc", f"{built}.o", "-lm", "-o", built], check=True)
        argument = SHARED / "calico" / script
        return Row(f"Running `{script}`", [built, argument], [[workload(f"{program}-native"), argument]], "clang-22 -O2")

    def kernel(job: str) -> Row:
        llvm, ours, theirs = (scratch / f"kernels.{suffix}" for suffix in ("ll", "ours", "theirs"))
        if not ours.exists():
            subprocess.run(["clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", KERNELS, "-o", llvm], check=True)
            subprocess.run([ir_opt, "--from-llvm", llvm, "--calico-optimize", "--emit-obj", f"{ours}.o"], check=True)
            subprocess.run(["cc", f"{ours}.o", "-lm", "-o", ours], check=True)
            subprocess.run(["clang-22", "-O2", KERNELS, "-lm", "-o", theirs], check=True)
        return agreeing(Row(f"Running `kernels.c`: {job}", [ours, job], [[theirs, job]], "clang-22 -O2"))

    def idle_rules() -> Row:
        ops = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv"]
        rules = [f"{ops[n % 10]}({ops[n // 10 % 10]}(%x, {777_000 + n}), C) => %x at 32, 64" for n in range(1000)]
        path = scratch / "idle.rules"
        path.write_text("\n".join(["dialect calico", *rules]))
        plain: Command = [*one, *sqlite("--canonicalize")]
        return Row("SQLite through `--canonicalize` and 1,000 rules that never match", [*plain, "--apply-rules", path], [plain], "no such rules")

    def numeric(name: str) -> Row:
        program = ROOT / f"tests/benches/loops/{name}.mlir"
        ours: Command = [*one, program, "--convert-to-calico", "--calico-optimize", "--jit", "--print-result"]
        peer: Command = ["sh", SHARED / "mlir-custom/run.sh", program, "-O3", "-e", "main", "--entry-point-result=i32"]
        return agreeing(Row(f"Running numeric loops: `{name}.mlir`", ours, [peer], "mlir-runner-22 -O3"))

    def threads() -> Row:
        flags = sqlite("--calico-optimize", "--emit-obj", scratch / "ours.o")
        return Row("SQLite to an object on two threads, wall time", [ir_opt, "--threads", "2", *flags], [[*one, *flags]], "--threads 1", True)

    yield "wide", lambda: text("`wide`", lambda: generated("wide"))
    yield "unknown", lambda: text("`wide`, dialects unknown to both", lambda: re.sub(r'(["#])(arith|func)\.', r"\1my\2.", generated("wide")))
    yield "distinct", lambda: text("`distinct`", lambda: generated("distinct"))
    yield "corpus", lambda: text("real files, joined", joined_corpus)
    yield "small", lambda: text("10 lines", lambda: generated("long", "5"))
    yield "custom-wide", lambda: custom("`wide`", lambda: in_custom_syntax(generated("wide")))
    yield "custom-corpus", lambda: custom("real files, joined", joined_custom_corpus)
    yield "simplify-wide", lambda: custom("`wide`", lambda: in_custom_syntax(generated("wide")), "--canonicalize", "--cse")
    yield "simplify-corpus", lambda: custom("real files, joined", joined_custom_corpus, "--canonicalize", "--cse")
    yield "first-result", first_result
    yield "mem2reg", lambda: passes("mem2reg", "--mem2reg", "mem2reg")
    yield "passes", lambda: passes("five passes", "--mem2reg --sccp --simplify-cfg --cse --dce", "mem2reg,sccp,simplifycfg,early-cse,adce")
    yield "idle-rules", idle_rules
    yield "fast", lambda: compiling("fast tier", "--codegen fast", "llc-22 -O0 -filetype=obj")
    yield "optimized", lambda: compiling("optimised", "--calico-optimize", "clang-22 -O2 -c")
    yield "lua", lambda: running("lua", "bench.lua")
    yield "sqlite", lambda: running("sqlite", "bench.sql")
    yield "product", lambda: numeric("product")
    yield "stencil", lambda: numeric("stencil")
    yield "reduction", lambda: numeric("reduction")
    yield "threads", threads
    for job in re.findall(r'\{"(\w+)", ', KERNELS.read_text()):
        yield job, partial(kernel, job)


def report(row: Row, runs: int) -> str:
    rounds = [[measure(command) for command in [row.ours, *row.peers]] for _ in range(runs)]
    ours, theirs = [costs[0] for costs in rounds], [cost for costs in rounds for cost in costs[1:]]
    own_time, peer_time = (min(cost.wall if row.by_wall_time else cost.cpu for cost in costs) for costs in (ours, theirs))
    own_size, peer_size = (min(cost.megabytes for cost in costs) for costs in (ours, theirs))
    times = f"{own_time:.3f} / {peer_time:.3f} | {peer_time / own_time:.2f}"
    return f"| {row.work} | `{row.peer_name}` | {times} | {own_size:.0f} / {peer_size:.0f} |"


def rust_peers(_runs: int) -> str:
    manifest = ROOT / "tests/benches/rust-peers/Cargo.toml"
    command: Command = ["cargo", "run", "--quiet", "--release", "--manifest-path", manifest]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.rstrip()


# These build programs of their own, and each gives its finished rows.
BUILT_ROWS: dict[str, Callable[[int], str]] = {"rust-peers": rust_peers, "per-op": baseline.per_op, "rebuild": baseline.rebuild}


def main() -> None:
    names = [*(name for name, _ in rows(ROOT, ROOT)), *BUILT_ROWS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--ir-opt", type=Path, help="the program to measure; by default a release build is made")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"there is no row {min(unknown)}")
    ir_opt = options.ir_opt or release_build()
    print("| Work | Peer | Seconds, ours / peer's | Times as fast | MB, ours / peer's |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, row in rows(ir_opt, Path(scratch)):
            if name in options.rows or not options.rows:
                print(report(row(), options.runs), flush=True)
    for name, built in BUILT_ROWS.items():
        if name in options.rows or not options.rows:
            print(built(options.runs), flush=True)


if __name__ == "__main__":
    main()
