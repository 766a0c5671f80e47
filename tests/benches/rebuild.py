#!/usr/bin/env python3
"""Times the debug rebuild of a dialect of 100 ops, with its own `ir-opt`, after an edit to one op."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from peers import ROOT

OPS, EDITS = 100, 5

MANIFEST = f"""[package]
name = "hundred"
edition = "2024"

[dependencies]
irloom = {{ path = "{ROOT}/ir" }}
irloom-tools = {{ path = "{ROOT}/tools", default-features = false }}
"""

# Ops of four usual sorts, in turn: the rest of `#[op(...)]`, the syntax and the fields.
SORTS: list[tuple[str, str, str]] = [
    ("is(Pure), same_type(lhs, rhs, out)", "$lhs, $rhs : type($out)", "lhs: Operand<AnyInt>, rhs: Operand<AnyInt>, out: Output<AnyInt>"),
    ("is(Removable)", "$from [align $align] $volatile : type($out)", "from: Operand<I64>, align: Attr<Option<u32>>, volatile: Flag, out: Output<Any>"),
    ("is(Terminator)", "$target($items)", "items: Variadic<Any>, #[args(items)] target: Successor"),
    ("is(Isolated)", "$name args($body) $body", "name: SymbolName, body: Body"),
]


def source(edit: int) -> str:
    ops: list[str] = []
    for number in range(OPS):
        options, syntax, fields = SORTS[number % len(SORTS)]
        keyword = f"edit{edit} " if number == 0 else ""
        ops.append(
            f'/// An op.\n#[derive(Operation, Clone, Copy)]\n#[op(name = "hundred.op{number}", {options})]\n'
            f'#[syntax("{keyword}{syntax}")]\npub struct Op{number} {{ {fields} }}\n'
        )
    dialect = f'irloom::dialect!("hundred", "", ops: [{", ".join(f"Op{number}" for number in range(OPS))}])'
    main = f"fn main() -> std::process::ExitCode {{ irloom_tools::opt::main(Registry::new().with_dialect({dialect})) }}"
    return "\n".join(["use irloom::prelude::*;", *ops, main])


def build(crate: Path, edit: int) -> float:
    (crate / "src/main.rs").write_text(source(edit))
    start = time.perf_counter()
    subprocess.run(["cargo", "build", "--quiet"], cwd=crate, check=True, env={"CARGO_TARGET_DIR": str(ROOT / "target"), **os.environ})
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        crate = Path(scratch)
        (crate / "src").mkdir()
        (crate / "Cargo.toml").write_text(MANIFEST)
        build(crate, 0)
        times = sorted(build(crate, edit + 1) for edit in range(EDITS))
    print(f"{times[0]:.2f} to {times[-1]:.2f} s of wall time, over {EDITS} edits")


if __name__ == "__main__":
    main()
