"""What WPT and the suite that opspec writes cover of the text, and which fresh mutations they miss."""

import random
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from opspec_check.cases.runner import Runner
from opspec_check.coverage.result import measure
from opspec_check.formats.case_files import case_files, may_use, read_case_file
from opspec_check.review.probes import compare_in_full
from opspec_check.runtime.runnable_text import RunnableText
from opspec_evidence.text_mutations import TextMutation, text_mutations
from opspec_gen.patch.validation import validation_files
from opspec_model import Model
from opspec_model.files.text import write_text
from opspec_model.sources.bikeshed.spec import Spec, source_in
from opspec_model.workers.pool import finish_each
from opspec_model.workers.progress import Progress, silent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.comparison import ENDING, Pairing
from opspec_steps.solve.effects import OUTPUTS
from opspec_steps.solve.flaws import Flaw

PROPOSAL = "step-fixes"
_EACH_KIND, _SEED = 16, 0


def run(model: Model, upstream: Path, wpt: Path, progress: Progress = silent) -> dict[str, Any]:
    spec = Spec.read(source_in(upstream))
    today, published = model.with_proposals([]), case_files(wpt)
    ours = measure(today, spec, None, writes=True, progress=progress)
    theirs = measure(today, spec, published, writes=True, progress=progress)
    files = validation_files({method.name: method.written for method in ours.methods}, "steps")
    with tempfile.TemporaryDirectory(prefix="opspec-") as folder:
        for name, text in files.items():
            write_text(Path(folder, name), text)
        suites = {"opspec": case_files(Path(folder)), "wpt": published}
        fresh = _fresh_mutations(_Judge(today, Interpreter(spec), suites), progress)
    return {"wpt": theirs.totals(), "opspec": ours.totals(), "fresh": fresh}


class _Judge:
    """It runs the real files of each suite on a mutated text, with values."""

    def __init__(self, model: Model, steps: Interpreter, suites: Mapping[str, list[Path]]) -> None:
        self.model, self.steps, self.suites = model, steps, suites
        original = RunnableText(model, steps.spec)
        self._before = cache(lambda file: list(self._statuses(original, file)))

    def judge(self, mutation: TextMutation, ops: list[str]) -> tuple[str, list[str]]:
        """Return what the mutation changes, and the suites that miss it."""
        spec = Spec.of_text(self.steps.spec.file.path, mutation.made_in(self.steps.spec.file.text))
        text = RunnableText(self.model, spec)
        assert text.whole
        if any(map(text.whole.unread, ops)):
            return "unread", []
        missing = [name for name, files in self.suites.items() if not self._fails(text, files, ops)]
        # A written test looks only at errors, shapes and types, so its failure shows a change of those.
        if "opspec" not in missing:
            return "calls", missing
        aspects = {aspect for op in ops for aspect in self._differences(op, text.whole)}
        if aspects & {ENDING, OUTPUTS}:
            return "calls", missing
        return ("values", missing) if aspects or len(missing) < len(self.suites) else ("nothing", [])

    def _differences(self, op: str, mutated: Interpreter) -> Iterator[str | Flaw]:
        pairing = Pairing(op, self.steps, mutated, lambda aspect: not isinstance(aspect, Flaw))
        compare_in_full(pairing, set())
        return (difference.aspect for difference in pairing.differences.values())

    def _fails(self, text: RunnableText, files: Iterable[Path], ops: list[str]) -> bool:
        return any(
            before == "passed" and after not in ("passed", "skipped")
            for file in files
            if may_use(file, ops, reads_all=True)
            for before, after in zip(self._before(file), self._statuses(text, file), strict=False)
        )

    def _statuses(self, text: RunnableText, file: Path) -> Iterator[str]:
        runner = Runner(self.model, None, text)
        for case in read_case_file(file, self.model, text).cases:
            status = runner.run(case, ("text",)).verdicts[0].status
            yield "passed" if status == "ran" else status


def _fresh_mutations(judge: _Judge, progress: Progress) -> dict[str, Any]:
    users, sample = text_mutations(judge.steps), list[TextMutation]()
    for kind in sorted({mutation.kind for mutation in users}):
        own = [mutation for mutation in users if mutation.kind == kind]
        draws = random.Random(f"{_SEED} {kind}")
        # The generator has learnt from the first draw, so only the second is fresh.
        spent = draws.sample(own, min(_EACH_KIND, len(own)))
        own = [mutation for mutation in own if mutation not in spent]
        sample += draws.sample(own, min(_EACH_KIND, len(own)))
    sample.sort(key=lambda mutation: mutation.start)
    placed = [(judge.steps.spec.file.at(mutation.start).line, mutation) for mutation in sample]
    failure = "the mutation of line {0[0]} could not be tried"
    with progress("trying mutations", len(sample)) as advance:
        done = finish_each(lambda x: judge.judge(x[1], users[x[1]]), placed, failure, advance)
    counts: dict[str, Counter[str]] = {key: Counter() for key in ("calls", "values", "nothing", "unread")}
    missed = []
    for (line, mutation), (changed, suites) in done.items():
        counts[changed].update(["mutations", *suites])
        if "opspec" in suites:
            entry = {"line": line, "op": users[mutation][0], "kind": mutation.kind, "changes": changed}
            missed.append(entry | {"wptMisses": "wpt" in suites})
    keys = ("mutations", *judge.suites)
    return {
        "possible": len(users),
        "changing": {changed: {key: count[key] for key in keys} for changed, count in counts.items()},
        "missedByOpspec": missed,
    }
