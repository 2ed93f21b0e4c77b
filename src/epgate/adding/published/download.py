"""Fetches a published model, gives it its form, and adds it."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

from epgate.adding.add import add_case
from epgate.adding.inputs import Inputs
from epgate.adding.options import AddOptions
from epgate.adding.published.catalog import Published
from epgate.adding.summary import Added
from epgate.common.errors import EpgateError
from epgate.common.progress import Notify, Progress

_SECONDS_FOR_A_DATA_SET = 300


def add_published(published: Published, out: Path, notify: Notify, progress: Progress) -> Added:
    notify(f"Fetching {published.repository}/{published.file} for {published.name} ...")
    model = _download(published)
    with tempfile.TemporaryDirectory(prefix="epgate-published-") as folder:
        scratch = Path(folder)
        feeds = [str(scratch / f"{number}.npz") for number in range(len(published.feeds))]
        for file, feed in zip(feeds, published.feeds, strict=True):
            np.savez(file, allow_pickle=False, **feed)
        if published.graph:
            from safetensors.numpy import load_file

            onnx.save(published.graph(load_file(model)), model := scratch / "float.onnx")
        if published.form:
            model = converted(model, published.form, scratch / "converted.onnx", feeds)
        options = AddOptions(
            model=model,
            out=out / published.name,
            force=True,
            inputs=feeds,
            purpose=f"{published.what} gives the spec's outputs.",
            about=published.about,
            rewrites=published.rewrites,
            timeout=_SECONDS_FOR_A_DATA_SET,
        )
        return add_case(options, notify, progress)


def converted(model: Path, form: str, target: Path, feeds: list[str]) -> Path:
    """Runs ORT's tools in a process of their own. With no feeds, they calibrate on generated inputs."""
    source = target.with_name("source.onnx")  # the tools write beside it, and follow no link
    onnx.save(proto := onnx.load_from_string(model.read_bytes()), source)
    if not feeds:
        options = AddOptions(model=model, out=target, data_sets=4, seed=1, dims=_past_of(proto))
        for each in Inputs(proto, options, lambda _: None).data_sets():
            feeds = [*feeds, str(target.with_name(f"{each.name}.npz"))]
            np.savez(feeds[-1], allow_pickle=False, **{name: np.asarray(value) for name, value in each.inputs.items()})
    command = [sys.executable, "-P", "-m", "epgate.guest.conversion", form, str(source), str(target), *feeds]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "ORT_DISABLE_TELEMETRY": "1"})
    if done.returncode:
        raise EpgateError(f"ONNX Runtime's tools cannot make the form {form} of {model}: {done.stderr.strip()[-600:]}")
    return target


def _past_of(model: onnx.ModelProto) -> list[str]:
    """A decoder is calibrated with something in its cache."""
    dims = {dim.dim_param for value in model.graph.input for dim in value.type.tensor_type.shape.dim}
    return ["past=2"] if "past" in dims else []


def _download(published: Published) -> Path:
    """Fetches a model and checks its hash. Only a failure of the network or the disk "cannot be downloaded"."""
    try:
        import safetensors  # noqa: F401
        from huggingface_hub import errors, hf_hub_download
    except ImportError:
        raise EpgateError("downloading needs the extra `hub`: pip install huggingface-hub safetensors") from None

    name = f"{published.repository}/{published.file}"
    try:
        path = Path(hf_hub_download(published.repository, published.file))
        with path.open("rb") as content:
            found = hashlib.file_digest(content, "sha256").hexdigest()
    except (OSError, errors.HTTPError) as error:  # type: ignore[attr-defined]  # that of the client's HTTP library
        # The client reports an unreachable Hub as a LocalEntryNotFoundError, which is a FileNotFoundError.
        is_absent = isinstance(error, errors.RepositoryNotFoundError | errors.EntryNotFoundError)
        cause = (
            "is not on the Hub" if is_absent and not isinstance(error, FileNotFoundError) else "cannot be downloaded"
        )
        raise EpgateError(f"{name} {cause}: {' '.join(str(error).split())[:300]}") from None
    if found != published.sha256:
        raise EpgateError(
            f"{path}: is not the {name} that epgate knows: its SHA-256 is {found}, not {published.sha256}"
        )
    return path
