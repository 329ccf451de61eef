"""Steps while they are being written, when a block can still gain substeps."""

from dataclasses import dataclass, field, replace
from typing import Any

from opspec_steps.tree import Body, Statement, chained


@dataclass(eq=False)
class OpenStep:
    statement: Statement
    """Its body, if it has one, stays empty until the outline is closed."""
    children: list["OpenStep"] = field(default_factory=list)


def closed(steps: list[OpenStep]) -> Body:
    """Return the tree of an outline."""
    statements = []
    for step in steps:
        body: dict[str, Any] = {"body": closed(step.children)} if step.children else {}
        statements.append(replace(step.statement, **body))
    return chained(statements)
