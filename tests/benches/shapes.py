"""Shapes of input that a careless algorithm makes quadratic. Those of LLVM IR give about `size` lines."""

import struct
from collections.abc import Callable, Iterable
from pathlib import Path


def main_function(body: Iterable[str]) -> str:
    return "\n".join(["define i64 @main(i64 %x) {", "entry:", *body, "}\n"])


def far_loads(size: int) -> str:
    """Each slot is set on one side of a branch of its own, and read only at the end."""
    slots = range(size // 8)
    allocas = [f"%a{n} = alloca i64" for n in slots]
    stores = [f"br i1 %c, label %t{n}, label %j{n}\nt{n}:\nstore i64 %x, ptr %a{n}\nbr label %j{n}\nj{n}:" for n in slots]
    loads = [f"%v{n} = load i64, ptr %a{n}\n%s{n + 1} = add i64 %s{n}, %v{n}" for n in slots]
    return main_function([*allocas, "%c = icmp eq i64 %x, 0", "%s0 = add i64 %x, 1", *stores, *loads, f"ret i64 %s{len(slots)}"])


def linked_slots(size: int) -> str:
    """Each slot holds the address of the next."""
    slots = range(size // 3)
    allocas = [f"%a{n} = alloca ptr" for n in range(len(slots) + 1)]
    stores = [f"store ptr %a{n + 1}, ptr %a{n}" for n in slots]
    loads = [f"%p{n + 1} = load ptr, ptr %p{n}" for n in slots]
    return main_function([*allocas, *stores, "%p0 = load ptr, ptr %a0", *loads, "ret i64 %x"])


def nested_calls(size: int) -> str:
    """Each private function calls the one before it."""
    count = size // 5
    body = "%a = add i64 %x, {n}\n%r = call i64 @f{before}(i64 %a)\nret i64 %r"
    functions = [f"define internal i64 @f{n}(i64 %x) {{\n{body.format(n=n, before=n - 1) if n else 'ret i64 %x'}\n}}\n" for n in range(count)]
    return "".join(functions) + main_function([f"%r = call i64 @f{count - 1}(i64 %x)", "ret i64 %r"])


def chained_calls(size: int) -> str:
    """Each call passes on what the one before it gave."""
    callee = "@g = global i64 0\ndefine internal i64 @f(i64 %x) {\nstore i64 %x, ptr @g\nret i64 %x\n}\n"
    calls = [f"%v{n + 1} = call i64 @f(i64 %v{n})" for n in range(size)]
    return callee + main_function(["%v0 = add i64 %x, 1", *calls, f"ret i64 %v{size}"])


# For each, the steps that it is hard for.
LLVM_SHAPES: dict[str, tuple[Callable[[int], str], list[str]]] = {
    "ll-far-loads": (far_loads, ["mem2reg"]),
    "ll-linked-slots": (linked_slots, ["mem2reg"]),
    "ll-nested-calls": (nested_calls, ["Inline"]),
    "ll-chained-calls": (chained_calls, ["Inline"]),
}


def name(number: int) -> str:
    """A word of its own for each number."""
    syllables = ["ba", "de", "fi", "go", "hu", "ka", "le", "mi", "no", "ru"]
    return "".join(syllables[int(digit)] for digit in f"{number * 7919 % 100_000:05}").title()


def crowd(size: int, _folder: Path) -> list[str]:
    """Each character enters, speaks and stays."""
    lines = ["[DeclCharacter: {0}]", "* Sprite: Placeholder({0}, Resolution=60*108)", "[CharacterEnter: {0}]", "{0}: Here."]
    return [line.format(name(n)) for n in range(size) for line in lines]


def gallery(size: int, folder: Path) -> list[str]:
    """Each picture is shown and stays."""
    header = b"BM" + struct.pack("<IIIIiiHH24x", 58, 0, 54, 40, 1, 1, 1, 24)
    for n in range(size):
        (folder / f"{name(n)}.bmp").write_bytes(header + struct.pack("<I", n))
    return [line for n in range(size) for line in (f"![]({name(n)}.bmp)", "Look.")]


def slips(size: int, _folder: Path) -> list[str]:
    """Each character is declared, and then misspelt as a speaker and in a command."""
    names = [name(n) for n in range(size)]
    misspelt = [line for own in names for line in (f"{own[:4]}x{own[4:]}: Hello.", f"[CharacterEnter: {own[:-1]}]")]
    return [f"[DeclCharacter: {own}]" for own in names] + misspelt


# Each gives the paragraphs of a story, and may put files into its folder. The number is the smaller size.
STORY_SHAPES: dict[str, tuple[Callable[[int, Path], list[str]], int]] = {"crowd": (crowd, 100), "gallery": (gallery, 100), "slips": (slips, 200)}
