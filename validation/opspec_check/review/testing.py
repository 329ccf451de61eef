"""Says of each change which of WPT's tests notice it, and writes tests that do.

A test of a new error first makes the nearest valid call, so a browser that is too strict fails it too.
If an edit allows a type that is not required, its test skips on the base, as it must in a browser.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opspec_check.core_trials.trial import title_of
from opspec_check.coverage.existing import ExistingStatus, ExistingTest, WatchedText
from opspec_check.coverage.naming import distinct
from opspec_check.coverage.scripts import ScriptStage, written_script
from opspec_check.formats.case_files import load_cases, may_use
from opspec_check.review.edits import Edits
from opspec_check.review.items import Item, Testing
from opspec_check.review.op_items import OpItems
from opspec_check.review.telling import UNWRITTEN, Telling
from opspec_check.runtime.runnable_text import RunnableText
from opspec_gen.patch.validation import WrittenCall, WrittenTest, validation_file
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_model.files.text import write_text
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.workers.pool import finish_each
from opspec_model.workers.progress import Progress
from opspec_steps.run.calls import Attempt
from opspec_steps.solve.comparison import Pairing


@dataclass
class ChangeTesting:
    edits: Edits
    model: Model
    items: list[Item]
    progress: Progress
    written: dict[str, list[WrittenTest]] = field(default_factory=dict)
    problems: list[Diagnostic] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._titles = {
            name: title_of(steps, name) if name in steps.library.core else name
            for steps in (self.edits.old, self.edits.new)
            for name in (*steps.ops, *steps.library.core)
        }
        # Nothing in WPT runs a snippet.
        self._found = {
            at: Testing()
            for at, item in enumerate(self.items)
            if not item.is_of_snippet and not {*self._titles.values()}.isdisjoint(item.methods)
        }

    def tested_items(self) -> list[Item]:
        return [replace(item, testing=self._found.get(at)) for at, item in enumerate(self.items)]

    def run_existing(self, files: Sequence[Path]) -> None:
        """Run WPT on both texts, with values, and find the tests whose results differ."""
        methods = {method for at in self._found for method in self.items[at].methods}
        are_ops = methods <= {*self.edits.old.ops, *self.edits.new.ops}
        files = [
            file for file in files if methods and (not are_ops or may_use(file, [*methods], reads_all=True))
        ]
        (before, _), (after, self.problems) = (
            WatchedText(self.model, steps.spec).run_files(files, self.progress, "text")
            for steps in (self.edits.old, self.edits.new)
        )
        for found in self._found.values():
            found.broken, found.mended = [], []
        earlier = dict(_keyed(before))
        for key, now in _keyed(after):
            was = earlier.get(key)
            if was and {was.status, now.status} == {"passed", "failed"}:
                attempts = [call.attempt for call in (*was.calls, *now.calls)]
                called = {self._titles.get(name, name) for name in (*was.points, *now.points)}
                for found in self._concerned(called or methods, attempts):
                    names = found.broken if now.status == "failed" else found.mended
                    assert names is not None
                    names.append(str(now))

    def write(self) -> None:
        """A method with a fault gets no test, since that could pin the fault."""
        changes = [self.items[at] for at in self._found if self.items[at].kind == "change"]
        faulty = {x for at in self._found if self.items[at].kind == "fault" for x in self.items[at].methods}
        new = self.edits.new
        changed = {x for item in changes for x in item.methods} - faulty
        ops = [x for x in new.ops if x in changed and not new.unread(x)]
        with self.progress("writing tests", len(ops)) as advance:
            done = finish_each(lambda op: Telling(self.edits, op).tests(), ops, UNWRITTEN, advance)
        drafts = defaultdict[str, list[WrittenTest]](list, {op: [*tests] for op, tests in done.items()})
        stage = ScriptStage(self.model, new)
        for example in (x for item in changes for x in item.examples if x.script and x.method not in faulty):
            if not (play := stage.play(list(example.script))).needs_implementation:
                drafts[example.method].append(written_script(play))
        for at, found in self._found.items():
            found.written = [] if self.items[at].kind == "change" else None
        for method, test, old_status in self._telling(drafts):
            self.written.setdefault(method, []).append(test)
            for found in self._concerned({method}, [test.attempt] if isinstance(test, WrittenCall) else []):
                if found.written is not None:
                    found.written.append(f"[{method}] {test.name}")
                    found.is_optional |= old_status == "skipped"

    def _telling(self, drafts: dict[str, list[WrittenTest]]) -> Iterator[tuple[str, WrittenTest, str]]:
        """Run the files on both texts, and yield each test that passes on the new one alone."""
        tests = [(method, test) for method, own in drafts.items() for test in distinct(own)]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{at}.https.any.js") for at, own in enumerate(drafts.values()) if own]
            for path, method in zip(paths, (method for method, own in drafts.items() if own), strict=True):
                write_text(path, validation_file(method, [test for own, test in tests if own == method]))
            before, after = (self._statuses(paths, steps.spec) for steps in (self.edits.old, self.edits.new))
        for method, test in tests:
            if after.get(name := f"[{method}] {test.name}") == "passed" != before.get(name):
                yield method, test, before.get(name, "failed")

    def _statuses(self, paths: list[Path], spec: Spec) -> dict[str, ExistingStatus]:
        """Run some files on a text, and return the status of each test by its name."""
        cases = load_cases(paths, self.model, RunnableText(self.model, spec)).cases
        return {
            x.name: ("failed" if x.outcome.failure else "passed") if x.outcome else "skipped" for x in cases
        }

    def _concerned(self, methods: set[str], attempts: Iterable[Attempt]) -> list[Testing]:
        """If a method has results at several lines, its calls show which of them a test is about."""
        near = [at for at in self._found if not methods.isdisjoint(self.items[at].methods)]
        if len({self.items[at].site.line for at in near}) > 1:
            lines = {line for attempt in attempts for line in self._edited_lines(attempt)}
            near = [at for at in near if self.items[at].site.line in lines] or near
        return [self._found[at] for at in near]

    def _edited_lines(self, attempt: Attempt) -> Iterator[int]:
        op, texts = attempt.call.op, (self.edits.old, self.edits.new)
        if all(steps.can_run(op) for steps in texts):
            items = OpItems(self.edits, op, lambda: self.model, mending=False)
            for found in Pairing(op, *texts).replay(attempt):
                yield items.site(found.before, found.after, found.aspect).line


def _keyed(tests: list[ExistingTest]) -> Iterator[tuple[object, ExistingTest]]:
    """A failing test points to its failing line, so only its file and its name stay the same."""
    counts: dict[object, int] = defaultdict(int)
    for test in tests:
        counts[key := (test.location and test.location.path, test.name)] += 1
        yield (key, counts[key]), test
