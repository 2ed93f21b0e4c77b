"""The tables of `recipes/grids/kernels/`, against the kernels that the pinned release registers."""

import fnmatch
import importlib

from epgate.cases.index import read_index
from epgate.cases.select import select
from epgate.common import bundled
from epgate.engine.build_probe import one_build
from epgate.engine.request import Request
from epgate.recipes.left_out import IN_OTHER_FAMILIES, LEFT_OUT
from epgate.runtime.kernels import PINNED_FILE, KernelKey, by_op, pinned_kernels


def test_the_pinned_release_has_the_ops_of_its_list():
    """Another CPU has other types, such as float16 on Arm."""
    build = one_build("cpu", Request(), lambda _: None)
    assert by_op(build.record.kernels).keys() >= {name for name in pinned_kernels() if "nchwc" not in name[0]}
    assert read_index(bundled.CORPUS).release == build.record.version, f"write {PINNED_FILE} and the index anew"


def test_each_op_has_a_table_or_a_reason():
    files = (bundled.PACKAGE / "recipes/grids/kernels").glob("[!_]*.py")
    tables = [importlib.import_module(f"epgate.recipes.grids.kernels.{file.stem}").recipes for file in files]
    without = pinned_kernels().keys() - {op for table in tables for op in table.ops()}
    names = {f"{domain}.{op}".removeprefix("ai.onnx.") for domain, op in without if op not in IN_OTHER_FAMILIES}
    assert {next((reason for reason in LEFT_OUT if fnmatch.fnmatch(name, reason)), name) for name in names} == {
        *LEFT_OUT
    }


def test_nine_ops_in_ten_are_executed():
    ran = {KernelKey.parse(key)[:2] for key in read_index(bundled.CORPUS).kernels}
    assert len(ran & pinned_kernels().keys()) >= 0.9 * len(pinned_kernels())


def test_the_index_lists_just_the_cases_of_the_corpus(real_grids):
    names = {case.name for case in select([bundled.CORPUS], "").cases}
    assert names == read_index(bundled.CORPUS).cases.keys(), "run `epgate corpus index`"
