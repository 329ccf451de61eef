"""Carries a rename through everything in the definitions that uses the old name."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from opspec_model.changes.overlay import code
from opspec_model.changes.overlay.paths import CALLS, CODE, PROSE, rewritten, with_key_renamed
from opspec_model.definitions.written import SECTIONS, Definitions, Rename
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import YamlMapping, YamlSequence

_TYPES = (
    "type",
    "arguments.*.type",
    "members.*.type",
    "limitsMembers.*.type",
    "limitsMembers.*.members.*.type",
)


def with_renames(definitions: Definitions, renames: Iterable[Rename]) -> Definitions:
    definitions = definitions.copy()
    for rename in renames:
        carry(definitions, rename)
    return definitions


def carry(definitions: Definitions, rename: Rename) -> None:
    """Edits `definitions`. The old name must exist, and the new one must not."""
    getattr(_Carrier(definitions, rename), rename.kind)()
    definitions.renames += (rename,)


def helpers_used(definitions: Definitions, op: str) -> set[str]:
    found, pending = set[str](), [definitions.ops[op].value.decomposition or ""]
    while pending:
        names = (code.free_names(pending.pop()) & definitions.helpers.keys()) - found
        pending += [definitions.helpers[name].value for name in names]
        found |= names
    return found


class _Carrier:
    def __init__(self, definitions: Definitions, rename: Rename) -> None:
        self.definitions = definitions
        self.owner, self.old, self.new = rename.owner, rename.old, rename.new

    def op(self) -> None:
        definitions, old, new = self.definitions, self.old, self.new
        self._move("ops")
        is_value = any(old in entry.value for entry in definitions.enums.values())
        self._each_code(lambda text: code.with_method_renamed(text, old, new, is_value))
        self._everywhere(
            PROSE, self._words(r"(?:(?<=MLGraphBuilder/)|(?<![\w/.])){}(?=\(\)|\([\w, ]*\)[/}}])")
        )
        self._edit("ops", [new], ["formula"], self._words(r"\b{}(?=\()"))
        self._edit("sharedOptions", None, ["ops"], self._key, YamlMapping)
        self._edit("sharedOptions", None, ["ops.*"], self._exact)
        self._edit("dataTypes", None, ["ops.*"], self._exact)

    def dictionary(self) -> None:
        self._move("dictionaries")
        self._edit("ops", None, ["options"], self._exact)
        self._edit("dictionaries", None, ["inherits"], self._exact)
        self._everywhere(PROSE, self._words(r"\b{}\b"))

    def enum(self) -> None:
        self._move("enums")
        self._everywhere((*_TYPES, *PROSE), self._words(r"\b{}\b"))

    def argument(self) -> None:
        op = [self.owner]
        self._edit("ops", op, ["arguments", *(f"{call}.arguments" for call in CALLS)], self._key, YamlMapping)
        self._edit("ops", op, CODE, lambda text: code.with_variable_renamed(text, self.old, self.new))
        self._parameter(op, self.definitions.lineage(self.definitions.ops[self.owner].value.options)[:1])

    def option(self) -> None:
        definitions = self.definitions
        ops = {
            name
            for name, op in definitions.ops.items()
            if self.owner in definitions.lineage(op.value.options)
        }
        takers, own = self._helpers_with_options(ops)

        readers = {
            name for name, helper in definitions.helpers.items() if self.old in helper.value or name in takers
        }

        def takes_new(callee: str, position: int) -> bool | None:
            if callee in definitions.helpers:
                if callee in own and position == takers[callee]:
                    return True
                return False if callee in readers else None
            name = self._method(callee)
            if name and position == len(definitions.ops[name].value.arguments):
                return name in ops if self.old in definitions.parameters(name) else None
            return None

        rename = partial(code.with_option_renamed, old=self.old, new=self.new, takes_new=takes_new)
        self._edit("ops", ops, CODE, partial(rename, has_new=True))
        self._edit(
            "ops",
            definitions.ops.keys() - ops,
            ["decomposition", "withFloats.decomposition"],
            partial(rename, has_new=False),
        )
        for name, helper in list(definitions.helpers.items()):
            definitions.rewrite("helpers", name, rename(helper.value, has_new=name in own))
        self._edit("ops", ops, [f"{call}.options" for call in CALLS], self._key, YamlMapping)
        self._edit("dictionaries", [self.owner], ["members"], self._key, YamlMapping)
        self._everywhere(PROSE, self._words(rf"(?<={self.owner}/){{}}\b"))
        self._parameter(
            ops, [name for name in definitions.dictionaries if self.owner in definitions.lineage(name)]
        )

    def value(self) -> None:
        definitions = self.definitions
        holding = {name: self._holders(definitions.parameters(name)) for name in definitions.ops}

        def holders(callee: str, position: int) -> Collection[str] | None:
            if not (name := self._method(callee)):
                return None
            argument = list(definitions.ops[name].value.arguments)[position : position + 1]
            return holding[name] if not argument else [""] if argument[0] in holding[name] else []

        is_method = self.old in definitions.ops
        every = (entry for name in definitions.ops for entry in definitions.parameters(name).items())
        lists = {
            name
            for name, parameter in every
            if self.owner in parameter.idl_type.leaves() and parameter.idl_type.parts
        }
        rename = partial(
            code.with_value_renamed,
            old=self.old,
            new=self.new,
            lists=lists,
            is_method=is_method,
            holders=holders,
        )
        ops = {name for name in holding if holding[name]}
        _, own = self._helpers_with_options(ops)
        everyones = {parameter for name in ops for parameter in holding[name]}
        for name, helper in list(definitions.helpers.items()):
            definitions.rewrite(
                "helpers", name, rename(helper.value, parameters=everyones if name in own else ())
            )
        prose = self._words(r"""(?<=["'`]){}(?=["'`])""")
        for name, parameters in holding.items():
            self._edit("ops", [name], CODE, partial(rename, parameters=parameters))
            given = [
                f"{call}.*.{parameter}{item}"
                for call in CALLS
                for parameter in parameters
                for item in ("", ".*")
            ]
            self._edit("ops", [name], given, self._exact)
        self._edit("ops", ops, PROSE, prose)
        for name, dictionary in list(definitions.dictionaries.items()):
            if members := self._holders(dictionary.value.members):
                self._edit(
                    "dictionaries", [name], [f"members.{member}.default" for member in members], self._exact
                )
                self._edit("dictionaries", [name], PROSE, prose)
        shared = self._holders({name: entry.value for name, entry in definitions.shared_options.items()})
        self._edit("sharedOptions", shared, ["default"], self._exact)
        self._edit("sharedOptions", shared, CODE, partial(rename, parameters=["value"]))
        values = definitions.enums[self.owner].node.value.entries()
        definitions.rewrite(
            "enums", self.owner, YamlSequence.of((self._exact(value), at) for value, at in values)
        )

    def _holders(self, parameters: dict[str, Any]) -> list[str]:
        return [name for name, parameter in parameters.items() if self.owner in parameter.idl_type.leaves()]

    def _method(self, callee: str) -> str | None:
        name = callee.removeprefix("builder.")
        return name if name != callee and name in self.definitions.ops else None

    def _helpers_with_options(self, ops: set[str]) -> tuple[dict[str, int], set[str]]:
        """The position of `options` in each helper that takes it, and those of them that only `ops` use."""
        positions = {}
        for name, helper in self.definitions.helpers.items():
            functions = (
                inner
                for inner in javascript.walk(javascript.parse(helper.value))
                if inner.type in javascript.FUNCTIONS
            )
            parameters = javascript.parameters_of(first) if (first := next(functions, None)) else []
            for position, parameter in enumerate(parameters):
                if javascript.bound_names(parameter) == ["options"]:
                    positions[name] = position
        others = {
            helper
            for op in self.definitions.ops.keys() - ops
            for helper in helpers_used(self.definitions, op)
        }
        return positions, positions.keys() - others

    def _parameter(self, ops: Collection[str], dictionaries: Collection[str]) -> None:
        same_as = self._words(r"(?<=^same as ){}$")
        self._edit("ops", ops, ["operands.*.types", "operands.*.ranks"], same_as)
        self._edit(
            "ops", ops, ["operands.*.typeFrom", "caveats.*.maxError.times", "withFloats.operand"], self._exact
        )
        self._edit("ops", ops, ["operands", "caveats.*.where"], self._key, YamlMapping)
        self._edit("ops", ops, ["formula", "withFloats.formula"], self._words(r"\b{}\b"))
        word = self._words(r"\b{}\b")

        def in_backticks(text: str) -> str:
            return re.sub(r"`[^`]*`", lambda match: word(match[0]), text)

        self._edit("ops", ops, PROSE, in_backticks)
        users = {
            name: self.definitions.lineage(op.value.options) for name, op in self.definitions.ops.items()
        }
        foreign = {dictionary for name in users.keys() - set(ops) for dictionary in users[name]}
        self._edit(
            "dictionaries", [name for name in dictionaries if name not in foreign], PROSE, in_backticks
        )

    def _move(self, section: str) -> None:
        entries = self.definitions.section(section)
        moved = {self._exact(name): entry for name, entry in entries.items()}
        setattr(self.definitions, SECTIONS[section], moved)

    def _edit(
        self,
        section: str,
        names: Collection[str] | None,
        patterns: Iterable[str],
        change: Callable[[Any], Any],
        kind: type = str,
    ) -> None:
        """None stands for every name."""
        entries = self.definitions.section(section)
        for name in list(entries if names is None else names):
            self.definitions.rewrite(
                section, name, rewritten(entries[name].node.value, patterns, change, kind)
            )

    def _everywhere(self, patterns: Iterable[str], change: Callable[[str], str]) -> None:
        for section in ("ops", "dictionaries", "sections", "sharedOptions"):
            self._edit(section, None, patterns, change)

    def _each_code(self, change: Callable[[str], str]) -> None:
        self._edit("ops", None, ["decomposition"], change)
        for name, helper in list(self.definitions.helpers.items()):
            self.definitions.rewrite("helpers", name, change(helper.value))

    def _exact(self, text: str) -> str:
        return self.new if text == self.old else text

    def _key(self, mapping: YamlMapping) -> YamlMapping:
        return with_key_renamed(mapping, self.old, self.new)

    def _words(self, pattern: str) -> Callable[[str], str]:
        """Replaces the old name where it stands as `{}` does in the pattern."""
        return partial(re.compile(pattern.format(re.escape(self.old))).sub, self.new)
