"""Reads a runtime's messages. No other module holds a pattern of their wording."""

import re

from epgate.model.graph import graphs_in
from epgate.tensors.proto import ModelProto

_SYMPTOM_LENGTH = 300
"""Further on, a message lists what it has tried, which differs from one case and one build to the next."""

# These can fill a symptom and leave its words out.
_SIGNATURES = re.compile(
    r"(?<=[\w>])\((?=[^()]*::)(?:[^()]|\([^()]*\))*\)(?: const)?"  # the parameters of a C++ function
    r"| \[with [^\]]*\]"  # and of its template
    r"|(?<=\)) : \([^\n]*?\) -> \([^\n]*?\) (?=, Error)"  # the inputs and outputs of a node
)
_BOILERPLATE = re.compile(r"\[ONNXRuntimeError\] : \d+ : \w+ : |Non-zero status code returned | Status Message|/\S*/")
# What differs from one case to the next, or from one build to the next.
_INCIDENTALS = re.compile(
    r"^(?:[^:]*: )?\[ONNXRuntimeError\] : \d+ : \w+ : "  # the status code
    r"|Load model from .* failed:"
    r"|\S*/\S+|'[^']*'|\"[^\"]*\""  # paths and names
    r"|(?<=Missing Input: )\S+"
    r"|[{\[][-\d, ]*[}\]]|\d+"
)
_NAMED_OUTRIGHT = re.compile(r"(?i)(?<=node) ?\([^()]*\)|(?<=node):\S+|(?<=Output):\S+")
# A short name may be a word of the message as well, so it goes only where it is set apart as a name.
_LIKE_A_NAME = re.compile(r"(?<=\()[^\s()]+(?=\))|[\w./]*[_\d][\w./]*")
_OP = re.compile(
    r"(?:implementation for|kernel for|registered for) ([\w.]+)|([\w.]+)\(-?\d+\) is not a reg|while running (\w+) node"
)
_NO_MEMORY = re.compile(
    r"bad_alloc|bad allocation|MemoryError|Cannot allocate memory|(Failed|Unable) to allocate|memory allocation of \d+"
)
_MISSING_VALUE = re.compile(
    r"Missing Input|but got: \(null\)|must contain a constructed tensor|is not a graph input, initializer, or output"
)
# The first the model lacks, since an optimizer gave it. The second is a type, as a C++ compiler spells it.
_MADE_UP_NAME = re.compile(r"(?<=does not exist):\S+|N11onnxruntime\w+")
_PREAMBLE = re.compile(r"Non-zero status code returned while running .*?Status Message: ")
_NO_WORDS = re.compile(r"\b[A-Za-z]\b|[^A-Za-z_:. ]")  # short names, and types and shapes without their digits
_OPS_AND_TYPES = re.compile(r"Op \(?\w+\)?|Op ?[Tt]ype:\S+|node,? type \w+|running \w+ node|tensor\(\w+\)")
_PARTICULARS = re.compile(r"'[^']*'|\([^()]*\)|[{\[][-\d, ]*[}\]]|\b\d+\b|(?<=Missing Input: )\S+")


def tells_of_a_missing_value(message: str) -> bool:
    """Whether a node's input was never made. Whichever kernel or provider reads it has words of its own for that."""
    return bool(_MISSING_VALUE.search(message))


def op_in(message: str) -> str:
    """The op that a message blames, if any."""
    return next(filter(None, found.groups())) if (found := _OP.search(message)) else ""


def ort_format_in(message: str) -> int:
    """The version of ORT's own file format that a message refuses, or else zero."""
    return int(found[1]) if (found := re.search(r"ORT format model version \[(\d{1,9})\]", message)) else 0


def with_memory_noted(message: str) -> str:
    """Marks a lack of memory, for which each allocator has its own words."""
    return f"{message} [out of memory]" if _NO_MEMORY.search(message) else message


def without_scratch(message: str) -> str:
    """Leaves out our temporary folders, whose names differ from run to run."""
    return re.sub(r"[^\s\"']*[/\\]epgate-\w{8}[/\\]", "", message) if "epgate-" in message else message


def gist_of(message: str) -> str:
    """The message without its boilerplate, for a person who has one line to read."""
    return _BOILERPLATE.sub("", _SIGNATURES.sub("", message))


def symptom_in(message: str, model: ModelProto | None = None) -> str:
    """What the messages of one cause share. With the model, its names go too, since an edit of the graph moves them."""
    message = _SIGNATURES.sub("", message)
    if model is not None:
        message = _without_names(message, model)
    return " ".join(_INCIDENTALS.sub(" ", message).split())[:_SYMPTOM_LENGTH]


def words_in(message: str, model: ModelProto) -> str:
    """The bare words of a symptom, which one cause keeps from one generated graph to the next."""
    symptom = symptom_in(message := _MADE_UP_NAME.sub("", message), model)
    # A runtime that wraps one exception in another tells the cause last, beyond where a symptom is cut off.
    wrapping, _, last = message.strip().rpartition("\n")
    if wrapping and (end := symptom_in(last, model)) not in symptom:
        symptom = end
    return " ".join(_NO_WORDS.sub(" ", _PREAMBLE.sub("", symptom)).split())


def without_ops(words: str) -> str:
    """Leaves out the op and the type that the words name, since an optimizer may hand its fault to any kernel."""
    return " ".join(_OPS_AND_TYPES.sub("", words).split())


def wording_of(excerpt: str) -> str:
    """A part of a message without its names and numbers, so that it can be looked for in another message."""
    return " ".join(_PARTICULARS.sub(" ", excerpt).split())


def _without_names(message: str, model: ModelProto) -> str:
    nodes = [node for graph in graphs_in(model.graph) for node in graph.node]
    names = {name for node in nodes for name in (node.name, *node.input, *node.output)}
    names -= {node.op_type for node in nodes}
    return _LIKE_A_NAME.sub(lambda word: " " if word[0] in names else word[0], _NAMED_OUTRIGHT.sub(" ", message))
