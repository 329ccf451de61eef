"""The list of changes in a pull request's description. Ops with the same change share a line."""

import re
from collections.abc import Iterable, Iterator

from opspec_gen.patch.draft import Draft
from opspec_gen.patch.reach import changes_of, states_caveats
from opspec_gen.render import text_edits
from opspec_gen.render.dialects import Markdown
from opspec_gen.render.markup import Markup, listed
from opspec_model import Limits
from opspec_model import change_kinds as kinds
from opspec_model.js_values import js_literal

_MOST_NAMES = 30
_OPS = "\0"
"""In a sentence, the place of the ops that it is about."""

# What another line implies, or what matters only to opspec.
_IMPLIED = (
    kinds.DictionaryAdded,
    kinds.EnumAdded,
    kinds.OptionsDictionaryChanged,
    kinds.LimitsDictionaryChanged,
    kinds.OperandAdded,
    kinds.OperandRemoved,
    kinds.LimitsMemberAdded,
    kinds.LimitsMemberRemoved,
    kinds.LimitsMemberRenamed,
    kinds.SizeChanged,
    kinds.SharedOptionChanged,
    kinds.Unprinted,
)


def list_of_changes(draft: Draft) -> Markup:
    """In Markdown."""
    subjects: dict[str, list[str]] = {}
    for sentence, op in _sentences(draft):
        subjects.setdefault(sentence, []).extend([op] if op else [])
    lines = [
        sentence.replace(
            f"decomposition of {_OPS}", f"decomposition{'s' * (len(ops) > 1)} of {_OPS}"
        ).replace(_OPS, _names(ops) if len(set(ops)) <= _MOST_NAMES else f"{len(set(ops))} operations")
        for sentence, ops in subjects.items()
    ]
    if draft.defined:
        lines.append(f"Defines {_names(sorted(draft.defined))}.")
    lines += [f"Adds the normative section “{title}”." for title in draft.normative_titles]
    lines += [text_edits.sentence(edit, Markdown()) for edit in draft.text_edits]
    return Markup("\n".join(f"- {line}" for line in lines))


def _sentences(draft: Draft) -> Iterator[tuple[str, str | None]]:
    changes = draft.changes
    for op in changes.extended:
        old = {draft.new_name(op, name) for name in changes.old_op(op.name).options}
        yield from ((f"Adds the option `{it}` to {_OPS}.", op.name) for it in op.options if it not in old)
    for change in changes.items:
        is_implied = isinstance(change, _IMPLIED) and not isinstance(change, kinds.ToleranceChanged)
        if is_implied or change.shared or isinstance(change, kinds.OptionAdded):
            continue
        if _only_follows(draft, change):
            continue
        if (
            isinstance(change, kinds.LimitsChange)
            and change.follows
            and not isinstance(change, kinds.ShapeChanged)
        ):
            continue
        if isinstance(change, kinds.MemberChange):
            users = (
                op for op in changes.after.ops.values() if any(it is change for it in changes_of(changes, op))
            )
            yield from ((_sentence(change), op.name) for op in users)
        else:
            yield _sentence(change), getattr(change, "op", None)


def _only_follows(draft: Draft, change: kinds.Change) -> bool:
    """Examples and caveats of the definitions that go with what another line announces."""
    if isinstance(change, kinds.ProseChanged) and change.name == "examples":
        return {case.name for case in change.new} <= {case.name for case in change.old}
    return isinstance(change, kinds.CaveatsChanged) and not states_caveats(draft.changes, change.op)


def _sentence(change: kinds.Change) -> str:
    match change:
        case kinds.OpAdded():
            return f"Adds {_OPS}."
        case kinds.OpRemoved():
            return f"Removes {_OPS}."
        case kinds.OpRenamed():
            return f"Renames `{change.old}` to {_OPS}."
        case kinds.ArgumentRenamed() | kinds.OptionRenamed():
            return f"Renames `{change.old}` to `{change.name}` in {_OPS}."
        case kinds.DictionaryRenamed(dictionary=name) | kinds.EnumRenamed(enum=name):
            return f"Renames `{change.old}` to `{name}`."
        case kinds.DictionaryRemoved(dictionary=name) | kinds.EnumRemoved(enum=name):
            return f"Removes `{name}`."
        case kinds.EnumValueRenamed():
            return f'Renames `"{change.old}"` to `"{change.name}"` in `{change.enum}`.'
        case kinds.EnumValueAdded():
            return f'Adds `"{change.name}"` to `{change.enum}`.'
        case kinds.EnumValueRemoved():
            return f'Removes `"{change.name}"` from `{change.enum}`.'
        case kinds.ArgumentAdded():
            return f"Adds the argument `{change.name}` to {_OPS}."
        case kinds.ArgumentRemoved() | kinds.OptionRemoved():
            return f"Removes `{change.name}` from {_OPS}."
        case kinds.DefaultChanged():
            was, now = ("none" if it is None else _code(js_literal(it)) for it in (change.old, change.new))
            return f"Changes the default of `{change.name}` in {_OPS} from {was} to {now}."
        case kinds.AllowedTypesChanged():
            return _types(
                "Allows", "no longer allows", change.operand, change.old.types, change.new.types, change.new
            )
        case kinds.RequiredTypesChanged():
            old_types, new_types = change.old.required_types, change.new.required_types
            return _types("Requires support for", "no longer requires", change.operand, old_types, new_types)
        case kinds.AllowedRanksChanged():
            before, after = (
                f"the rank of `{it.same_rank_as}`" if it.same_rank_as else it.ranks
                for it in (change.old, change.new)
            )
            return f"Changes the allowed ranks of `{change.operand}` in {_OPS}: now {after}, not {before}."
        case kinds.RequiredRanksChanged():
            spans = f"{change.new.required_ranks}, not {change.old.required_ranks}"
            return f"Changes the required ranks of `{change.operand}` in {_OPS}: now {spans}."
        case kinds.ShapeChanged():
            return f"Changes the shape of `{change.operand}` in {_OPS}."
        case kinds.CheckAdded():
            return f"Makes {_OPS} throw unless {_code(change.check.require)}."
        case kinds.CheckRemoved():
            return f"Drops the requirement {_code(change.check.require)} from {_OPS}."
        case kinds.CheckChanged():
            old, new = _code(change.old.require), _code(change.check.require)
            if old == new:
                return f"Changes the sizes in the requirement {old} of {_OPS}."
            return f"Changes the requirement {old} of {_OPS} to {new}."
        case kinds.PlacementChanged(name="section"):
            return f"Moves {_OPS} {'into a shared section' if change.new else 'out of the shared section'}."
        case kinds.DecompositionChanged():
            return f"{'Replaces' if change.new else 'Removes'} the decomposition of {_OPS}."
        case kinds.ToleranceChanged():
            return f"Changes the tolerance of {_OPS} in the tests."
    what = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(change).__name__).lower().split()
    subject = next(
        (
            f" (`{it}`)"
            for key in ("name", "operand", "dictionary", "enum")
            if (it := getattr(change, key, ""))
        ),
        "",
    )
    owner = f" of {_OPS}" if isinstance(change, kinds.OpChange | kinds.MemberChange) else ""
    return (
        f"{'Reorders' if what[-1] == 'reordered' else 'Changes'} the {' '.join(what[:-1])}{subject}{owner}."
    )


def _types(
    gains: str,
    loses: str,
    operand: str,
    old: tuple[str, ...],
    new: tuple[str, ...],
    row: Limits | None = None,
) -> str:
    added, removed = [it for it in new if it not in old], [it for it in old if it not in new]
    clauses = [f"{verb} {_names(names)}" for verb, names in ((gains, added), (loses, removed)) if names]
    if not clauses:
        bound = row and row.same_type_as
        clauses = [f"Asks for the type of `{bound}`" if bound else "Allows each of the types on its own"]
    text = ", and ".join(clauses)
    return f"{text[0].upper()}{text[1:]} for `{operand}` of {_OPS}."


def _names(names: Iterable[str]) -> str:
    return listed(f"`{name}`" for name in dict.fromkeys(names))


def _code(text: str) -> str:
    text = " ".join(text.split())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
