"""Nested steps, and their lines in Bikeshed. A sub-step is indented by four spaces."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from opspec_gen.render.prose import Prose
from opspec_model.errors import Location

_VARIABLE = re.compile(r"\|(\w+)\|")


@dataclass(eq=False)
class Step:
    text: str
    origin: Location | None = None
    children: list["Step"] = field(default_factory=list)
    is_case: bool = False
    """One value of a switch, with the steps for it."""


def lines(steps: list[Step], prose: Prose) -> list[str]:
    """Each with the mark of its origin, if the prose leaves such marks."""
    for step in steps:
        _use_pronoun(step)
    return list(_lines(_tidied(steps), lambda origin: prose.linked("", {}, origin)))


def excusing_unused(text: list[str], others: Collection[str]) -> list[str]:
    """Bikeshed warns of a variable that occurs once, unless it is told that this is meant."""
    counts = Counter([*others, *(name for line in text for name in _VARIABLE.findall(line))])

    def spelled(match: re.Match[str]) -> str:
        return match[0] if counts[match[1]] > 1 else f"<var ignore>{match[1]}</var>"

    return [_VARIABLE.sub(spelled, line) for line in text]


def _lines(steps: list[Step], mark: Callable[[Location], str]) -> Iterator[str]:
    for step in steps:
        where = mark(step.origin) if step.origin else ""
        inner = [f"    {line}" for line in _lines(step.children, mark)]
        if step.is_case:
            yield f": {step.text}{where}"
            yield from [":: " + inner[0].removeprefix("    1. ")] if len(inner) == 1 else ["::", *inner]
        elif step.children and step.children[0].is_case:
            yield f"1. {step.text}{where}"
            yield from ["    <dl class=switch>", *(f"    {line}" for line in inner), "    </dl>"]
        else:
            yield from [f"1. {step.text}{where}", *inner]


def _tidied(steps: list[Step]) -> list[Step]:
    """A branch of one simple step becomes one sentence, and a chain of branches is not nested."""
    found = []
    for step in steps:
        children = _tidied(step.children)
        first = children[0] if children else step
        is_branch = step.text == "Otherwise:" or step.text.endswith(", then:")
        is_chain = first.text.startswith("If ") and all(
            it.text.startswith("Otherwise") for it in children[1:]
        )
        is_simple = len(children) == 1 and not first.children and not re.search(r"\b[Ii]f ", first.text)
        if (step.text == "Otherwise:" and is_chain) or (is_branch and is_simple):
            head = step.text.removesuffix(":") + ("," if step.text == "Otherwise:" else "")
            sentence = re.sub(r"^(\[=\w+/)?\w", lambda match: match[0].lower(), first.text)
            found += [Step(f"{head} {sentence}", first.origin, first.children), *children[1:]]
        else:
            found.append(Step(step.text, step.origin, children, step.is_case))
    return found


def _use_pronoun(step: Step) -> None:
    """Directly under "If X exists", X's property is "its"."""
    if match := re.fullmatch(r"If (\S+) \[=map/exists=\], then:", step.text):
        for child in step.children:
            if not child.text.startswith(f"If {match[1]}'s ") or child.children[1:]:
                break
            child.text = child.text.replace(f"{match[1]}'s", "its", 1)
