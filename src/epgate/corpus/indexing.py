"""Writes the index of a corpus from a survey of all its cases."""

from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.index import FILE_NAME, encode_index
from epgate.common.errors import EpgateError
from epgate.common.files import write_atomically
from epgate.engine.subjects import surveyed
from epgate.results.coverage import Coverage
from epgate.results.schema import Results


def write_index(results: Results, corpus: Path) -> Path:
    if obstacle := next(results.obstacles(), None):
        raise EpgateError(f"the index stays as it was: {obstacle}")
    paths = {row.case: Path(row.path) for row in results.results}
    found = {name: surveyed(CaseFolder(name, paths[name]), case) for name, case in results.corpus.cases.items()}
    [build], kernels = results.builds, (str(row.key) for row in Coverage.of(results).kernels if row.cases)
    cases = {name: exercised for name, exercised in found.items() if exercised}
    write_atomically(corpus / FILE_NAME, encode_index(build.version, build.optimizers, kernels, cases))
    return corpus / FILE_NAME
