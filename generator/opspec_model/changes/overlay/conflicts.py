"""Two proposals conflict if they say different things of one key, and neither builds on the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from opspec_model.changes.overlay.file import Overlay
from opspec_model.changes.overlay.merge import EDITS, identity, is_list
from opspec_model.definitions.written import OWNER_KINDS
from opspec_model.errors import InputError, Location
from opspec_model.sources.yaml_reader import Node

_SECTIONS = {"op": "ops", "dictionary": "dictionaries", "enum": "enums"}
_PARTS = {"argument": ("arguments",), "option": ("members",), "value": ()}


@dataclass(frozen=True)
class _Claim:
    overlay: Overlay
    path: tuple[Any, ...]
    says: Any
    at: Location


def conflict(one: Overlay, at: Location, other: Overlay, other_at: Location, cause: str) -> InputError:
    return InputError(
        f"the proposals {one.proposal} and {other.proposal} conflict: {cause}, here and at {other_at}",
        at,
        ("choose one with --proposal NAME, or let one build on the other with 'buildsOn'",),
    )


def check_conflicts(overlays: Sequence[Overlay]) -> None:
    made: dict[tuple[Any, ...], list[_Claim]] = {}
    claims = [claim for overlay in overlays for claim in _claims(overlay)]
    for claim in claims:
        made.setdefault(claim.path, []).append(claim)
    for claim in reversed(claims):
        for length in range(2, len(claim.path) + 1):
            for other in made.get(claim.path[:length], ()):
                agrees = (other.path, repr(other.says)) == (claim.path, repr(claim.says))
                if not (
                    agrees or are_related(claim.overlay, other.overlay) or _both_rename(claim, other, made)
                ):
                    subject = ".".join(part for part in other.path[1:] if isinstance(part, str))
                    raise conflict(claim.overlay, claim.at, other.overlay, other.at, f"both change {subject}")


def _both_rename(claim: _Claim, other: _Claim, made: dict[tuple[Any, ...], list[_Claim]]) -> bool:
    """Whether the first proposal says the same of the enclosing key."""
    return claim.path != other.path and any(
        earlier.overlay is claim.overlay and earlier.says == other.says for earlier in made[other.path]
    )


def are_related(one: Overlay, other: Overlay) -> bool:
    return one is other or one.proposal in other.builds_on or other.proposal in one.builds_on


def _claims(overlay: Overlay) -> Iterator[_Claim]:
    for rename in overlay.renames:
        owner: tuple[str, ...] = (_SECTIONS[OWNER_KINDS.get(rename.kind, rename.kind)],)
        owner += (rename.owner, *_PARTS[rename.kind]) if rename.owner else ()
        for name in (rename.old, rename.new):
            yield _Claim(overlay, (*owner, name), ("renames", rename.old, rename.new), rename.at)
    for section in overlay.node.value:
        for name, node in overlay.entries(section).items():
            yield from _claims_in(overlay, node, (section, name))


def _claims_in(overlay: Overlay, node: Node, path: tuple[str, ...]) -> Iterator[_Claim]:
    if not isinstance(node.value, dict):
        yield _Claim(overlay, path, node.value, node.at())
    elif not is_list(path):
        for key in node.value:
            yield from _claims_in(overlay, node.child(key), (*path, key))
    else:
        for verb in (verb for verb in EDITS if verb in node.value):
            edit = node.child(verb)
            for item in map(edit.child, range(len(edit.value))) if isinstance(edit.value, list) else [edit]:
                says = (verb, item.value if verb == "add" else None)
                yield _Claim(overlay, (*path, identity(path, item.value)), says, item.at())
                if isinstance(item.value, dict) and "replaces" in item.value:
                    yield _Claim(overlay, (*path, identity(path, item.value["replaces"])), says, item.at())
