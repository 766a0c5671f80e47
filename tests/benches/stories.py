#!/usr/bin/env python3
"""Times `vn build`, the opening of a web game, and `vn studio` from a save to the changed line, and prints a table.

The stories come from the shared generator; those with variables also get a `Set` and an `If` every 10 lines. A build is the
best CPU time of a whole process, into an empty folder. The rest is time on the clock, in headless Chromium.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from peers import ROOT, SHARED, measure

SIZES = (10_000, 100_000)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --remote-debugging-pipe --disable-site-isolation-trials --disable-features=IsolateSandboxedIframes"""
FIRST_LINE = "The first line, take 0."


class Browser:
    """One tab, driven by the DevTools protocol."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.orders, self.replies = process.stdin, process.stdout
        self.pending = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.last_frame = 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Runtime.enable")

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        self.orders.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.orders.flush()
        while True:
            while b"\0" not in self.pending:
                self.pending += os.read(self.replies.fileno(), 1 << 16) or sys.exit("Chromium has gone")
            text, self.pending = self.pending.split(b"\0", 1)
            message = json.loads(text)
            if message.get("method") == "Runtime.executionContextCreated":
                self.last_frame = message["params"]["context"]["id"]
            if message.get("id") == self.calls:
                return message.get("result", {})

    def wait_for(self, expression: str) -> None:
        """Until it is true in the frame that was made last."""
        while not self.call("Runtime.evaluate", expression=expression, contextId=self.last_frame).get("result", {}).get("value"):
            time.sleep(0.005)


@contextmanager
def running(command: list[str | Path], home: Path) -> Iterator["subprocess.Popen[bytes]"]:
    variables = {**os.environ, "XDG_CONFIG_HOME": str(home)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=variables) as process:
        try:
            yield process
        finally:
            process.terminate()


def story(lines: int, has_variables: bool) -> str:
    generator = [sys.executable, str(SHARED / "stories/gen-script.py"), str(lines)]
    paragraphs = subprocess.run(generator, check=True, capture_output=True, text=True).stdout.split("\n\n")
    if has_variables:
        spoken = [index for index, text in enumerate(paragraphs) if text.endswith("。") and "\n" not in text]
        for count, index in enumerate(spoken[::10]):
            paragraphs[index] += f"[If: v{count % 40} >= 0]\n\n[Set: v{count * 7 % 40} += 1]"
        paragraphs += [f"[DeclVariable: v{number} = 0]" for number in range(40)]
    return "\n\n".join([FIRST_LINE, *paragraphs])


def build_time(vn: Path, script: Path, target: str, runs: int) -> float:
    output = script.with_name(target)
    times = []
    for _ in range(runs):
        shutil.rmtree(output, ignore_errors=True)
        times.append(measure(["sh", "-c", 'exec "$@" 2>/dev/null', "sh", vn, "build", script, "--target", target, "-o", output]).cpu)
    return min(times)


def opening_time(browser: Browser, page: Path, runs: int) -> float:
    """From a blank tab, through the title screen, to the first line."""
    times = []
    for _ in range(runs):
        browser.call("Page.navigate", url="about:blank")
        browser.wait_for("location.href === 'about:blank'")
        start = time.perf_counter()
        browser.call("Page.navigate", url=page.as_uri())
        browser.wait_for("(document.querySelector('.start')?.click(), document.querySelector('#game[data-state=say]') !== null)")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def studio_figures(vn: Path, browser: Browser, scratch: Path, saves: int) -> str:
    script = scratch / "project/story.md"
    script.parent.mkdir()
    text = story(SIZES[0], has_variables=True)
    script.write_text(text)
    with running([vn, "studio", "--no-open", script.parent], scratch) as studio:
        assert studio.stdout
        address = studio.stdout.readline().decode().strip()
        browser.call("Page.navigate", url=address)
        browser.wait_for("document.querySelector('#text')?.textContent.includes('take 0.')")
        times, megabytes = [], []
        for take in range(1, saves + 1):
            start = time.perf_counter()
            script.write_text(text.replace("take 0.", f"take {take}."))
            browser.wait_for(f"document.querySelector('#text').textContent.includes('take {take}.')")
            times.append(time.perf_counter() - start)
            status = Path(f"/proc/{studio.pid}/status").read_text()
            megabytes.append(int(status.split("VmRSS:")[1].split()[0]) / 1024)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}api/state") as reply:
            builds = json.load(reply)["project"]["builds"]
    tenth = max(1, saves // 10)
    return (
        f"Studio, {SIZES[0]:,} lines with variables, {saves} saves and {builds} builds: from a save to the changed line takes "
        f"{statistics.median(times):.2f} s (median), and {max(times):.2f} s at most. It holds at most "
        f"{max(megabytes[tenth : 2 * tenth]):.0f} MB in the second tenth of them, and {max(megabytes[-tenth:]):.0f} MB in the last."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--saves", type=int, default=200)
    parser.add_argument("--vn", type=Path, help="the program to measure; by default a release build is made")
    options = parser.parse_args()
    if not options.vn:
        subprocess.run(["cargo", "build", "--quiet", "--release", "--bin", "vn"], cwd=ROOT, check=True)
    vn = (options.vn or ROOT / "target/release/vn").resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        # Chromium refuses to start its sandbox as root.
        flags = [*FLAGS.split(), f"--user-data-dir={scratch}/profile", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        with running(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *flags], scratch) as process:
            browser = Browser(process)
            print(f"| Work | {SIZES[0]:,} lines | {SIZES[1]:,} lines | Ratio |\n|---|---|---|---|")
            for has_variables in (False, True):
                rows: dict[str, list[float]] = {"Build for Ren'Py": [], "Build for the web": [], "Open the web game": []}
                for lines in SIZES:
                    script = scratch / "story.md"
                    script.write_text(story(lines, has_variables))
                    times = [build_time(vn, script, target, options.runs) for target in ("renpy", "web")]
                    times.append(opening_time(browser, scratch / "web/index.html", options.runs))
                    for row, seconds in zip(rows.values(), times):
                        row.append(seconds)
                for work, (small, large) in rows.items():
                    kind = ", with variables" if has_variables else ""
                    print(f"| {work}{kind} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)
            print(f"\n{studio_figures(vn, browser, scratch, options.saves)}")


if __name__ == "__main__":
    main()
