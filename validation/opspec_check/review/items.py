"""One result of a review, and how it is shown."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from opspec_check.core_trials.actions import Action
from opspec_check.formats.json_writer import spell_case
from opspec_check.step_trials.findings import abridged
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.graph import Case
from opspec_model.values.wording import first_few, plural

type ItemKind = Literal["fault", "change", "unchecked"]

_MOST_EXAMPLES = 3
_MOST_NAMES = 24
_MOST_TESTS = 12


@dataclass(frozen=True)
class Following:
    """Which text a browser follows on one call."""

    text: Literal["old", "new", "neither", "unknown"]
    detail: str

    def __str__(self) -> str:
        if self.text == "unknown":
            return f"the browser cannot say: {self.detail}"
        which = self.text if self.text == "neither" else f"the {self.text}"
        return f"the browser follows {which} text: {self.detail}"


@dataclass(frozen=True)
class Instance:
    """A call or a script that was run on both texts."""

    method: str
    what: str
    call: str = ""
    before: str = ""
    after: str = ""
    boundary: str = ""
    """A call next to it, which is treated as it was."""
    remark: str = ""
    case: Case | None = None
    script: tuple[Action, ...] = ()
    """If the method is no op, this is the sequence of calls that shows the result."""
    following: Following | None = None

    def lines(self) -> list[str]:
        results = [
            f"before: {self.before}" if self.before not in ("", self.after) else "",
            f"now: {self.after}" if self.after else "",
        ]
        shown = "    ".join(filter(None, (self.call, *results)))
        return [line for line in (shown, self.boundary, self.remark, str(self.following or "")) if line]


@dataclass(frozen=True)
class Site:
    """The edited line that a result stands at."""

    line: int
    names: tuple[str, ...] = ()
    """The names of the algorithm or of the IDL definition that the line belongs to."""
    quotation: str = ""


@dataclass
class Testing:
    """The tests that tell the two texts apart at one edit. A list is None if it was not asked for."""

    broken: list[str] | None = None
    mended: list[str] | None = None
    """WPT's tests that pass only on the old text, and those that pass only on the new one."""
    written: list[str] | None = None
    is_optional: bool = False
    """Whether the old text skips a written test, since an implementation need not support its operands."""

    def lines(self) -> Iterator[str]:
        if self.broken == self.mended == []:
            yield "no test of WPT notices this"
        for names, what in ((self.broken, "breaks"), (self.mended, "makes pass"), (self.written, "")):
            if names:
                count = plural(len(names), "test")
                yield f"it {what} {count} of WPT:" if what else f"opspec wrote {count} for it:"
                yield from (f"  {abridged(name)}" for name in names[:_MOST_TESTS])
                yield from [f"  and {len(names) - _MOST_TESTS} more"] if names[_MOST_TESTS:] else []
        if self.written == []:
            yield "opspec wrote no test, since it found no sound call whose error, shape or type shows this"
        elif self.is_optional:
            yield "a browser that lacks this support, and says so in its limits, skips such a test"

    def as_json(self) -> dict[str, Any]:
        existing = {
            "noticed": bool(self.broken or self.mended),
            "brokenTests": self.broken,
            "mendedTests": self.mended,
        }
        return ({} if self.broken is None else existing) | (
            {} if self.written is None else {"writtenTests": self.written}
        )


@dataclass(frozen=True)
class Item:
    kind: ItemKind
    site: Site
    examples: tuple[Instance, ...]
    advice: str = ""
    """What to do about a fault, or about steps that could not be run."""
    is_of_snippet: bool = False
    testing: Testing | None = None

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(example.method for example in self.examples))

    @property
    def algorithm(self) -> str:
        """The name that `--accept` takes for this item."""
        return self.site.names[0] if self.site.names and len(self.methods) > 1 else ", ".join(self.methods)

    @property
    def headline(self) -> str:
        more = len({example.what for example in self.examples}) - len(self.shown)
        return "; ".join([*(example.what for example in self.shown), *([f"and {more} more"] if more else [])])

    @property
    def shown(self) -> list[Instance]:
        """One example for each thing that happens."""
        by_what = {example.what: example for example in reversed(self.examples)}
        return [example for example in self.examples if by_what[example.what] is example][:_MOST_EXAMPLES]

    def is_accepted(self, accepted: Collection[str]) -> bool:
        is_named = any(name in accepted for name in ("all", *self.site.names))
        return self.kind != "fault" and (is_named or all(method in accepted for method in self.methods))

    def reach(self) -> str:
        listed = first_few(self.methods, _MOST_NAMES)
        return f"it shows in {plural(len(self.methods), 'method')}: {listed}" if len(self.methods) > 1 else ""

    def next_step(self) -> str:
        flag = f'"{self.algorithm}"' if " " in self.algorithm else self.algorithm
        accept = f'add "Changes: {self.algorithm}" to the description, or pass --accept {flag}'
        if self.kind == "unchecked":
            return (f"{self.advice}, or else " if self.advice else "") + f"check it by hand and {accept}"
        return self.advice if self.kind == "fault" else f"if this is meant, {accept}"

    def notes(self, is_accepted: bool) -> list[str]:
        lines = [line for example in self.shown for line in example.lines()]
        lines += [self.reach(), *(self.testing.lines() if self.testing else ())]
        return [note for note in (*lines, "" if is_accepted else self.next_step()) if note]

    def diagnostic(self, path: Path, is_accepted: bool) -> Diagnostic:
        kind = f"accepted {self.kind}" if is_accepted else self.kind
        quoted = [f"| {abridged(line)}" for line in self.site.quotation.splitlines()]
        return Diagnostic(
            f"{self.algorithm}: {self.headline}",
            Location(path, self.site.line),
            (*quoted, *self.notes(is_accepted)),
            "note" if is_accepted else "error",
            kind,
        )

    def row(self, is_accepted: bool) -> list[str]:
        """Return its cells in the table of a job's summary."""
        first = self.shown[0]
        return [
            f"{self.kind}, accepted" if is_accepted else self.kind,
            str(self.site.line),
            self.algorithm,
            "; ".join(filter(None, (self.headline, self.reach()))),
            *map(abridged, (first.call, first.before, first.after)),
            "" if is_accepted else self.next_step(),
        ]

    def as_json(self, is_accepted: bool) -> dict[str, Any]:
        case = next((example.case for example in self.examples if example.case), None)
        follows = [
            {"method": x.method, "call": x.call, "text": x.following.text, "detail": x.following.detail}
            for x in self.examples
            if x.following
        ]
        return {
            "algorithm": self.algorithm,
            "line": self.site.line,
            "message": "\n".join([self.headline, *self.notes(is_accepted)]),
            "case": case and spell_case(case),
            "methods": self.methods,
            **({"browserFollows": follows} if follows else {}),
            **(self.testing.as_json() if self.testing else {}),
        } | ({} if self.kind == "fault" else {"accepted": is_accepted})


COLUMNS = ["Result", "Line", "Algorithm", "What happens", "Smallest call", "Before", "Now", "What to do"]


def merged(items: Iterable[Item]) -> list[Item]:
    """Return one item of each kind for each line, with the plainest examples first."""
    by_line: dict[tuple[int, ItemKind], Item] = {}
    for item in items:
        first = by_line.setdefault(key := (item.site.line, item.kind), item)
        if first is not item:
            quotation = "\n".join(
                dict.fromkeys([*first.site.quotation.splitlines(), *item.site.quotation.splitlines()])
            )
            advice = "; ".join(
                dict.fromkeys(filter(None, [*first.advice.split("; "), *item.advice.split("; ")]))
            )
            site, examples = replace(first.site, quotation=quotation), first.examples + item.examples
            by_line[key] = replace(first, site=site, examples=examples, advice=advice)
    return [by_line[key] for key in sorted(by_line)]
