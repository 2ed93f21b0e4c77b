"""Published models as cases. They are downloaded by name, checked by hash, and get their goldens from the reference."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata, Rewrite
from epgate.cases.write import case_files, write_files
from epgate.common.errors import EpgateError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level
from epgate.reference.evaluator import Reference
from epgate.tensors.values import Value

_FUSED = (Level.EXTENDED, Level.ALL)

# In BERT's vocabulary: "the gate is green ." alone, and then in a padded batch with "a patch broke it".
_BATCHES = (
    [[101, 1996, 4796, 2003, 2665, 1012, 102]],
    [[101, 1037, 8983, 3631, 2009, 102, 0], [101, 1996, 4796, 2003, 2665, 1012, 102]],
)


@dataclass(frozen=True)
class Published:
    name: str
    repository: str
    file: str
    sha256: str
    metadata: Metadata


PUBLISHED = (
    Published(
        "minilm",
        "Xenova/all-MiniLM-L6-v2",
        "onnx/model.onnx",
        "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
        Metadata(
            purpose="A six-layer sentence encoder, with all its Gelus fused, gives the spec's hidden states.",
            about=("Erf", "MatMul"),
            rtol=1e-4,
            atol=5e-5,
            rewrites=(Rewrite(_FUSED, {"Erf": 0, "Gelu|BiasGelu": 6}),),
        ),
    ),
    Published(
        "minilm-quantized",
        "Xenova/all-MiniLM-L6-v2",
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        # Among 100,000 quantized values some lie on a rounding tie, and one step that tips spreads through the layers
        # after it. docs/corpus.md has the measurement behind this tolerance.
        Metadata(
            purpose="The same encoder, dynamically quantized and with its products fused, stays near the spec.",
            about=("DynamicQuantizeLinear", "MatMulInteger"),
            rtol=0,
            atol=0.4,
            rewrites=(Rewrite(_FUSED, {"Erf": 0, "MatMulInteger": 0}),),
        ),
    ),
)


def write_published(published: Published, out: Path, notify: Notify) -> None:
    notify(f"Fetching {published.repository}/{published.file} ...")
    model = onnx.load_from_string(_download(published))
    reference = Reference(model)
    data_sets = [DataSet(f"test_data_set_{n}", feed, reference.outputs(feed)) for n, feed in enumerate(_feeds())]
    shutil.rmtree(out / published.name, ignore_errors=True)
    write_files(out / published.name, case_files(model, data_sets, published.metadata))


def _feeds() -> Iterator[dict[str, Value]]:
    for batch in _BATCHES:
        ids = np.array(batch, np.int64)
        yield {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64), "token_type_ids": 0 * ids}


def _download(published: Published) -> bytes:
    """Fetches a model and checks its hash. Only a failure of the network or the disk "cannot be downloaded"."""
    try:
        from huggingface_hub import errors, hf_hub_download
    except ImportError:
        raise EpgateError("downloading needs the extra `hub`: pip install huggingface-hub") from None

    name = f"{published.repository}/{published.file}"
    try:
        path = Path(hf_hub_download(published.repository, published.file))
        content = path.read_bytes()
    except (OSError, errors.HTTPError) as error:  # type: ignore[attr-defined]  # that of the client's HTTP library
        # The client reports an unreachable Hub as a LocalEntryNotFoundError, which is a FileNotFoundError.
        is_absent = isinstance(error, errors.RepositoryNotFoundError | errors.EntryNotFoundError)
        cause = (
            "is not on the Hub" if is_absent and not isinstance(error, FileNotFoundError) else "cannot be downloaded"
        )
        raise EpgateError(f"{name} {cause}: {' '.join(str(error).split())[:300]}") from None
    if (found := hashlib.sha256(content).hexdigest()) != published.sha256:
        raise EpgateError(
            f"{path}: is not the {name} that epgate knows: its SHA-256 is {found}, not {published.sha256}"
        )
    return content
