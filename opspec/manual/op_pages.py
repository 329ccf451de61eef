"""The index of ops, and a page for each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from opspec.manual import ulp_plots
from opspec.manual.myst import Pages, md
from opspec.manual.spec_faults import FAULTS, SpecFaults, proposal_link
from opspec.manual.written_pages import bundled_proposals
from opspec.project import Project
from opspec_check.cases.verdicts import VIAS, Verdict
from opspec_check.check.report import STATUSES, CheckReport
from opspec_check.runtime.kernels.table import built_in_kernels
from opspec_gen.render import idl
from opspec_gen.render.sections import Sections
from opspec_gen.render.tables import Tables
from opspec_model import Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources.bikeshed.markup import Markup, one_line
from opspec_model.values.graph import Case, Origin
from opspec_model.values.wording import plural

_SOURCES: dict[Origin, str] = {"definition": "Own", "wpt": "WPT's", "file": "Other files'"}
_LIMITS = ["Operand", "Allowed types", "Required types", "Allowed ranks (N: any)", "Required ranks"]
# Every op has these, and they would bury what is its own.
_CORE_TYPES = ("MLOperandDataType", "MLOperatorOptions")


def op_link(name: str, known: Collection[str], root: str = "") -> Markup:
    """Link to an op's page, if it has one. `root` leads from the linking page to the top of the site."""
    return md.page_link(md.code(name), f"{root}ops/{name}.md") if name in known else md.code(name)


class OpPages:
    """`proposals` are those that have a page."""

    def __init__(self, project: Project, report: CheckReport, proposals: Collection[str]) -> None:
        self.project, self.model, self.report, self.proposals = project, project.model, report, proposals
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
        yield self._links(ops)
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
        traits = {
            "decomposed": definition.decomposition,
            "sums": definition.accumulates,
            "proposed": definition.proposal,
            "emulated": not definition.method,
        }
        return [md.badge(word) for word, holds in traits.items() if holds]

    def _proposal(self, name: str) -> Markup:
        return proposal_link(name, "../") if name in self.proposals else md.code(name)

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
        yield md.heading("Signature")
        yield from self._signature(op)
        yield md.heading("Limits")
        yield "These are opspec's rules for a valid call. They are not the specification's steps."
        rows = [[_cell(text) for text in self.sections.limits_row(op, name)] for name in op.limits]
        yield md.rows(_LIMITS, rows, "limits")
        if shapes := {f"{name}.shape": row.shape for name, row in op.limits.items() if row.shape}:
            sizes = [[md.code(name), md.code(size)] for name, size in (shapes | definition.sizes).items()]
            yield f"Shapes and sizes, as {md.page_link('expressions', '../yaml.md#expressions')}:"
            yield md.rows(["Name", "Is"], sizes, "keys")
        if definition.checks:
            yield "A call also throws a `TypeError` unless each of these holds:"
            yield md.bullets([md.code(check.require) for check in definition.checks])
        yield md.heading("Tolerance")
        yield Tables(md, self.sections.prose).tolerances([op], None)

    def _faults_upstream(self, name: str) -> Iterator[str]:
        faults = self.faults
        if not (parts := [part for part in FAULTS if faults.findings(part, name)]):
            return
        count = plural(sum(len(faults.findings(part, name)) for part in parts), "finding")
        starts = [f"the {part} at {faults.line(faults.faulty[part][name]['line'])}" for part in parts]
        findings = md.page_link(f"the {count}", f"../findings.md#{name.lower()}")
        yield md.notice(
            f"Faults in the specification's own {' and '.join(parts)}",
            *(" ".join(faults.sentences(part, name, "../")) for part in parts),
            f"See {findings}, and {' and '.join(starts)} of commit {md.code(faults.commit[:7])}. "
            "The rest of this page is opspec's, not the specification's.",
        )

    def _signature(self, op: Op) -> Iterator[str]:
        if op.definition.method:
            surface = self.sections.surface
            names = [name for name in surface.names_used_by(op) if name not in _CORE_TYPES]
            types = [idl.enum(self.model, name) for name in names if name in self.model.enums]
            types += [idl.dictionary(self.model, name) for name in names if name in surface.options]
            method = f"partial interface MLGraphBuilder {{\n{idl.method(op)}\n}};"
            yield md.code_block("\n\n".join([method, *types]), "idl")
        else:
            yield "It is no method of the builder: the specification only shows how to emulate it."
        rows = [[md.code(name), _cell(value.description)] for name, value in op.definition.arguments.items()]
        common = self.model.dictionaries["MLOperatorOptions"].members
        for name, member in op.options.items():
            proposed = f" Proposed by {self._proposal(member.proposal)}." if member.proposal else ""
            if name not in common:
                rows.append([md.code(f"options.{name}"), Markup(_cell(member.description) + proposed)])
        yield md.rows(["Argument", "Meaning"], rows, "keys")
        if op.definition.result:
            yield f"**Returns:** {md.prose(one_line(op.definition.result))}"
        if sentence := self.sections.accumulated_values(op):
            backends = md.page_link("how real backends sum", "../backend-table.md#op-by-op")
            yield f"{md.prose(sentence)} See {backends}."

    def _decomposition(self, op: Op) -> Iterator[str]:
        if op.definition.decomposition is None:
            return
        yield md.heading("Decomposition")
        yield "**This is opspec's snippet, not the specification's.** The checks below ran this very text."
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
            yield "It is only declared, so nothing computes its values."
        elif op.definition.reference:
            yield "Its `reference` gives the values of each call that no kernel knows:"
            yield md.code_block(op.definition.reference.rstrip())
        elif not built_in_kernels().of(op.original or op):
            yield "It has no kernel of its own, so its decomposition stands in, run without rounding."
        if search := self.report.searches.get(op.name):
            found = f"{plural(len(search.findings), 'finding')}, within the caveats"
            outcome = found if search.findings else "no finding"
            yield f"The search for failing inputs tried {plural(search.trials, 'call')}: {outcome}."
        if failures := op.definition.expected_failures:
            yield "Of WPT's cases, these are expected to fail:"
            yield md.bullets([md.message(f"“{failure.case}”. {failure.reason}") for failure in failures])
        if cases := [case for case in op.definition.cases if not case.pin]:
            yield "Its own cases:"
            yield md.bullets([md.message(case.name) for case in cases])


def _cell(bikeshed: str) -> Markup:
    return md.from_bikeshed(one_line(bikeshed))
