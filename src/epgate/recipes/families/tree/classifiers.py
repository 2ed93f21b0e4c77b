"""TreeEnsembleClassifier: labels, transforms, and the forms of a binary model."""

from collections.abc import Iterator

from epgate.recipes.families.tree._forest import Split, chain, classifier, column
from epgate.recipes.recipe import Recipe

_ISSUES = "https://github.com/microsoft/onnxruntime/issues"
_ROWS = (column(-1, 0.5, 2), column(0.25))


def _several_classes() -> Iterator[Recipe]:
    trees = [
        Split(0, "LEQ", 0, {0: 2, 1: -1}, Split(0, "LEQ", 1, {1: 1.5, 2: 0.25}, {2: 3})),
        Split(0, "LEQ", 1, {0: 0.5}, {1: 0.75}),
    ]
    yield classifier(
        "classes-softmax",
        "The label is that of the top class, not its index, and SOFTMAX comes after the base values.",
        trees,
        *_ROWS,
        classlabels_int64s=[30, -5, 12],
        base_values=[0.25, 0.0, -0.5],
        post_transform="SOFTMAX",
    )
    yield classifier(
        "classes-softmax-zero-strings",
        "SOFTMAX_ZERO leaves a score of zero at zero, and labels may be strings.",
        trees,
        *_ROWS,
        classlabels_strings=["oak", "ash", "yew"],
        post_transform="SOFTMAX_ZERO",
    )
    yield classifier(
        "classes-top-has-no-votes",
        "A class without votes scores zero, and wins when all votes are negative.",
        [Split(0, "LEQ", 0, {0: -1, 1: -2}, {1: -1, 2: 0.5, 0: -3})],
        *_ROWS,
        classlabels_int64s=[0, 1, 2],
    )
    yield classifier(
        "classes-by-category",
        "Links of a chain whose leaves give one weight to different classes give different labels.",
        [chain([1], {0: 1}, chain([2], {1: 1}, {2: 1}))],
        column(1, 2, 3),
        classlabels_int64s=[0, 1, 2],
    )
    yield classifier(
        "classes-integer-features",
        "Integer features are compared with a threshold that keeps its fraction.",
        [Split(0, "GTE", 0.5, {0: 1}, Split(0, "LEQ", -0.5, {1: 1}, {2: 1}))],
        [[-1], [0], [1]],
        classlabels_int64s=[0, 1, 2],
    )


def _two_classes() -> Iterator[Recipe]:
    both = [Split(0, "LEQ", 0, {0: 0.75, 1: 0.25}, {0: 0.125, 1: 0.875})]
    yield classifier(
        "binary-both-scores", "Two classes may each have their own votes.", both, *_ROWS, classlabels_int64s=[0, 1]
    )
    yield classifier(
        "binary-other-labels",
        "Two classes may have other labels than 0 and 1.",
        [Split(0, "LEQ", 0, {0: 1, 1: -1}, {0: -2, 1: 2})],
        *_ROWS,
        classlabels_int64s=[3, 8],
    )
    yield classifier(
        "binary-probability",
        "Votes for one class of two are a probability, as in a random forest, and the other class gets the rest.",
        [Split(0, "LEQ", 0, 0.125, 0.375), Split(0, "LEQ", 1, 0, 0.5)],
        *_ROWS,
        classlabels_int64s=[0, 1],
    ).stating(upstream=(f"{_ISSUES}/28557",))
    yield classifier(
        "binary-margin",
        "Votes for one class of two are a margin under LOGISTIC, as in boosting.",
        [Split(0, "LEQ", 0, -1.5, 0.25), Split(0, "LEQ", 1, 0.125, 2)],
        *_ROWS,
        classlabels_int64s=[0, 1],
        post_transform="LOGISTIC",
    )
    yield classifier(
        "binary-margin-never-negative",
        "A margin is still a margin when no leaf has a negative weight.",
        [Split(0, "LEQ", 0, 0.75, 1.5), 0.125],
        *_ROWS,
        classlabels_int64s=[0, 1],
        post_transform="LOGISTIC",
    ).stating(upstream=(f"{_ISSUES}/27533",))
    yield classifier(
        "binary-margin-small",
        "Any positive margin makes the second class the top one, also when no weight is negative.",
        [Split(0, "LEQ", 0, 0.25, 1.5)],
        *_ROWS,
        classlabels_int64s=[0, 1],
        post_transform="LOGISTIC",
    )


def recipes() -> Iterator[Recipe]:
    yield from _several_classes()
    yield from _two_classes()
