"""A page for each real runtime, which names the cases of WPT that it fails and the ops that it skips."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec.project import BUNDLED
from opspec_check.cases.verdicts import VIAS
from opspec_check.real_runtimes.runtime_failures import cause_of
from opspec_evidence.experiments import runtimes
from opspec_model.project.proposal import load_proposal
from opspec_model.sources.bikeshed.markup import Markup, slug
from opspec_model.values.wording import plural

UNEXPLAINED = "Not explained."

type StoredRun = dict[str, Any]

_WAYS = dict(zip(VIAS, ("Natively", "By decomposition"), strict=True))
_MEANINGS = dict(
    zip(
        VIAS,
        ("The runtime runs its own form of each op.", "The runtime runs what opspec's snippets build."),
        strict=True,
    )
)


def stored_runs() -> list[StoredRun]:
    return list(load_proposal(runtimes.PROPOSAL, [BUNDLED / "spec"]).evidence["runtimes"]["runs"])


def page_of(run: StoredRun) -> str:
    return f"runtimes/{slug(runtimes.title_of(run))}.md"


def causes(run: StoredRun, via: str) -> dict[str, list[dict[str, Any]]]:
    """Return the failures of each cause, the commonest cause first."""
    found = defaultdict(list)
    for failure in run[via]["failures"]:
        found[failure.get("expected") or cause_of(run, via, failure["case"]) or UNEXPLAINED].append(failure)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def pages(runs: list[StoredRun], ops: Collection[str]) -> Pages:
    rows = [
        [
            md.page_link(runtimes.title_of(run), page_of(run)),
            _failing_ops(failure for via in VIAS for failure in run[via]["failures"]),
        ]
        for run in runs
    ]
    details = {
        page_of(run): md.page(f"WPT on {runtimes.title_of(run)}", *_parts(run, ops), listed=False)
        for run in runs
    }
    # The page of the counts includes it.
    return details | {"_runtimes.md": md.rows(["Runtime", "Ops with failures"], rows, "proposals") + "\n"}


def _failing_ops(failures: Iterable[dict[str, Any]]) -> str:
    alone = Counter(failure["ops"][0] if len(failure["ops"]) == 1 else "" for failure in failures)
    return ", ".join(f"{op or 'graphs of several ops'} ({count})" for op, count in alone.most_common())


def _parts(run: StoredRun, ops: Collection[str]) -> Iterator[str]:
    def links(names: Iterable[str]) -> Markup:
        return Markup(", ".join(op_link(name, ops, "../") for name in sorted(set(names), key=str.lower)))

    facts = md.text(f"Version {run['version']}; {run['device']}; {run['driver']}")
    yield f"{{.source}}\n{md.page_link('All runtimes', '../runtime-table.md')} · {facts}"
    yield "The causes are model-labelled, from the outputs."
    for via, way in _WAYS.items():
        outcome = run[via]
        yield md.heading(way)
        yield _MEANINGS[via] + " It passes {passed:,} cases, fails {failed} and skips {skipped}.".format(
            **outcome
        )
        for cause, failures in causes(run, via).items():
            names = links(op for failure in failures for op in failure["ops"])
            yield f"**{plural(len(failures), 'case')} of** {names}. {md.message(cause)}"
            yield md.bullets(
                [
                    Markup(f"{md.text(failure['case'])} <br><small>{md.text(failure['result'])}</small>")
                    for failure in failures
                ]
            )
        # A run on a device that is not at hand may be older than this key. Its reasons name ONNX's ops.
        skipped = outcome.get("skippedOps", {})
        rows = [
            [f"{reason}.", count, *([links(skipped[reason])] if skipped else [])]
            for reason, count in outcome["skips"].items()
        ]
        yield md.rows(["Why skipped", "Cases", *(["Their ops"] if skipped else [])], rows)
