"""What the stored audits found in the WebNN specification's own text, and which proposal mends it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from opspec.manual.myst import md
from opspec_evidence.experiments import audit, snippet_fixes, step_audit, step_fixes
from opspec_model.errors import InputError
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed.markup import Markup, listed
from opspec_model.sources.bikeshed.spec import source_digest

type SpecPart = Literal["steps", "snippet"]

FIXES: dict[SpecPart, str] = {"steps": step_fixes.PROPOSAL, "snippet": snippet_fixes.PROPOSAL}
"""The proposal that mends each part."""

_SOURCE = "https://github.com/webmachinelearning/webnn/blob/{commit}/index.bs#L{line}"
# What each kind of finding says of the text, as the end of a sentence.
FAULTS: dict[SpecPart, dict[str, str]] = {
    "steps": {
        "crashes": "cannot be carried out as written",
        "rejects": "refuse a valid call",
        "accepts": "accept an invalid call",
        "shape": "give an output the wrong shape",
        "type": "give an output the wrong data type",
        "wiring": "leave part of the call out of the graph, or misname its operator",
        "value": "give a wrong result",
    },
    "snippet": {
        "invalid": "fails to run on a valid call",
        "wrong": "gives a wrong result even without rounding",
        "overflow": "overflows or underflows on the way to a result that fits",
        "inaccurate": "loses accuracy to rounding",
    },
}


class SpecFaults:
    def __init__(self, proposals: Sequence[Proposal]) -> None:
        self.proposals = known = {proposal.name: proposal for proposal in proposals}
        steps = known[step_audit.PROPOSAL].evidence["step-audit"]
        self.audit = known[audit.PROPOSAL].evidence["audit"]
        self.commit: str = steps["commit"]
        self._digest: str = steps["specSha256"]
        self.others = {method["name"] for method in steps["others"]}
        """The faulty methods that are no ops, such as `build`."""
        self.executed = {"steps": steps["executed"], "snippet": self.audit["summary"]["decompositions"]}
        self.faulty: dict[SpecPart, dict[str, Any]] = {
            "steps": {op["name"]: op for op in (*steps["ops"], *steps["others"])},
            "snippet": {function["name"]: function for function in self.audit["functions"]},
        }
        fixes = {name: known[name].evidence[name] for name in FIXES.values()}
        self._mended = {name: _faulty(fix["before"]) - _faulty(fix["after"]) for name, fix in fixes.items()}
        self._stabilized = known[audit.PROPOSAL].manifest.replaces
        for name, result in {"audit": self.audit, **fixes}.items():
            if result["specSha256"] != self._digest:
                hint = f"run: opspec experiment step-audit {name} --upstream CHECKOUT --write"
                raise InputError(f"the evidence of {name} is not of commit {self.commit[:7]}", None, (hint,))

    def is_of(self, text: str) -> bool:
        return source_digest(text) == self._digest

    def line(self, number: int) -> Markup:
        return md.link(f"line {number}", _SOURCE.format(commit=self.commit, line=number))

    def findings(self, part: SpecPart, name: str) -> list[dict[str, Any]]:
        return list(self.faulty[part][name]["findings"]) if name in self.faulty[part] else []

    def mended_by(self, part: SpecPart, name: str, kind: str) -> str | None:
        """The proposal whose edits remove the op's findings of that kind, or that gives it a stable form."""
        if part == "steps":
            return step_fixes.PROPOSAL if name in self._mended[step_fixes.PROPOSAL] else None
        if kind in ("invalid", "wrong") and name in self._mended[snippet_fixes.PROPOSAL]:
            return snippet_fixes.PROPOSAL
        return audit.PROPOSAL if name in self._stabilized else None

    def sentences(self, part: SpecPart, name: str, root: str = "") -> Iterator[str]:
        """What is wrong with that part of an op, and what mends it. `root` leads to the top of the site."""
        found, groups = (
            {finding["kind"] for finding in self.findings(part, name)},
            dict[str | None, list[str]](),
        )
        for kind in filter(found.__contains__, FAULTS[part]):
            groups.setdefault(self.mended_by(part, name, kind), []).append(FAULTS[part][kind])
        for position, (proposal, faults) in enumerate(groups.items()):
            subject = "It also" if position else f"The specification's {part}"
            yield f"{subject} {listed(faults)}."
            if proposal is None:
                yield "No proposal here mends that."
            else:
                deed = "adds a stable form" if proposal == audit.PROPOSAL else "mends that"
                yield f"The proposal {proposal_link(proposal, root)} {deed}."


def _faulty(summary: dict[str, Any]) -> set[str]:
    return {*summary["faulty"], *summary.get("otherFaulty", ())}


def proposal_link(name: str, root: str = "") -> Markup:
    return md.page_link(name, f"{root}spec/{name}/about.md")
