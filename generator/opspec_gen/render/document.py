"""A proposal's files, with their splices filled in."""

import inspect
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, UndefinedError

from opspec_gen.render import figures, page, regions, text_edits
from opspec_gen.render.confinement import cause_of, confined, located
from opspec_gen.render.dialects import Bikeshed, Dialect, Markdown
from opspec_gen.render.engine import Engine
from opspec_gen.render.ledger import Ledger
from opspec_gen.render.origins import Origins
from opspec_gen.render.sections import Sections, blocks
from opspec_gen.render.splices import BikeshedSplices, Splices
from opspec_model import Model
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic, InputError, Location, did_you_mean
from opspec_model.files.text import MAX_BIKESHED_BYTES, read_text
from opspec_model.project.proposal import Proposal

PAGE, DECISION = "index.bs", "decision.md"
_PLAIN_PAGE = "# Changes # {#changes}\n\n<<< changes() >>>\n"
"""A proposal that is YAML alone gets this page."""


class Document:
    """`backends` are the records of `opspec_model.project.backends`."""

    def __init__(self, proposal: Proposal, model: Model, backends: Sequence[dict[str, Any]] = ()) -> None:
        self.proposal, self.changes, self.backends = proposal, proposal.changes(model), list(backends)

    def page(self) -> tuple[Source, list[Diagnostic]]:
        """Return the whole Bikeshed source, and warnings of definitions that it splices never or twice."""
        return confined(self._page, self.proposal.folder / PAGE)

    def _page(self) -> tuple[Source, list[Diagnostic]]:
        run = _Rendering(self, Bikeshed())
        body = run.file(PAGE)
        warnings = run.uses.warnings(self.changes, Location(self.proposal.folder / PAGE))
        warnings += self._sums_without_the_option()
        head = Source.generated(page.head(self.proposal, self.changes, body.text), self.proposal.node.at())
        return Source.join([head, body, Source.generated(page.FOOT, body.origins[-1])]), warnings

    def _sums_without_the_option(self) -> list[Diagnostic]:
        """Warn of new ops that sum but lack the accumulator option. Often the manifest predates them."""
        after, accumulation = self.changes.after, self.changes.after.definitions.accumulation
        names = [op.name for op in self.changes.new_ops if op.definition.accumulates]
        if not (names and accumulation) or after.accumulation:
            return []
        message = f"{accumulation.option} is left out of {', '.join(names)}"
        hint = f"to have it, add: buildsOn: [{accumulation.proposal}]"
        return [Diagnostic(message, self.proposal.node.at("buildsOn"), (hint,), "note")]

    def fragment(self, name: str) -> str:
        """Render a Bikeshed file of the proposal as the WebNN spec would carry it."""
        return confined(
            lambda: _Rendering(self, Bikeshed(), upstream=True).file(name).text, self.proposal.folder / name
        )

    def markdown(self, name: str, **values: Any) -> str:
        """Render a Markdown file. Of the decision record, and a file with regions, only those are made."""
        return confined(lambda: self._markdown(name, values), self.proposal.folder / name)

    def _markdown(self, name: str, values: dict[str, Any]) -> str:
        path = self.proposal.folder / name
        text, run = read_text(path), _Rendering(self, Markdown(), values=values)
        if name == DECISION or regions.has_regions(text):
            return regions.refreshed(text, path, run.text)
        return run.file(name).text


class _Rendering:
    def __init__(
        self,
        document: Document,
        dialect: Dialect,
        upstream: bool = False,
        values: dict[str, Any] | None = None,
    ) -> None:
        self._folder, self._origins = document.proposal.folder, Origins()
        self._files: set[str] = set()
        self.uses = Ledger(self._current_line)
        is_bikeshed = isinstance(dialect, Bikeshed)
        sections = Sections(document.changes.after, upstream, self._origins.mark if is_bikeshed else None)
        kind = BikeshedSplices if is_bikeshed else Splices
        splices = kind(document.changes, dialect, sections, self.uses, document.backends)
        extensions = [self._origins.extension()] if is_bikeshed else []
        self._engine = Engine(
            dialect.text, loader=FunctionLoader(self._load), extensions=extensions, keep_trailing_newline=True
        )
        self._engine.filters |= {**figures.NUMBER_FILTERS, "find": figures.find, "series": figures.series}
        self._engine.globals |= {name: getattr(splices, name) for name in dir(kind) if name[0] != "_"}
        edits = [text_edits.described(edit, dialect) for edit in document.proposal.edits]
        self._engine.globals["edits"] = edits
        if isinstance(splices, BikeshedSplices):
            listing = [
                f"{text_edits.sentence(edit, dialect)}\n\n{finding['fix']}"
                for edit, finding in zip(document.proposal.edits, edits, strict=True)
            ]
            self._engine.globals["changes"] = lambda level=2: blocks([splices.changes(level), *listing])
        self._engine.globals |= {**_data(document), "upstream": upstream, **(values or {})}

    def file(self, name: str) -> Source:
        start = Location(self._folder / name)
        with self._located(start):
            return self._origins.resolve(_bounded(self._engine.get_template(name).render()), start)

    def text(self, template: str, start: Location) -> str:
        """Render a template that stands inside a file."""
        self._files.add(str(start.path))
        padded = "<<#" + "\n" * ((start.line or 1) - 1) + "#>>" + template
        with self._located(start):
            code = self._engine.compile(padded, start.path.name, str(start.path))
            return _bounded(
                self._engine.template_class.from_code(self._engine, code, self._engine.globals).render()
            )

    def _load(self, name: str) -> tuple[str, str, Callable[[], bool]]:
        path = self._folder / name
        if not path.resolve().is_relative_to(self._folder.resolve()):
            raise InputError(f"'{name}' is outside the proposal's folder")
        if name == PAGE and not path.exists():
            self._files.add(str(path))
            return _PLAIN_PAGE, str(path), lambda: True
        if not path.is_file():
            known = [file.relative_to(self._folder).as_posix() for file in sorted(self._folder.rglob("*.*"))]
            raise InputError(f"the proposal has no file '{name}'{did_you_mean(name, known)}")
        self._files.add(str(path))
        return read_text(path), str(path), lambda: True

    def _current_line(self) -> Location:
        frame = inspect.currentframe()
        while frame:
            template = frame.f_globals.get("__jinja_template__")
            if template and template.filename in self._files:
                return Location(Path(template.filename), template.get_corresponding_lineno(frame.f_lineno))
            frame = frame.f_back
        return Location(self._folder)

    def _located(self, start: Location) -> AbstractContextManager[None]:
        return located(start, self._files, self._explain)

    def _explain(self, error: Exception) -> str:
        message = cause_of(error)
        if isinstance(error, UndefinedError) and (unknown := re.fullmatch(r"'(\w+)' is undefined", message)):
            if hasattr(BikeshedSplices, unknown[1]):
                return f"the splice '{unknown[1]}' works in Bikeshed only, not in Markdown"
            return (
                f"there is no splice or value '{unknown[1]}'{did_you_mean(unknown[1], self._engine.globals)}"
            )
        if unknown := re.match(r"No filter named '(\w+)'", message):
            return f"there is no filter '{unknown[1]}'{did_you_mean(unknown[1], self._engine.filters)}"
        return re.sub(r"^\w*Splices\.|^line_(?=plot)", "", message)


def _bounded(rendered: str) -> str:
    if len(rendered) > MAX_BIKESHED_BYTES:
        raise InputError(f"its splices print more than the limit of {MAX_BIKESHED_BYTES // 2**20} MiB")
    return rendered


def _data(document: Document) -> dict[str, Any]:
    """Plain data only: the sandbox would let a template call the methods of a path."""
    proposal, changes = document.proposal, document.changes
    ops = changes.after.ops
    data = {
        "proposal": {"name": proposal.name, **proposal.manifest.model_dump(by_alias=True)},
        "evidence": proposal.evidence,
        "backends": {record["backend"]: record for record in document.backends},
        "ops": {
            "all": list(ops),
            "summing": [name for name, op in ops.items() if op.definition.accumulates],
            "decomposed": [
                name for name, op in (ops | changes.after.emulations).items() if op.definition.decomposition
            ],
            "added": [op.name for op in changes.new_ops],
            "extended": [op.name for op in changes.extended],
            "changed": [op.name for op in changes.ops if op not in changes.new_ops],
            "replaced": [op.name for op in changes.replaced],
        },
    }
    return deepcopy(data)
