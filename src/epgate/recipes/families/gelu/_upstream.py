"""Upstream reports and fixes, as the metadata of the cases that show their bugs."""

_ORT = "https://github.com/microsoft/onnxruntime"


def _fix(pull: int, issue: int | None = None) -> dict[str, object]:
    return {"upstream": (f"{_ORT}/issues/{issue}" if issue else f"{_ORT}/pull/{pull}",), "fixed_by": (pull,)}


ARM_HALF_FIX = _fix(32631)
BIAS_AT_OPSET_20_FIX = _fix(23518, issue=23491)
HALF_GELU_REPORT = {"upstream": (f"{_ORT}/issues/32386",)}
NO_WIDTH_FIX = _fix(31698)
QUICK_DOUBLE_FIX = _fix(32427, issue=32421)
QUICK_TAPPED_FIX = _fix(15109)
