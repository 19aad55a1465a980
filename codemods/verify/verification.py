"""Records a program on its old TensorFlow, replays it on today's, and comes to a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from codemods.verify.compare import AVERAGED, Comparison, compare
from codemods.verify.drift import compare_drift
from codemods.verify.edited import edited_since
from codemods.verify.excuses import SWAPPED, excuse
from codemods.verify.failures import by_cause
from codemods.verify.feeds import compare_feeds
from codemods.verify.lines import Lines
from codemods.verify.measures import Tolerance
from codemods.verify.observing import sites_in
from codemods.verify.predictions import TRAINING_DIFFERS, set_training_aside
from codemods.verify.probe.trace import CUT, Trace
from codemods.verify.results import Results, compare_results
from codemods.verify.runs import Program, Run, Side, is_pytest
from codemods.verify.verdict import Verdict

AT_ONCE = "models ran in several threads or processes at once"
KNOWN_CAUSES = (SWAPPED, AVERAGED, TRAINING_DIFFERS)
"""Differences that have been set aside, and that show again in what the program prints."""


@dataclass(frozen=True)
class Verification:
    program: Program
    tolerance: Tolerance
    tell: Callable[[str], None]
    keeps_training: bool = True

    def record(self, old: Side) -> Run:
        program, tests = self.program, {}
        if is_pytest(program.command):
            self.tell("Running the tests on the old side")
            tests = program.unwatched(old).tests
        self.tell("Recording the old side")
        sites = sites_in(old.root, old.sources)
        run = program.watched(old.with_marks(sites.marked))
        sites.write_seen(run.trace)
        Lines.of(old.sources).write(run.trace.folder)
        if run.failure and any(CUT in gap for part in run.trace.parts() for gap in part.gaps):
            hint = "If it needs more training than the shortened fit gave it, raise --steps"
            run.failure = replace(run.failure, message=f"{run.failure.message}\n{hint}")
        passed = [name for name, failure in tests.items() if not failure]
        facts = {"command": program.command, "steps": program.steps, "eager": program.eager}
        run.trace.add_facts(**facts, tests=passed)
        if failed := len(tests) - len(passed):
            run.trace.add_gap(f"{failed} of {len(tests)} tests did not pass on the old side")
        return run

    def verify(self, old: Side, recording: Run, new: Side) -> Verdict:
        verdict = self.replay(recording, new)
        if verdict.doubts and not self.program.eager and verdict.has_other_functions:
            self.tell("The sides have other tf.functions, so both are run again without them")
            eagerly = replace(self, program=replace(self.program, eager=True))
            verdict = eagerly.replay(eagerly.record(old), new)
            verdict.comparison.gaps.append("every tf.function was run as plain Python")
        return verdict

    def replay(self, recording: Run, new: Side) -> Verdict:
        old, program = recording.trace, self.program
        verdict = Verdict(list(program.command), self.tolerance, _versions(old), "")
        verdict.old_failure = recording.failure
        if recording.failure and not recording.failure.is_programs:
            return verdict
        self.tell("Running the new side" if recording.failure else "Replaying on the new side")
        verdict.edited = edited_since(Lines.read(old.folder), new.root, new.sources)
        marked = new.with_marks(verdict.edited.marked)
        run = program.watched(marked, None if recording.failure else old)
        verdict.new_versions, verdict.new_failure = _versions(run.trace), run.failure
        verdict.is_new_stopped = any("stopped" in part.facts for part in run.trace.parts())
        places = enumerate(verdict.edited.places)
        verdict.edits_not_run = [place for mark, place in places if mark not in run.trace.marks]
        if not recording.failure:
            _Comparing(self, verdict, old, run.trace, new).run()
            self._compare_tests(verdict, old.facts["tests"], new)
        verdict.source = {place: new.source_line(place) for place in verdict.places}
        return verdict

    def _compare_tests(self, verdict: Verdict, passed: list[str], side: Side) -> None:
        if passed:
            self.tell("Running the tests on the new side")
            run = self.program.unwatched(side)
            verdict.new_failure = verdict.new_failure or run.failure
            if not run.failure:
                verdict.broken = by_cause(passed, run.tests)
                verdict.tests_passed = len(passed) - len(verdict.tests_broken)


class _Comparing:
    """One replay against its recording, process by process."""

    def __init__(
        self, verification: Verification, verdict: Verdict, old: Trace, new: Trace, side: Side
    ) -> None:
        self.verification, self.verdict, self.old, self.new = verification, verdict, old, new
        self.side, self.tolerance = side, verification.tolerance
        self.again = cache(self._again)
        self.old_parts, self.new_parts = ({p.part: p for p in run.parts()} for run in (old, new))

    def run(self) -> None:
        whole = self.verdict.comparison = Comparison(gaps=list(self.old.gaps))
        numbers = sorted({*self.old_parts, *self.new_parts})
        pairs = [
            (
                self.old_parts.get(n) or Trace(self.old.folder, n),
                self.new_parts.get(n) or Trace(self.new.folder, n),
            )
            for n in numbers
        ]
        for old, new in pairs:
            whole.add(self._part(old, new))
        for old, new in [*pairs, (self.old, self.new)]:
            if not (whole.differences or whole.doubts or self.verdict.new_failure):
                self._results(old, new)
        functions = (
            {s.title for part in side.values() for s in part.steps if s.kind == "function"}
            for side in (self.old_parts, self.new_parts)
        )
        self.verdict.has_other_functions = len(set(map(len, functions))) > 1

    def _again(self, part: int, nudge: bool) -> Trace:
        if part:
            return Trace.read(self.again(0, nudge).folder, part)
        self.verification.tell("Replaying once more, to tell chance and rounding from faults")
        return self.verification.program.watched(self.side, self.old, not nudge, nudge).trace

    def _part(self, old: Trace, new: Trace) -> Comparison:
        comparison = compare(old, new, self.tolerance)
        again, nudged = (partial(self.again, old.part, nudge) for nudge in (False, True))
        keeps_training = self.verification.keeps_training
        if not keeps_training:
            set_training_aside(comparison, old)
        self._allow_for_tangles(comparison, old, new)
        if not comparison.unmatched_weights and not self.verdict.new_failure:
            excuse(comparison, old, new, again, nudged, self.tolerance)
            if not comparison.differences:
                old.feeds = [f for f in old.feeds if keeps_training or not _trains(f.step, old)]
                comparison.measures += compare_feeds(comparison, old, new, again, self.tolerance)
            if keeps_training and not (comparison.differences or comparison.doubts):
                comparison.measures += comparison.sifted(compare_drift(old, new, again))
            self._allow_for_tangles(comparison, old, new)
        if stopped := old.facts.get("stopped"):
            comparison.gaps.append(f"{stopped}: the program was stopped here; the rest did not run")
        elif (calls := old.facts.get("passed", 0)) != new.facts.get("passed", calls):
            counts = f"{calls} on the old side and {new.facts['passed']} on the new"
            comparison.gaps.append(f"the calls that were not compared number {counts}")
        for stray in [*old.facts.get("strays", []), *new.facts.get("strays", [])][:1]:
            comparison.doubts.append(f"the program imported {stray}, and not its scratch copy")
        return comparison

    def _allow_for_tangles(self, comparison: Comparison, old: Trace, new: Trace) -> None:
        everyone = [*self.old_parts.values(), *self.new_parts.values()]
        places = [part.facts["tangled_at"] for part in (old, new) if "tangled_at" in part.facts]
        places += [0 for part in everyone if part.facts.get("is_crowded")]
        if places and any(m.step >= min(places) for m in comparison.differences):
            comparison.lose_track(min(places), f"{AT_ONCE}, and their calls could not be paired")
        elif "tangled_at" in {*old.facts, *new.facts}:
            comparison.add_gap(f"{AT_ONCE}, and calls that overlapped were not watched")

    def _results(self, old: Trace, new: Trace) -> None:
        if not old.results:
            return
        comparison, parts = self.verdict.comparison, self.old_parts.values()
        lines = Lines.read(old.folder) or Lines(), Lines.of(self.side.sources)
        sides = Results(old, lines[0].get), Results(new, lines[1].get)
        is_stopped = any(part.facts.get("stopped") for part in parts)
        again = partial(self.again, old.part, False)
        found = comparison.sifted(compare_results(*sides, again, self.tolerance, is_stopped))
        is_explained = any(cause in gap for gap in comparison.gaps for cause in KNOWN_CAUSES)
        for measure in found:
            if measure.fails and is_explained:
                comparison.add_gap(f"{measure.name} differs, which may follow from the above")
            else:
                comparison.measures.append(measure)


def _trains(place: int, trace: Trace) -> bool:
    return place >= len(trace.steps) or trace.steps[place].kind == "fit"


def _versions(trace: Trace) -> str:
    names = {"tensorflow": "TensorFlow", "keras": "Keras"}
    return " with ".join(
        f"{n} {trace.facts[key]}" for key, n in names.items() if key in trace.facts
    )
