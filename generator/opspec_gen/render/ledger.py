"""Which parts of a proposal its prose has spliced, to warn of one that stands never or twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from opspec_gen.render import amendments, idl
from opspec_gen.render.differences import amending
from opspec_model.changes.difference import Changes
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.wording import first_few

IDL, MEMBERS, ARGUMENTS, LIMITS = "IDL", "member list", "argument list", "limits table"
STEPS, SNIPPET = "steps", "decomposition"
ALGORITHM, CHANGES = "algorithm", "changes"


class Ledger:
    def __init__(self, here: Callable[[], Location]) -> None:
        self._here = here
        self._uses: dict[tuple[str, str], list[Location]] = defaultdict(list)

    def record(self, part: str, names: Iterable[str]) -> None:
        for name in names:
            self._uses[part, name].append(self._here())

    def has(self, part: str, name: str) -> bool:
        return (part, name) in self._uses

    def warnings(self, changes: Changes, page: Location) -> list[Diagnostic]:
        never: dict[tuple[str, str], list[str]] = defaultdict(list)
        twice: dict[tuple[str, Location, Location], list[str]] = defaultdict(list)
        for part, name, splice in _expected(changes):
            uses = self._uses.get((part, name), [])
            if not uses:
                never[part, splice].append(name)
            elif len(uses) > 1:
                twice[part, uses[0], uses[1]].append(name)
        return [
            *(
                Diagnostic(
                    f"never spliced: the {part} of {first_few(names, 3)}",
                    page,
                    (f"add <<< {splice} >>>",),
                    "warning",
                )
                for (part, splice), names in never.items()
            ),
            *(
                Diagnostic(
                    f"spliced twice: the {part} of {first_few(names, 3)}",
                    again,
                    (f"first at {first}",),
                    "warning",
                )
                for (part, first, again), names in twice.items()
            ),
        ]


def _expected(changes: Changes) -> list[tuple[str, str, str]]:
    """Return each part, what it belongs to, and a splice that gives it."""
    expected = [(STEPS, amendment.op.name, "steps()") for amendment in amendments.step_changes(changes)]
    expected += [(LIMITS, op.name, f'limits_table("{op.name}")') for op in amendments.with_new_table(changes)]
    expected += [
        (CHANGES, name, "change_table()")
        for name in dict.fromkeys(change.owner for change in amending(changes))
    ]
    for option in amendments.new_algorithms(changes):
        expected.append((ALGORITHM, option, f'shared_algorithm("{option}")'))
    splices = dict.fromkeys(idl.shared_dictionaries(changes.after), "shared_limits()")
    for op in changes.new_ops:
        whole = f'section("{op.name}")'
        expected += [(part, op.name, whole) for part in (IDL, ARGUMENTS, LIMITS, STEPS)]
        splices |= dict.fromkeys(changes.introduced_by(op), whole)
    for op in dict.fromkeys([*changes.new_ops, *changes.replaced]):
        if op.definition.decomposition:
            expected.append((SNIPPET, op.name, f'snippet("{op.name}")'))
    for name in (*changes.new_names, *changes.added_members):
        is_limits = name not in changes.after.dictionaries and name not in changes.after.enums
        splice = splices.get(name) or ("support_limits_idl()" if is_limits else None)
        expected.append((IDL, name, splice or "idl()"))
        if name not in changes.after.enums:
            expected.append((MEMBERS, name, splice or "members()"))
    return expected
