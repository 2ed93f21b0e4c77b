"""Goldens from the reference or from a trusted build, and why there are none."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from epgate.adding.constant_outputs import are_equal, constant_outputs
from epgate.adding.evaluation import Compute, NoGoldensError, UnknownOpError
from epgate.adding.inputs import Inputs
from epgate.adding.options import AddOptions
from epgate.adding.randomness import random_ops_in
from epgate.adding.summary import Added
from epgate.cases.case import Case, DataSet
from epgate.cases.model_file import checker_objection
from epgate.common.errors import FileError
from epgate.common.progress import Advance
from epgate.judging.placement import fallback_in
from epgate.results.schema import BuildRecord
from epgate.runner import Runner
from epgate.tensors.compare import difference
from epgate.triage.trusted_build import UntrustedError, count_nans, is_finite, run_steadily

_REDRAWS = 4
_DRAWS_OF_NOISE = 3


def from_reference(draft: Case, compute: Compute, inputs: Inputs, advance: Advance) -> list[DataSet]:
    """The data sets with their goldens. While an output is constant, the last one is drawn again a few times."""

    def after(before: Sequence[DataSet], data_set: DataSet) -> DataSet:
        data_set = inputs.following(data_set, before[-1]) if before else data_set
        return replace(data_set, goldens=compute(data_set.inputs, None))

    done: list[DataSet] = []
    for data_set in draft.data_sets:
        advance(len(done), len(draft.data_sets))
        done.append(after(done, data_set))
    *others, last = done
    redrawn = itertools.islice(inputs.others_than(done[0], len(others)), _REDRAWS)
    while constant_outputs(draft.model.graph, [*others, last], inputs.chosen_by_us):
        if (another := next(redrawn, None)) is None:
            return done
        last = after(others, another)
    return [*others, last]


def refuse_noise(options: AddOptions, case: Case, compute: Compute | None) -> None:
    """Refuses a model with random nodes, unless the reference shows that they have no effect on these inputs."""
    if not (random := random_ops_in(case.model)):
        return
    each_draw = (each for each in case.data_sets for _ in range(_DRAWS_OF_NOISE))
    if compute is None or not all(are_equal(compute(each.inputs, None), each.goldens) for each in each_draw):
        remedy = "Give the inputs that switch their effect off, as with --value, or make them inputs."
        raise FileError(options.model, f"draws random numbers ({', '.join(random)}), so it has no goldens.\n{remedy}")


def from_build(runner: Runner, case: Case, by_reference: Sequence[DataSet], added: Added) -> list[DataSet]:
    """The data sets with a build's outputs. Raises if those change from run to run, or hold unexplained NaNs."""
    run, names = run_steadily(runner, case), [output.name for output in case.model.graph.output]
    pairs = zip(case.data_sets, run.outputs, strict=True)
    data_sets = [replace(each, goldens=dict(zip(names, outputs, strict=True))) for each, outputs in pairs]
    for position, each in enumerate(data_sets):
        for name, nans in ((name, count_nans(value)) for name, value in each.goldens.items()):
            if by_reference and nans > count_nans(by_reference[position].goldens[name]):
                raise UntrustedError(f"gives {nans:,} NaNs in {name!r} of {each.name}, and the reference does not")
            if nans and not by_reference and is_finite(each.inputs):
                raise UntrustedError(f"gives {nans:,} NaNs in {name!r} of {each.name}, whose inputs are all finite")
    if fallback := fallback_in(run.placement, case):
        label = runner.installation.label
        added.warnings.append([f"The goldens are not all from the provider of {label}: {fallback.message}"])
    return data_sets


def credited_to(case: Case, build: BuildRecord, borrowed: dict[str, str]) -> Case:
    name = build.build if build.version in build.build else f"{build.build} ({build.version})"
    return replace(case, metadata=msgspec.structs.replace(case.metadata, goldens=name, borrowed=borrowed))


def review_goldens(options: AddOptions, case: Case, inputs: Inputs, added: Added) -> None:
    for name, how, may_be_chance in constant_outputs(case.model.graph, case.data_sets, inputs.chosen_by_us):
        finding = f"the goldens of {name!r} are {how}, so a runtime could pass without computing them."
        if not (options.allow_constant or may_be_chance):
            remedy = "Give real --inputs, or a --range that suits the model. To keep them, add --allow-constant."
            raise FileError(options.model, f"with the generated inputs, {finding}\n{remedy}")
        added.warnings.append([f"With the generated inputs, {finding}"])
    if len(case.data_sets) == 1 and options.inputs:
        added.advice = "A second data set with other values would catch a session that repeats its first answer."


def with_remedy(error: NoGoldensError, case: Case, added: Added) -> str:
    lines = [f"the reference {error}."]
    if objection := checker_objection(case.model):
        return f"{lines[0]}\nONNX's checker calls the model invalid, so mend that first: {objection[:500]}"
    if added.origins and not isinstance(error, UnknownOpError):
        lines.append("The generated inputs may not suit it: give --inputs, or set --dim, --shape, --range or --value.")
    elif not isinstance(error, UnknownOpError):
        lines.append("Check that the inputs are valid for this model.")
    return "\n".join(
        [*lines, "To take what it lacks from a build that you trust, add --goldens-from SPEC (say, latest)."]
    )


def compare_with_reference(case: Case, by_reference: Sequence[DataSet], build: str, added: Added) -> None:
    def differences() -> Iterator[str]:
        for trusted, spec in zip(case.data_sets, by_reference, strict=True):
            for name, value in trusted.goldens.items():
                if found := difference(value, spec.goldens[name], case.tolerance_of(name)):
                    yield f"{trusted.name}, output {name!r}: {found}"

    if first := next(differences(), None):
        added.warnings.append(
            [
                f"{build} and the reference disagree: {first}",
                f"The goldens are those of {build}. If it has a bug, the case now demands that bug of every build.",
                "Unless you know it to be right, add the case again with --force and without --goldens-from.",
            ]
        )
    else:
        added.agreeing.append("the reference")
