"""Each measure yields its lines: what it is, the figure, the most that it may be, and the times behind it."""

import json
import os
import shutil
import statistics
import sys
from functools import cached_property

from uv import find_uv_bin

from benchmarks import cases
from benchmarks.stopwatch import EPGATE, in_turns, watch
from epgate.common import bundled

GIB = 2**30
_POLYGRAPHY = "polygraphy==0.53.6"
_FAMILIES = ("fusion", "layernorm", "resize")
_IMPORTS = [sys.executable, "-c", "import onnx, onnxruntime"]


class Measures:
    def __init__(self, scratch):
        self._scratch = scratch

    @cached_property
    def _corpus(self):
        return cases.plain_corpus(self._scratch / "corpus")

    @cached_property
    def _count(self):
        return len(list(self._corpus.glob("*/*/model.onnx")))

    def _rival(self, name):
        return [sys.executable, "-m", f"benchmarks.rivals.{name}", self._corpus]

    def loop(self):
        ours, bare = in_turns([_gate(self._corpus), self._rival("bare_loop")], 5)
        yield f"{self._count:,} cases, against the bare loop", ours / bare, 1.2, f"{ours:.2f} s and {bare:.2f} s"

    def backend(self):
        os.environ["BENCH_CASES"] = str(self._corpus)
        suite = bundled.SUITES.parent / "benchmarks" / "rivals" / "backend_test.py"
        rival = [sys.executable, "-m", "pytest", "-q", "-n", "2", "-p", "no:cacheprovider", suite]
        ours, theirs = in_turns([_gate(self._corpus), rival], 1)
        yield "against onnx.backend.test with -n 2", ours / theirs, 0.5, f"{ours:.2f} s and {theirs:.2f} s"

    def polygraphy(self):
        target = self._scratch / "polygraphy"
        watch([find_uv_bin(), "pip", "install", "-p", sys.executable, "--target", target, _POLYGRAPHY], every=None)
        rival = ["env", f"PYTHONPATH={os.environ['PYTHONPATH']}{os.pathsep}{target}", *self._rival("with_polygraphy")]
        ours, theirs = in_turns([_gate(self._corpus), rival], 1)
        yield "against Polygraphy's API", ours / theirs, None, f"{ours:.2f} s and {theirs:.2f} s"

    def start(self):
        one = [*EPGATE, "run", "layernorm/skip-gamma"]
        watch(one, every=None)
        case, helping, imports = in_turns([one, [*EPGATE, "--help"], _IMPORTS], 15)
        yield "one case, against importing onnx and ORT", case / imports, 1.5, f"{case:.2f} s and {imports:.2f} s"
        yield "--help, against the same", helping / imports, 0.25, f"{helping:.3f} s and {imports:.2f} s"

    def cases(self):
        folders = [cases.multiplied(self._corpus, self._scratch / f"x{times}", times) for times in (1, 10)]
        yield from _growth("cases", *(_gate(folder) for folder in folders))

    def builds(self):
        """The three are spread over the thirty, since old releases take longer."""
        releases = json.loads((bundled.CORPUS / "epgate-corpus.json").read_text())["releases"][-30:]
        few, many = ([f"--build={release}" for release in some] for some in (releases[5::10], releases))
        watch([*EPGATE, "run", "layernorm/skip-gamma", *many], every=None)
        gate = [*EPGATE, "run", *_FAMILIES, "--quick", "--json", self._scratch / "all.json"]
        yield from _growth("builds", [*gate, *few], [*gate, *many])

    def memory(self):
        watched = watch([*EPGATE, "run", cases.of_a_gibibyte(self._scratch / "large")], every=0.01)
        shutil.rmtree(self._scratch / "large")
        yield "a case of 1 GiB: GiB of all processes", max(watched.together) / GIB, 4, f"{watched.seconds:.0f} s"

    def add(self):
        """The larger has over 2 GiB of weights."""
        seconds = []
        for layers in (4, 40):
            model = cases.network(self._scratch / f"network-{layers}", layers)
            size = sum(file.stat().st_size for file in model.parent.iterdir())
            watched = watch([*EPGATE, "add", model, "--out", model.with_name("case")])
            shutil.rmtree(model.parent)
            seconds.append(watched.seconds)
            behind = f"{max(watched.together) / GIB:.2f} GiB, in {watched.seconds:.0f} s"
            yield f"add of {size / GIB:.2f} GiB: memory, times its size", max(watched.together) / size, 3, behind
        yield "add of 10 times the weights: times as long", seconds[1] / seconds[0], 11, ""

    def hunt(self):
        out = self._scratch / "hunt"
        case = watch(_gate(self._corpus), every=None).seconds / self._count
        sizes = watch([*EPGATE, "hunt", "--out", out], every=1, exits=(0, 1)).together
        found = json.loads((out / "hunt.json").read_text())
        rate, third = found["tried"] / found["seconds"], len(sizes) // 3
        yield "hunt: a graph, against a case of the gate", 1 / rate / case, 4, f"{rate:.0f} graphs a second"
        middle, last = statistics.median(sizes[third : 2 * third]), statistics.median(sizes[2 * third :])
        yield "hunt: memory, last third against middle", last / middle, 1.1, f"{last / GIB:.2f} GiB"


def _gate(folder):
    return [*EPGATE, "run", folder, "--check", "outputs"]


def _growth(what, few, many):
    small, large = watch(few, every=0.5), watch(many, every=0.5)
    yield (
        f"10 times the {what}: times as long",
        large.seconds / small.seconds,
        11,
        f"{large.seconds:.0f} s and {small.seconds:.1f} s",
    )
    yield f"10 times the {what}: GiB of one process", large.largest / GIB, 1, ""
