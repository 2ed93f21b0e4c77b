"""A script that repeats a failure with only onnx, NumPy and onnxruntime."""

import base64
import re
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx

from epgate.builds.lanes import Lane
from epgate.cases.case import Case
from epgate.cases.layout import is_ort_format, value_files
from epgate.cases.model_file import PROTOBUF_LIMIT, external_tensors
from epgate.common.files import read_bytes
from epgate.common.vocabulary import DEFAULT_TIMEOUT, Outcome
from epgate.guest.protocol import Settings
from epgate.guest.wire import is_sparse, narrow_type
from epgate.model.graph import graphs_in
from epgate.reports.text import printable
from epgate.results.explanation import Explanation
from epgate.tensors.compare import has_leeway
from epgate.tensors.decode import name_in
from epgate.tensors.values import Value, tensors_in
from epgate.triage.explain import script_parts as parts
from epgate.triage.explain.script_session import session_lines

_LONGEST = 40_000  # GitHub takes 65,536 characters in an issue
_MOST_VALUES_SPELLED = 64
_READERS = {
    "sequence_type": ", 'Sequence', 'to_list'",
    "map_type": ", 'Map', 'to_dict'",
    "optional_type": ", 'Optional', 'to_optional'",
}
_MODULES = ("base64", "copy", "ctypes", "faulthandler", "os", "shutil", "tempfile", "zlib")


def script_for(case: Case, lane: Lane, found: Explanation, settings: Settings, timeout: float = DEFAULT_TIMEOUT) -> str:
    """The script, which holds a small case and reads a large one from its folder. Empty if there can be none."""
    if lane.runtime != "onnxruntime" or not found.is_of_outputs or beyond_a_script(case):
        return ""
    if (inside := _inside(case)) is None and case.is_edited:
        return ""
    hangs = found.outcome is Outcome.TIMEOUT
    alarm = f"faulthandler.dump_traceback_later({timeout:g}, exit=True)  # seconds\n" if hangs else ""
    run = parts.RUN_BOUND if settings.calling == "binding" else _way_to_run(case)
    least = case.narrowed(lane.least_tolerance)
    floats = {
        name: case.tolerance_of(name).widened(least).bounds(golden.dtype)
        for each in case.data_sets
        for name, value in each.goldens.items()
        for golden in tensors_in(value)
        if has_leeway(golden, case.tolerance_of(name))
    }
    clamped = '(actual.clip(0, 255) if actual.dtype.char in "efd" else actual)'
    session = "\n".join(session_lines(case, lane, settings))
    checking = [
        f"TOLERANCE = {floats!r}  # rtol, atol\n",
        parts.CHECK.replace("{actual}", clamped if case.clamps_to_pixels else "actual"),
    ]
    if rms := {name: own.rms for name, own in case.metadata.tolerances.items() if own.rms is not None}:
        checking = [f"RMS = {rms!r}", checking[0], checking[1].replace("        else:\n", parts.CHECK_RMS)]
    body = "\n".join(
        [
            inside or "\n".join(_beside(case)),
            alarm,
            *([parts.REFUSE_AT_LOAD.format(textwrap.indent(session, "    "))] if case.metadata.refused else [session]),
            *([""] if case.metadata.refused else checking),
            *([run] if run else []),
            _loop(case, settings).format(run="run" if run else "session.run"),
        ]
    )
    imports = "".join(f"import {name}\n" for name in _MODULES if re.search(rf"\b{name}\.", body))
    return f"{imports}\nimport numpy as np\nimport onnx\nimport onnxruntime as ort\n\n{body}".lstrip()


def _loop(case: Case, settings: Settings) -> str:
    if case.metadata.refused:
        return parts.REFUSE_EACH
    if settings.calling == "refill":
        return parts.REFILL
    return parts.LOOP.replace("{times}", " * 200" if settings.repeat_for else "")


def beyond_a_script(case: Case) -> str:
    """The values that a short script could not pass to the runtime, and so would fail on for the wrong reason."""
    values = [value for each in case.data_sets for value in (*each.inputs.values(), *each.goldens.values())]
    if any(own.unstable for own in case.metadata.tolerances.values()):
        return "over outputs that rounding upsets"
    if any(map(is_sparse, case.tensors())):
        return "sparse tensors"
    if any(map(narrow_type, case.tensors())) and not all(isinstance(value, np.ndarray) for value in values):
        return "types that NumPy lacks together with sequences, maps or empty optionals"
    return ""


def _way_to_run(case: Case) -> str:
    """A function `run`, where `session.run` will not do."""
    if any(map(narrow_type, case.tensors())):
        return parts.RUN_WITH_NARROW_TYPES
    takes_a_map = any(value.type.HasField("map_type") for value in case.model.graph.input)
    return parts.RUN_WITH_MAPS if takes_a_map else ""


def _inside(case: Case) -> str | None:
    size = case.model.ByteSize() + sum(tensor.nbytes for tensor in case.tensors())
    if size > 10 * _LONGEST or any(external_tensors(case.model)) or is_ort_format(case.model_file):
        return None
    lines = [f"model = {_model(case.model)}", "DATA_SETS = [  # inputs, expected outputs"]
    for data_set in case.data_sets:
        lines += ["    (", f"        {_literal(data_set.inputs)},", f"        {_literal(data_set.goldens)},", "    ),"]
    text = "\n".join([*lines, "]"])
    return text if len(text) <= _LONGEST else None


def _beside(case: Case) -> Iterator[str]:
    yield parts.FROM_FILES.replace("MODEL_FILE", repr(case.model_file.name))
    if case.data_files:
        files = {name: Path(file).relative_to(case.model_file.parent).as_posix() for name, file in case.data_files}
        yield parts.WITHOUT_LINKS.format(files={case.model_file.name: case.model_file.name, **files})
    yield "DATA_SETS = ["
    for each in case.data_sets:
        inputs, goldens = list(each.inputs), list(each.goldens)
        if each.name.lower().endswith(".npz"):
            halves = ((inputs, "inputs"), (goldens, "outputs"))
            yield f"    [{', '.join(f'dict(zip({n!r}, np.load({each.name!r})[{role!r}]))' for n, role in halves)}],"
        else:
            input_files, golden_files = value_files(case.folder.path / each.name)
            yield "    ("
            yield f"        {_reads(input_files, case.model.graph.input, inputs)},"
            yield f"        {_reads(golden_files, case.model.graph.output, goldens)},"
            yield "    ),"
    yield "]"


def _reads(files: Sequence[Path], declared: Sequence[onnx.ValueInfoProto], names: Sequence[str]) -> str:
    """Code that reads each value from the file that names it, or else from the next file that names none."""
    kinds = {value.name: _READERS.get(value.type.WhichOneof("value"), "") for value in declared}
    stated = [name_in(read_bytes(file, PROTOBUF_LIMIT)) for file in files]
    unclaimed = iter([name for name in names if name not in stated])
    bound = {name if name in names else next(unclaimed, ""): file for name, file in zip(stated, files, strict=True)}
    calls = (f"{n!r}: read({f'{bound[n].parent.name}/{bound[n].name}'!r}{kinds[n]})" for n in names)
    return f"{{{', '.join(calls)}}}"


def _model(model: onnx.ModelProto) -> str:
    """Code that gives the model: as readable text if the parser gives the same model back, or else packed."""
    try:
        text = onnx.printer.to_text(model)
        is_plain = '"""' not in text and "\\" not in text and all(printable(x) == x for x in text.split("\n"))
        if is_plain and len(text) < _LONGEST // 4 and _essence(onnx.parser.parse_model(text)) == _essence(model):
            return f'onnx.parser.parse_model("""\n{text}\n""").SerializeToString()'
    except (onnx.parser.ParseError, ValueError, RuntimeError, TypeError):
        pass
    return _packed(model.SerializeToString())


def _essence(model: onnx.ModelProto) -> bytes:
    """The model, but for the way in which its tensors are stored and the fields that hold their defaults."""
    copy = onnx.ModelProto(ir_version=model.ir_version, graph=model.graph, functions=model.functions)
    for graph in graphs_in(copy.graph):
        attributes = [attribute for node in graph.node for attribute in node.attribute]
        for tensor in (*graph.initializer, *(attribute.t for attribute in attributes if attribute.HasField("t"))):
            tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))
        for node in graph.node:
            node.domain, node.name, node.doc_string = node.domain, node.name, ""
    return bytes(copy.SerializeToString(deterministic=True))


def _literal(value: Value) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_literal(element)}' for key, element in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if value is None:
        return "None"
    shape = "" if value.ndim == 1 else f".reshape({value.shape!r})"
    if value.dtype.kind == "O":
        return f"np.array({value.ravel().tolist()!r}, object){shape}"
    if value.size > _MOST_VALUES_SPELLED or value.dtype.kind == "c":
        return f"np.frombuffer({_packed(value.tobytes())}, {value.dtype.name!r}){shape}"
    words = (str(number).replace("inf", "np.inf").replace("nan", "np.nan") for number in value.flat)
    return f"np.array([{', '.join(words)}], {value.dtype.name!r}){shape}"


def _packed(content: bytes) -> str:
    lines = textwrap.wrap(base64.b64encode(zlib.compress(content, 9)).decode(), 100)
    return "zlib.decompress(base64.b64decode(\n" + "".join(f'    "{line}"\n' for line in lines) + "))"
