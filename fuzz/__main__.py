"""Run atheris on each target in turn: `python -m fuzz [--seconds N] [TARGET...]`.

The corpus grows in .fuzz/TARGET/corpus. One input for each place that fails is saved beside it, and
the exit code is then 1.
"""

import argparse
import os
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["plan_to_pr", "plan_to_pr_providers"]):
    from fuzz.all import TARGETS

from fuzz.target import ODD_VALUES

_SCALAR = re.compile(rb'"(?:[^"\\\n]|\\.)*"|[\w./-]+|\n')
_CONTAINER = re.compile(rb"\[[^][]*\]|\{[^{}]*\}")
_LONGEST_INPUT = 8192
_OUR_FOLDERS = ("plan_to_pr", "providers", "fuzz")


def mutator_for(words: list[bytes]):
    """Flipped bytes rarely leave JSON whole, so most often a value is swapped for a word."""

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        dice = random.Random(seed)
        values = list(dice.choice([_SCALAR, _SCALAR, _SCALAR, _CONTAINER]).finditer(data))
        if not values or dice.random() < 0.3:
            return atheris.Mutate(data, most)
        start, end = dice.choice(values).span()
        end = start if dice.random() < 0.2 else end
        return (data[:start] + dice.choice(words) + data[end:])[:most]

    return mutate


def fuzz(name: str, seconds: float, scratch: Path) -> None:
    """Ends the process."""
    target, folder = TARGETS[name], Path(".fuzz", name)
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_text(seed, "utf-8")
    runs, findings = 0, set()

    def run(data: bytes) -> None:
        nonlocal runs
        runs += 1
        try:
            target.check(data, scratch)
        except Exception as error:
            if (kind := kind_of(error)) not in findings:
                findings.add(kind)
                (folder / kind).write_bytes(data)
                print(f"  {folder / kind}: {str(error)[:200]!a}", flush=True)
        if time.process_time() > seconds:
            print(f"{name}: {runs:,} runs, {len(findings)} findings", flush=True)
            os._exit(bool(findings))

    # libFuzzer talks on stderr, and itself saves an input that hangs or fills the memory.
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    options = [f"-max_len={_LONGEST_INPUT}", "-mutate_depth=2", "-timeout=60"]
    options.append(f"-artifact_prefix={folder}/")
    words = [word.encode() for word in (*target.words, *target.words, *ODD_VALUES)]
    atheris.Setup([name, str(corpus), *options], run, custom_mutator=mutator_for(words))
    atheris.Fuzz()


def kind_of(error: Exception) -> str:
    ours = tuple(f"{Path(__file__).parents[1]}/{name}/" for name in _OUR_FOLDERS)
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if frame.filename.startswith(ours)][-1]
    return f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of CPU, for each target")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no target {', '.join(unknown)}; there are {', '.join(TARGETS)}")
    failed = []
    for name in options.targets or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            # libFuzzer runs once in a process.
            if (child := os.fork()) == 0:
                fuzz(name, options.seconds, Path(scratch).resolve())
            failed += [name] if os.waitpid(child, 0)[1] else []
    for name in failed:
        print(f"See .fuzz/{name}/", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
