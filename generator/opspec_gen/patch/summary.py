"""The list of changes in a pull request's description. Ops with the same change share a line."""

from collections.abc import Iterable, Iterator

from opspec_gen.patch.draft import Draft
from opspec_gen.patch.reach import changes_of, states_caveats
from opspec_gen.render import text_edits
from opspec_gen.render.dialects import Markdown
from opspec_gen.render.differences import ChangeWording
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import OF_MEMBERS, OF_OPS, UNPRINTED, Added, Change, Selector
from opspec_model.sources.bikeshed.markup import Markup, listed

_MOST_NAMES = 30
_OPS = "\0"
"""This marks the place in a sentence for the ops that it is about."""

_IMPLIED: tuple[Selector, ...] = (
    *((Added, "dictionary"), (Added, "enum"), (Added, "option")),
    *("options dictionary", "limits dictionary", "operand", "limits member", "size", "shared option"),
    *UNPRINTED,
)


def list_of_changes(draft: Draft) -> Markup:
    subjects: dict[str, list[str]] = {}
    for sentence, op in _sentences(draft):
        subjects.setdefault(sentence, []).extend([op] if op else [])
    lines = [
        sentence.replace(_OPS, _names(ops) if len(set(ops)) <= _MOST_NAMES else f"{len(set(ops))} operations")
        for sentence, ops in subjects.items()
    ]
    if draft.defined:
        lines.append(f"Defines {_names(sorted(draft.defined))}.")
    lines += [f"Adds the normative section “{title}”." for title in draft.normative_titles]
    lines += [text_edits.sentence(edit, Markdown()) for edit in draft.text_edits]
    return Markup("\n".join(f"- {line}" for line in lines))


def _sentences(draft: Draft) -> Iterator[tuple[str, str | None]]:
    """Yield each sentence, with the op that belongs at `_OPS` in it."""
    changes = draft.changes
    wording = ChangeWording(changes, Markdown(), draft.sections.prose)
    for op in changes.extended:
        old = {draft.new_name(op, name) for name in changes.old_op(op.name).options}
        yield from (
            (f"Adds the option `{name}` to {_OPS}.", op.name) for name in op.options if name not in old
        )
    for change in changes.items:
        if _is_implied(changes, change):
            continue
        if change.matches(*OF_MEMBERS):
            users = (op for op in changes.after.ops.values() if change in changes_of(changes, op))
            yield from ((wording.sentence(change, _OPS), op.name) for op in users)
        elif change.matches(*OF_OPS):
            yield wording.sentence(change, _OPS), change.owner
        else:
            yield wording.sentence(change, _names([change.owner])), None


def _is_implied(changes: Changes, change: Change) -> bool:
    """Whether another line says as much, or the change matters only to opspec."""
    if change.matches("prose") and change.name == "examples":
        return {case.name for case in change.new} <= {case.name for case in change.old}
    if change.matches("caveats"):
        return not states_caveats(changes, change.owner)
    follows = change.follows and not change.matches("shape")
    return bool(change.shared) or follows or (change.matches(*_IMPLIED) and not change.matches("tolerance"))


def _names(names: Iterable[str]) -> str:
    return listed(f"`{name}`" for name in dict.fromkeys(names))
