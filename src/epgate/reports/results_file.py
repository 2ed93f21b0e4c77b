"""The results file, as one of the reports."""

from epgate.results.changes import Comparison
from epgate.results.comparison_file import added_keys
from epgate.results.file import encode_results
from epgate.results.schema import Results


def render(subject: Results | Comparison) -> str:
    if isinstance(subject, Results):
        return encode_results(subject).decode()
    return encode_results(subject.results, **added_keys(subject)).decode()
