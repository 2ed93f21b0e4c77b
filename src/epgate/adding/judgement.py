"""Gives a draft all that it is judged by: goldens, tolerances and segments."""

from dataclasses import dataclass, replace

from epgate.adding import goldens, tolerance
from epgate.adding.evaluation import Evaluator, NoGoldensError, TooSlowError
from epgate.adding.inputs import Inputs
from epgate.adding.options import AddOptions
from epgate.adding.segments import with_segments
from epgate.adding.sharpness import sharpness_of
from epgate.adding.summary import Added
from epgate.cases.case import Case
from epgate.common.errors import FileError
from epgate.common.progress import Progress
from epgate.engine.build_probe import PlannedBuild
from epgate.reference.rounding.tolerances import TRIALS
from epgate.runner import Runner
from epgate.triage.trusted_build import Lender, UntrustedError


def with_goldens(
    draft: Case, inputs: Inputs, trusted: PlannedBuild | None, options: AddOptions, added: Added, progress: Progress
) -> Case:
    steps = _Steps(inputs, options, added, progress)
    try:
        if trusted is None:
            return steps.from_reference(draft)
        with Runner(trusted.installation, options.timeout) as runner:
            case, borrowed = steps.with_trusted_build(draft, runner)
        return goldens.credited_to(case, trusted.record, borrowed)
    except NoGoldensError as error:
        raise FileError(options.model, goldens.with_remedy(error, draft, added)) from None
    except TooSlowError as error:
        raise FileError(options.model, f"the reference {error}. Give a longer --timeout, or smaller inputs.") from None
    except UntrustedError as error:
        said = f"{trusted and trusted.record.build} {error}".replace(str(draft.model_file), str(options.model))
        raise FileError(options.model, f"{said}\nSo it gives no goldens.") from None


@dataclass(frozen=True)
class _Steps:
    inputs: Inputs
    options: AddOptions
    added: Added
    progress: Progress

    def from_reference(self, draft: Case) -> Case:
        evaluator = Evaluator(draft, self.options.timeout, None)
        return self._judged(self._evaluated(draft, evaluator), evaluator)

    def with_trusted_build(self, draft: Case, runner: Runner) -> tuple[Case, dict[str, str]]:
        """The case, and the nodes that were borrowed. With none, all the goldens are the build's."""
        lender = Lender(runner, draft)
        evaluator = Evaluator(draft, self.options.timeout, lender)
        try:
            by_reference = self._evaluated(draft, evaluator)
        except (NoGoldensError, TooSlowError) as error:
            self.added.warnings.append([f"The reference {error}, so nothing independent confirms these goldens."])
            return self._from_build_alone(draft, runner), {}
        if borrowed := dict(lender.lent):
            return self._judged(by_reference, evaluator), borrowed
        theirs = goldens.from_build(runner, by_reference, by_reference.data_sets, self.added)
        case = self._judged(by_reference, evaluator)
        pairs = zip(case.data_sets, theirs, strict=True)
        case = replace(case, data_sets=tuple(replace(ours, goldens=each.goldens) for ours, each in pairs))
        goldens.compare_with_reference(case, by_reference.data_sets, runner.installation.label, self.added)
        return case, {}

    def _evaluated(self, draft: Case, evaluator: Evaluator) -> Case:
        with self.progress("Evaluating the reference") as advance:
            compute = evaluator.of(draft.model)
            case = replace(draft, data_sets=tuple(goldens.from_reference(draft, compute, self.inputs, advance)))
            goldens.refuse_noise(self.options, case, compute)
        return case

    def _judged(self, case: Case, evaluator: Evaluator) -> Case:
        """The case, whose goldens are the reference's, with its tolerances and, if it needs them, segments."""
        goldens.review_goldens(self.options, case, self.inputs, self.added)
        if self.options.atol is None:
            with self.progress("Measuring the effect of rounding") as advance:
                found = tolerance.measure(case, evaluator, self.options.rtol, advance)
            self._note_measured("other rounding moves the reference's outputs", found.spread)
            case = tolerance.with_measured_tolerance(case, found)
            case = with_segments(case, evaluator, self.progress) if tolerance.needs_segments(case, found) else case
            case = tolerance.with_unstable_outputs(case, found, self.added)
        else:
            case = tolerance.with_stated_tolerance(case)
        tolerance.review_tolerance(self.options, case, self.added)
        with self.progress("Spoiling the model, to see what the case notices") as advance:
            self.added.sharpness = sharpness_of(case, evaluator, advance)
        return case

    def _from_build_alone(self, draft: Case, runner: Runner) -> Case:
        goldens.refuse_noise(self.options, draft, None)
        case = replace(draft, data_sets=tuple(goldens.from_build(runner, draft, (), self.added)))
        goldens.review_goldens(self.options, case, self.inputs, self.added)
        if self.options.atol is None:
            with self.progress("Measuring the effect of rounding") as advance:
                found = tolerance.measure_on_build(case, runner, self.options.rtol, advance)
            self._note_measured("other rounding of the inputs moves the build's outputs", found.spread)
            case = tolerance.with_unstable_outputs(tolerance.with_measured_tolerance(case, found), found, self.added)
        else:
            case = tolerance.with_stated_tolerance(case)
        tolerance.review_tolerance(self.options, case, self.added)
        return case

    def _note_measured(self, what: str, spread: float) -> None:
        self.added.tolerance_basis = f"measured: {what} by up to {spread:.2g} ({TRIALS} trials)"
