"""Whether a comparison compared anything. That is a fact of all its rows, so merging shards asks again."""

from epgate.results.schema import Results


def nothing_compared(results: Results, base: str, candidate: str) -> list[str]:
    """The obstacle, if there is one."""
    before, after = ({row.key: row for row in results.results if row.build == side} for side in (base, candidate))
    if any(row.really_ran or before[key].really_ran for key, row in after.items() if key in before):
        return []
    return ["no case that both sides have really ran"]
