from epgate.common import bundled


def test_the_committed_corpus_stays_small_enough_to_clone_and_to_ship():
    sizes = [path.stat().st_size for path in bundled.CORPUS.rglob("*") if path.is_file()]

    assert 1000 < len(sizes) < 25_000
    assert sum(sizes) < 30 * 2**20
