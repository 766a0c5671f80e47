"""Rows that compare irloom with its own first release: the cost of one op, and of a rebuild."""

import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = "55429b4"
# Kept, so that the first release is built only once.
FOLDER = ROOT / "target/baseline"
OPS = 100

# Ops of four usual sorts, in turn: the rest of `#[op(...)]`, the syntax and the fields.
SORTS: list[tuple[str, str, str]] = [
    ("is(Pure), same_type(lhs, rhs, out)", "$lhs, $rhs : type($out)", "lhs: Operand<AnyInt>, rhs: Operand<AnyInt>, out: Output<AnyInt>"),
    ("is(Removable)", "$from [align $align] $volatile : type($out)", "from: Operand<I64>, align: Attr<Option<u32>>, volatile: Flag, out: Output<Any>"),
    ("is(Terminator)", "$target($items)", "items: Variadic<Any>, #[args(items)] target: Successor"),
    ("is(Isolated)", "$name args($body) $body", "name: SymbolName, body: Body"),
]


def sources() -> list[Path]:
    """This checkout, and the first release."""
    old = FOLDER / "source"
    if not old.exists():
        old.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "x"], cwd=old, input=archive, check=True)
    return [ROOT, old]


def crate(name: str, source: Path, dependency: str) -> Path:
    """A program that depends on the irloom at `source`, with the release profile and the locked versions of that."""
    folder = FOLDER / f"{name}-{'now' if source == ROOT else 'then'}"
    (folder / "src").mkdir(parents=True, exist_ok=True)
    profile = re.findall(r"^\[profile\.release\]\n(?:\w.*\n)*", (source / "Cargo.toml").read_text(), re.MULTILINE)[0]
    dependencies = f'irloom = {{ path = "{source}/ir" }}\n{dependency.replace("SOURCE", str(source))}'
    (folder / "Cargo.toml").write_text(f'[package]\nname = "{name}"\nedition = "2024"\n[workspace]\n[dependencies]\n{dependencies}\n{profile}')
    shutil.copy(source / "Cargo.lock", folder)
    return folder


def cargo(folder: Path, *arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--quiet"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def row(work: str, now: float, then: float, spelled: Callable[[float], str]) -> str:
    return f"| {work} | our first release | {spelled(now)} / {spelled(then)} | {then / now:.2f} | |"


def per_op(runs: int) -> str:
    dialects = 'irloom-dialects = { path = "SOURCE/dialects", default-features = false, features = ["calico"] }'
    folders = [crate("per-op", source, dialects) for source in sources()]
    best: list[dict[str, float]] = [{}, {}]
    for folder in folders:
        shutil.copy2(ROOT / "tests/benches/per_op.rs", folder / "src/main.rs")
    for _ in range(runs):
        for folder, times in zip(folders, best):
            for work, nanoseconds in re.findall(r"\| (.*) \| ([0-9.]+) \|", cargo(folder, "run", "--release")):
                times[work] = min(float(nanoseconds), times.get(work, float("inf")))
    return "\n".join(row(f"One op: {work.lower()}", best[0][work], best[1][work], lambda time: f"{time:.0f} ns") for work in best[0])


def dialect(edit: int) -> str:
    ops: list[str] = []
    for number in range(OPS):
        options, syntax, fields = SORTS[number % len(SORTS)]
        keyword = f"edit{edit} " if number == 0 else ""
        ops.append(
            f'/// An op.\n#[derive(Operation, Clone, Copy)]\n#[op(name = "hundred.op{number}", {options})]\n'
            f'#[syntax("{keyword}{syntax}")]\npub struct Op{number} {{ {fields} }}\n'
        )
    listed = f'irloom::dialect!("hundred", "", ops: [{", ".join(f"Op{number}" for number in range(OPS))}])'
    main = f"fn main() -> std::process::ExitCode {{ irloom_tools::opt::main(Registry::new().with_dialect({listed})) }}"
    return "\n".join(["use irloom::prelude::*;", *ops, main])


def rebuild(runs: int) -> str:
    """The wall time of a debug build of a dialect with its own `ir-opt`, after an edit to one op."""

    def build(folder: Path, edit: int) -> float:
        (folder / "src/main.rs").write_text(dialect(edit))
        start = time.perf_counter()
        cargo(folder, "build")
        return time.perf_counter() - start

    folders = [crate("hundred", source, 'irloom-tools = { path = "SOURCE/tools", default-features = false }') for source in sources()]
    rounds = [[build(folder, edit) for folder in folders] for edit in range(runs + 1)]
    now, then = (min(times) for times in zip(*rounds[1:]))
    return row(f"Rebuild {OPS} ops after an edit, wall time", now, then, lambda seconds: f"{seconds:.2f}")
