"""The index of ops, and a page for each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from opspec.manual import op_signatures, ulp_plots
from opspec.manual.myst import Pages, md
from opspec.manual.spec_faults import FAULTS, SpecFaults, proposal_link
from opspec.manual.written_pages import bundled_proposals
from opspec.project import Project
from opspec_check.cases.verdicts import VIAS, Verdict
from opspec_check.check.report import STATUSES, CheckReport
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_gen.render.chapter import CHAPTER
from opspec_gen.render.document import Document
from opspec_gen.render.sections import Sections
from opspec_gen.render.tables import Tables
from opspec_model import Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources.bikeshed.markup import Markup, one_line
from opspec_model.values.graph import Case, Origin
from opspec_model.values.wording import plural

_SOURCES: dict[Origin, str] = {"definition": "Own", "wpt": "WPT's", "file": "Other files'"}
_CHAPTER = f"spec/{CHAPTER}/index.html"
_TRAITS = {
    "decomposed": "It has a snippet: JavaScript that computes it from other ops.",
    "sums": "It adds many terms, so its result depends on how precisely a backend holds the sum.",
    "proposed": "It is not in WebNN. One of the proposals adds it.",
    "emulated": "It is no method of the builder. The specification only shows how to emulate it.",
}


def op_link(name: str, known: Collection[str], root: str = "") -> Markup:
    """Link to an op's page, if it has one. `root` leads from the linking page to the top of the site."""
    return md.page_link(md.code(name), f"{root}ops/{name}.md") if name in known else md.code(name)


class OpPages:
    """`documents` are the proposals that have a page."""

    def __init__(
        self, project: Project, report: CheckReport, documents: Sequence[Document], has_chapter: bool = False
    ) -> None:
        self.project, self.model, self.report = project, project.model, report
        self.changes = {document.proposal.name: document.changes for document in documents}
        self.today, self.has_chapter = Sections(project.today, upstream=False), has_chapter
        self.sections = Sections(self.model, upstream=False)
        self.faults = SpecFaults(bundled_proposals())
        self.groups: dict[tuple[bool, str], list[Op]] = defaultdict(list)
        for op in report.ops.values():
            self.groups[self._group(op)].append(op)
        self.verdicts: dict[str, list[tuple[Case, Verdict]]] = defaultdict(list)
        for case, verdict in report.verdicts:
            for name in case.ops:
                # A graph runs by decomposition if any op in it has one.
                if verdict.via == "kernel" or self._has_decomposition(name):
                    self.verdicts[name].append((case, verdict))

    def pages(self) -> Pages:
        plots = ulp_plots.plots(self.model, self.report.ops.values())
        pages = {"ops.md": md.page("Index of ops", *self._index())}
        for name, op in self.report.ops.items():
            parts = [*self._definition(op), *self._decomposition(op)]
            if name in plots:
                parts += plots[name].parts
                pages |= {f"ops/{file}": image for file, image in plots[name].images.items()}
            pages[f"ops/{name}.md"] = md.page(
                name, *parts, *self._results(op), *self._related(op), listed=False
            )
        return pages

    def _has_decomposition(self, name: str) -> bool:
        return name in self.report.ops and self.report.ops[name].definition.decomposition is not None

    def _index(self) -> Iterator[str]:
        ops = self.report.ops
        yield (
            f"{plural(len(ops), 'op')}, of which {sum(map(self._has_decomposition, ops))} have a "
            "decomposition. Each page has opspec's signature, limits, tolerance and snippet for the op, "
            "and says if the specification's own text has [faults](findings.md)."
        )
        if self.has_chapter:
            yield f"{md.file_link('The operator chapter', _CHAPTER)} has the numbered steps of every op."
        yield self._links(ops)
        yield md.rows(
            ["Trait", "Meaning"], [[md.badge(word), text] for word, text in _TRAITS.items()], "keys"
        )
        for (_, title), members in sorted(self.groups.items()):
            yield md.heading(title)
            rows = [
                [op_link(op.name, ops), md.code(op.definition.formula), Markup(" ".join(self._traits(op)))]
                for op in members
            ]
            yield md.rows(["Op", "Formula", "Traits"], rows, "ops")
        yield md.heading("Results")
        yield "`opspec check` ran as this site was built:"
        yield md.bullets(self.report.summary()[::-1])
        if all(case.origin == "definition" for case, _ in self.report.results):
            yield "Those are the ops' own cases. `opspec site --wpt PATH` adds WPT's."

    def _links(self, names: Iterable[str], root: str = "") -> str:
        ordered = sorted(names, key=str.lower)
        return "{.names}\n" + " ".join(md.page_link(name, f"{root}ops/{name}.md") for name in ordered)

    def _related(self, op: Op) -> Iterator[str]:
        """A hundred pages would swamp the navigation, so each leads to the rest of its group."""
        if others := [other.name for other in self.groups[self._group(op)] if other is not op]:
            yield md.heading("Related ops")
            yield self._links(others, "../")

    def _group(self, op: Op) -> tuple[bool, str]:
        """The project's own ops sort first; the bundled ones go by their folders."""
        path, base = op.node.at().path, self.project.base_opdefs
        if not path.is_relative_to(base):
            return False, "This project"
        return True, path.relative_to(base).parent.name.replace("-", " ").capitalize() or "Others"

    def _file(self, op: Op) -> Path:
        """Return the path from `opdefs/` or `spec/` on, so that no page shows where the site was built."""
        path, project = op.node.at().path, self.project
        for top, folders in (("opdefs", project.opdefs_folders), ("spec", project.spec_folders)):
            for folder in reversed(folders):
                if path.is_relative_to(folder):
                    return top / path.relative_to(folder)
        return Path(path.name)

    def _traits(self, op: Op) -> list[Markup]:
        definition = op.definition
        held = (definition.decomposition, definition.accumulates, definition.proposal, not definition.method)
        return [md.badge(word) for word, holds in zip(_TRAITS, held, strict=True) if holds]

    def _proposal(self, name: str) -> Markup:
        return proposal_link(name, "../") if name in self.changes else md.code(name)

    def _definition(self, op: Op) -> Iterator[str]:
        definition = op.definition
        source = md.code(f"{self._file(op).as_posix()}:{op.node.at().line}")
        yield f"{{.source}}\n{md.page_link('All ops', '../ops.md')} · opspec's definition, from {source}"
        yield md.prose(one_line(definition.description))
        yield f"{{.formula}}\n{md.code(definition.formula)}"
        yield from (md.prose(one_line(note)) for note in definition.notes)
        if definition.proposal:
            yield f"It is not in WebNN: {self._proposal(definition.proposal)} proposes it."
        yield from self._faults_upstream(op.name)
        today = (self.today.model.ops | self.today.model.emulations).get(op.name)
        sections, shown = (self.today, today) if today else (self.sections, op)
        if today and definition.method and self.has_chapter:
            steps = md.file_link(
                "Read the steps that opspec prints for it",
                f"../{_CHAPTER}#dom-mlgraphbuilder-{op.name.lower()}",
            )
            yield f"{{.actions}}\n{steps}"
        yield from op_signatures.signature(sections, shown)
        yield from op_signatures.limits(sections, shown)
        yield from self._proposed(op)
        yield md.heading("Tolerance")
        yield Tables(md, self.sections.prose).tolerances([op], None)

    def _faults_upstream(self, name: str) -> Iterator[str]:
        faults = self.faults
        if not (parts := [part for part in FAULTS if faults.findings(part, name)]):
            return
        count = sum(len(faults.findings(part, name)) for part in parts)
        starts = [f"the {part} at {faults.line(faults.faulty[part][name]['line'])}" for part in parts]
        findings = md.page_link(
            f"the {count} findings" if count > 1 else "the finding", f"../findings.md#{name.lower()}"
        )
        yield md.notice(
            f"Faults in the specification's own {' and '.join(parts)}",
            *(" ".join(faults.sentences(part, name, "../")) for part in parts),
            f"See {findings}, and {' and '.join(starts)} of commit {md.code(faults.commit[:7])}. "
            "The rest of this page is opspec's, not the specification's.",
        )

    def _proposed(self, op: Op) -> Iterator[str]:
        found = {name: [*op_signatures.changed(changes, op.name)] for name, changes in self.changes.items()}
        summed = self.sections.accumulated_values(op)
        if summed or any(found.values()):
            yield md.heading("Proposed changes")
        for name, parts in found.items():
            if parts:
                yield f"{md.badge('proposed')} This is not in WebNN. {self._proposal(name)} proposes it."
                yield from parts
        if summed:
            backends = md.page_link("how real backends sum", "../backend-table.md#op-by-op")
            yield f"{md.prose(summed)} See {backends}."

    def _decomposition(self, op: Op) -> Iterator[str]:
        if op.definition.decomposition is None:
            return
        yield md.heading("Decomposition")
        yield "**This is opspec's snippet, not the specification's.** The checks below ran this very text."
        for name, changes in self.changes.items():
            if op.name in (replaced.name for replaced in changes.replaced):
                yield f"{md.badge('proposed')} {self._proposal(name)} would print it in the specification."
        if self.faults.findings("snippet", op.name):
            found = md.page_link("has faults", f"../findings.md#{op.name.lower()}")
            yield f"The specification's own {found}."
        yield md.code_block(snippet_of(self.model, op).text)
        if caveats := self.sections.caveats(op):
            yield md.heading("Caveats", 3)
            yield md.bullets([md.prose(caveat) for caveat in caveats])

    def _results(self, op: Op) -> Iterator[str]:
        verdicts = self.verdicts[op.name]
        counts = Counter((case.origin, verdict.via, verdict.status) for case, verdict in verdicts)
        rows = [
            [source, via, *tally]
            for origin, source in _SOURCES.items()
            for via in VIAS
            if any(tally := [counts[origin, via, status] for status in STATUSES])
        ]
        yield md.heading("Results")
        yield f"From {md.code(f'opspec check {op.name}')}." if rows else "It has no case."
        yield md.rows(["Cases", "Run by", "Passed", "Failed", "Expected to fail", "Skipped"], rows)
        if op.definition.declared_only:
            yield "Its definition says only which calls are valid, so nothing computes its values."
        elif op.definition.reference:
            yield "Where opspec has no numpy code for a call, this `reference` gives the true values:"
            yield md.code_block(op.definition.reference.rstrip())
        elif not built_in_kernels().of(op.original or op):
            yield "opspec has no other code for this op, so the snippet gives the true values, unrounded."
        if search := self.report.searches.get(op.name):
            found = f"{plural(len(search.findings), 'fault')}, which the caveats above declare"
            outcome = found if search.findings else "no fault"
            yield f"opspec tried the snippet on {plural(search.trials, 'call')}, and found {outcome}."
        if failures := op.definition.expected_failures:
            yield "Of WPT's cases, these are expected to fail:"
            yield md.bullets([md.message(f"“{failure.case}”. {failure.reason}") for failure in failures])
        if cases := [case for case in op.definition.cases if not case.pin]:
            yield "Its own cases:"
            yield md.bullets([md.message(case.name) for case in cases])
