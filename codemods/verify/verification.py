"""Records a program on its old TensorFlow, replays it on today's, and comes to a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from codemods.verify.compare import compare
from codemods.verify.excuses import excuse
from codemods.verify.measures import Tolerance
from codemods.verify.predictions import set_training_aside
from codemods.verify.probe.trace import CUT, Trace
from codemods.verify.runs import Program, Run, Side, is_pytest
from codemods.verify.verdict import Verdict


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
        run = program.watched(old)
        if run.failure and any(CUT in gap for gap in run.trace.gaps):
            hint = "If it needs more training than the shortened fit gave it, raise --steps"
            run.failure = replace(run.failure, message=f"{run.failure.message}\n{hint}")
        passed = [name for name, has_passed in tests.items() if has_passed]
        facts = {"command": program.command, "steps": program.steps, "eager": program.eager}
        run.trace.add_facts(**facts, tests=passed)
        if failed := len(tests) - len(passed):
            run.trace.add_gap(f"{failed} of {len(tests)} tests did not pass on the old side")
        return run

    def verify(self, old: Side, new: Side) -> Verdict:
        verdict = self.replay(self.record(old), new)
        if verdict.doubts and not self.program.eager and verdict.has_other_functions:
            self.tell("The sides have other tf.functions, so both are run again without them")
            verdict = replace(self, program=replace(self.program, eager=True)).verify(old, new)
            verdict.comparison.gaps.append("every tf.function was run as plain Python")
        return verdict

    def replay(self, recording: Run, new: Side) -> Verdict:
        old, program = recording.trace, self.program
        if recording.failure and not recording.failure.is_programs:
            return Verdict(
                list(program.command),
                self.tolerance,
                _versions(old),
                "",
                old_failure=recording.failure,
            )
        self.tell("Running the new side" if recording.failure else "Replaying on the new side")
        run = program.watched(new, None if recording.failure else old)
        verdict = Verdict(
            list(program.command), self.tolerance, _versions(old), _versions(run.trace)
        )
        verdict.old_failure, verdict.new_failure = recording.failure, run.failure
        if not recording.failure:
            self._compare(verdict, old, run.trace, new)
            self._compare_tests(verdict, old.facts["tests"], new)
        verdict.step_lines = {s.replays: s.line for s in run.trace.steps if s.replays is not None}
        places = [*verdict.step_lines.values(), *(m.line for m in verdict.comparison.measures)]
        places += [run.failure.line] if run.failure else []
        verdict.source = {place: new.source_line(place) for place in set(places)}
        return verdict

    def _compare(self, verdict: Verdict, old: Trace, new: Trace, side: Side) -> None:
        def again() -> Trace:
            self.tell("Replaying once more, to tell chance and rounding from real differences")
            return self.program.watched(side, old, jitter=True).trace

        comparison = verdict.comparison = compare(old, new, self.tolerance)
        if not self.keeps_training:
            set_training_aside(comparison, old)
        if not comparison.unmatched_weights and not verdict.new_failure:
            excuse(comparison, old, new, again, self.tolerance)
        if stopped := old.facts.get("stopped"):
            comparison.gaps.append(f"{stopped}: the program was stopped here; the rest did not run")
        elif (calls := old.facts.get("passed", 0)) != new.facts.get("passed", calls):
            counts = f"{calls} on the old side and {new.facts['passed']} on the new"
            comparison.gaps.append(f"the calls that were not compared number {counts}")
        for stray in [*old.facts.get("strays", []), *new.facts.get("strays", [])][:1]:
            comparison.doubts.append(f"the program imported {stray}, and not its scratch copy")
        functions = ([s.title for s in trace.steps if s.kind == "function"] for trace in (old, new))
        verdict.has_other_functions = len({len(set(titles)) for titles in functions}) > 1

    def _compare_tests(self, verdict: Verdict, passed: list[str], side: Side) -> None:
        if passed:
            self.tell("Running the tests on the new side")
            run = self.program.unwatched(side)
            verdict.new_failure = verdict.new_failure or run.failure
            if not run.failure:
                verdict.tests_broken = [name for name in passed if not run.tests.get(name)]
                verdict.tests_passed = len(passed) - len(verdict.tests_broken)


def _versions(trace: Trace) -> str:
    names = {"tensorflow": "TensorFlow", "keras": "Keras"}
    return " with ".join(
        f"{n} {trace.facts[key]}" for key, n in names.items() if key in trace.facts
    )
