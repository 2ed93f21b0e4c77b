"""A runtime's message, without what says nothing of its cause."""

import re

from epgate.cases.model_file import graphs_in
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
    r"^[^:]*: \[ONNXRuntimeError\] : \d+ : \w+ : "  # the data set and the status code
    r"|Load model from .* failed:"
    r"|\S*/\S+|'[^']*'|\"[^\"]*\""  # paths and names
    r"|(?<=Missing Input: )\S+"
    r"|[{\[][-\d, ]*[}\]]|\d+"
)
_NAMED_OUTRIGHT = re.compile(r"(?i)(?<=node) ?\([^()]*\)|(?<=node):\S+|(?<=Output):\S+")
# A short name may be a word of the message as well, so it goes only where it is set apart as a name.
_LIKE_A_NAME = re.compile(r"(?<=\()[^\s()]+(?=\))|[\w./]*[_\d][\w./]*")


def gist_of(message: str) -> str:
    """For a person who has one line to read."""
    return _BOILERPLATE.sub("", _SIGNATURES.sub("", message))


def symptom_in(message: str, model: ModelProto | None = None) -> str:
    """What the messages of one cause share. With the model, its names go too, since an edit of the graph moves them."""
    message = _SIGNATURES.sub("", message)
    if model is not None:
        message = _without_names(message, model)
    return " ".join(_INCIDENTALS.sub(" ", message).split())[:_SYMPTOM_LENGTH]


def _without_names(message: str, model: ModelProto) -> str:
    nodes = [node for graph in graphs_in(model.graph) for node in graph.node]
    names = {name for node in nodes for name in (node.name, *node.input, *node.output)}
    names -= {node.op_type for node in nodes}
    return _LIKE_A_NAME.sub(lambda word: " " if word[0] in names else word[0], _NAMED_OUTRIGHT.sub(" ", message))
