"""The results file, as one of the reports."""

from collections.abc import Iterator

from epgate.reports.view import View
from epgate.results.comparison_file import added_keys
from epgate.results.file import encode_results


def render(view: View) -> Iterator[bytes]:
    return encode_results(view.results, **(added_keys(view.comparison) if view.comparison else {}))
