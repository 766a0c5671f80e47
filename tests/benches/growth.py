#!/usr/bin/env python3
"""Runs each step on each shape of IR at two sizes, and prints what ten times the size costs.

Each cell is the ratio of CPU time, then of peak memory, for the whole process on one thread. A cell above 12 times the
time or 11 times the memory is marked with `!`.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import SHARED, Command, Cost, measure, release_build
from shapes import LLVM_SHAPES, STORY_SHAPES

MOST_TIME, MOST_MEMORY = 12, 11

# For each shape, the generator's arguments that give about so many ops; for `blocks`, so many blocks.
SHAPES: dict[str, Callable[[int], str]] = {
    "wide": lambda size: f"--functions {size // 250}",
    "long": str,
    "blocks": str,
    "symbols": lambda size: str(size // 4),
    "uses": str,
    "distinct": str,
    "ll-diamonds": lambda size: str(size // 15),
    "ll-loops": lambda size: str(size // 15),
    "ll-switch": lambda size: str(size // 6),
    "ll-chain": lambda size: str(size // 6),
}

# `{json}` is the file that the JSON export wrote. The five after the generic passes apply only to calico.
STEPS: dict[str, str] = {
    "Text": "{input}",
    "To JSON": "{input} --json-export {json}",
    "From JSON": "--json-import {json} --json-export -",
    "Clone": "{input} --clone",
    "Dominators": "{input} --dot - --dot-dominators",
    "Generic passes": "{input} --canonicalize --cse --sccp --dce --symbol-dce",
    "mem2reg": "{input} --mem2reg --to-llvm -",
    "Inline": "{input} --inline --to-llvm -",
    "Optimiser": "{input} --calico-optimize --to-llvm -",
    "Fast tier": "{input} --codegen fast --emit-obj -",
    "Optimised tier": "{input} --calico-optimize --emit-obj -",
    "Ren'Py": "build {input} --target renpy -o {output}",
    "Web": "build {input} --target web -o {output}",
}
CALICO_ONLY, STORY_ONLY = list(STEPS)[-7:-2], list(STEPS)[-2:]


def generate(shape: str, size: int, scratch: Path) -> dict[str, str]:
    path = scratch / str(size) / ("story.md" if shape in STORY_SHAPES else "input.txt")
    path.parent.mkdir()
    with path.open("w") as file:
        if shape in LLVM_SHAPES:
            file.write(LLVM_SHAPES[shape][0](size))
        elif shape in STORY_SHAPES:
            file.write("\n\n".join(STORY_SHAPES[shape][0](size, path.parent)))
        else:
            subprocess.run([sys.executable, SHARED / "gen-ir.py", shape, *SHAPES[shape](size).split()], check=True, stdout=file)
    named = f"--from-llvm {path}" if shape.startswith("ll-") else str(path)
    return {"input": named, "json": str(path.with_suffix(".json")), "output": str(scratch / "game")}


def cell(ir_opt: Path, step: str, inputs: list[dict[str, str]], runs: int) -> str:
    start: Command = [ir_opt, "--threads", "1", "--allow-unregistered-dialect"]
    if step in STORY_ONLY:
        # The mistakes that it reports are meant.
        start = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", ir_opt.with_name("vn")]

    def cost(files: dict[str, str]) -> Cost:
        shutil.rmtree(files["output"], ignore_errors=True)
        return measure([*start, *STEPS[step].format(**files).split()])

    rounds = [[cost(files) for files in inputs] for _ in range(runs)]
    (small_time, small_size), (time, size) = (
        (min(one.cpu for one in costs), min(one.megabytes for one in costs)) for costs in zip(*rounds)
    )
    mark = "!" if time > MOST_TIME * small_time or size > MOST_MEMORY * small_size else ""
    return f"{time / small_time:.1f} / {size / small_size:.1f}{mark}"


def applies(step: str, shape: str) -> bool:
    if shape in STORY_SHAPES or step in STORY_ONLY:
        return shape in STORY_SHAPES and step in STORY_ONLY
    if shape in LLVM_SHAPES:
        return step in LLVM_SHAPES[shape][1]
    return shape.startswith("ll-") or step not in CALICO_ONLY


def main() -> None:
    shapes = [*SHAPES, *LLVM_SHAPES, *STORY_SHAPES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(shapes)}; all by default")
    parser.add_argument("--step", action="append", choices=list(STEPS), help="may be repeated; all by default")
    parser.add_argument("--size", type=int, default=100_000, help="the smaller size, except of a story")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--ir-opt", type=Path, help="the program to measure, with `vn` beside it; by default a release build is made")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(shapes):
        parser.error(f"there is no shape {min(unknown)}")
    ir_opt, steps = options.ir_opt or release_build(), options.step or list(STEPS)
    print(f"| Shape | {' | '.join(steps)} |\n|{'---|' * (len(steps) + 1)}")
    for shape in options.shapes or shapes:
        with tempfile.TemporaryDirectory() as scratch:
            small = STORY_SHAPES[shape][1] if shape in STORY_SHAPES else options.size
            inputs = [generate(shape, size, Path(scratch)) for size in (small, 10 * small)]
            cells = [cell(ir_opt, step, inputs, options.runs) if applies(step, shape) else "" for step in steps]
        print(f"| `{shape}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
