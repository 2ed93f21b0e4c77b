from epgate.hunting.investigation import GraphResult
from epgate.hunting.steering import BATCH, Steering


def result(name, features, rough_signature=None):
    return GraphResult(name, True, frozenset(), frozenset(features), None, rough_signature)


def parents_after(*results):
    steering = Steering(7)
    assert steering.next_batch() == [f"7/{number}" for number in range(BATCH)]
    for each in results:
        steering.tell(each)
    return list(dict.fromkeys(name.rpartition(".")[0] for name in steering.next_batch()))


def test_every_second_batch_varies_the_two_graphs_that_reached_most_that_was_new():
    assert parents_after(result("7/0", [1]), result("7/1", [2, 3, 4]), result("7/2", [1, 5, 6])) == ["7/1", "7/2"]


def test_a_graph_that_fails_or_is_deep_or_reaches_nothing_new_has_no_variants():
    assert parents_after(result("7/0", [1], ("crash",)), result("7/1.0.0.0.0", [2]), result("7/2", [1, 2])) == [""]
