"""The names of an algorithm's variables."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.terms import JsTerm, LoopNames
from opspec_steps.tree import VariableTerm

_PARAMETERS = ("argument", "option", "optional")
_LETTERS = {"n": "Batches", "c": "Channels", "d": "Depth", "h": "Height", "w": "Width"}
_LETTERS |= {"i": "InputChannels", "o": "OutputChannels"}


class Variables:
    def __init__(self, taken: Iterable[str], sizes: Iterable[str]) -> None:
        self._taken = set(taken)
        self._sizes = dict.fromkeys(sizes, "")
        self._of_loops: set[str] = set()

    def new(self, wanted: str) -> VariableTerm:
        name = self._free(wanted, self._of_loops | self._sizes.keys())
        self._taken.add(name)
        return VariableTerm(name)

    def of_size(self, size: str) -> VariableTerm:
        """Return the same variable each time, since a size is stated again in each branch that needs it."""
        if not self._sizes[size]:
            self._sizes[size] = self._free(size, self._of_loops | self._sizes.keys() - {size})
            self._taken.add(self._sizes[size])
        return VariableTerm(self._sizes[size])

    @contextmanager
    def of_loop(self, *names: str) -> Iterator[VariableTerm]:
        """Give a loop the first of the names that is free. A later loop may have it again."""
        name = next((name for name in names if self._free(name, set(self._sizes)) == name), None)
        name = name or self._free(names[0], set(self._sizes))
        self._taken.add(name)
        self._of_loops.add(name)
        yield VariableTerm(name)
        self._taken.remove(name)

    def _free(self, wanted: str, reserved: set[str]) -> str:
        names = (f"{wanted}{number if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name not in self._taken and name not in reserved)


def capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


def _of(owner: str, noun: str) -> str:
    return f"{noun[0].lower()}{noun[1:]}{owner.upper()}" if len(owner) <= 1 else owner + noun


def names_for_loop(over: JsTerm, written: LoopNames) -> tuple[list[str], list[str]]:
    """Name a loop's index and its item, best first. The spec keeps single letters for tensors."""
    kind = "operand" if over.type.holds_operands else "size" if over.kind == "shape" else "item"
    for_index, for_item = [written.index, "index", "innerIndex"], [written.item, kind, "item", "element"]
    return [name for name in for_index if len(name) > 1], [name for name in for_item if len(name) > 1]


def name_for(term: JsTerm) -> str:
    """Make up a name for a value that the definition gives none."""
    sources = (inner for inner in terms.subterms(term, ("size",)) if inner.kind in (*_PARAMETERS, "size"))
    source = next((str(source.value) for source in sources), "")
    match term:
        case JsTerm("layout", _, letter):
            return _of(source, _LETTERS.get(letter, f"Size{capitalized(letter)}"))
        case JsTerm("if", (JsTerm("exists", (option,)), then, _)) if then == option:
            return source
        case JsTerm("if", (JsTerm("<", (index, _), terms.IMPLIED), _, otherwise)) if index == otherwise:
            return "position"
        case JsTerm("if", (_, JsTerm("item", (JsTerm("shape"), _)), _)):
            return "size"
        case JsTerm("some"):
            return "found"
        case JsTerm("fold", (_, _, JsTerm("math", _, "min" | "max" as function), *_)):
            return f"{function}imum"
        case JsTerm("fold", (_, _, JsTerm("if"), _, start)) if start == terms.literal(-1):
            return "position"
        case JsTerm("cast"):
            return f"cast{capitalized(source)}"
        case JsTerm("broadcast"):
            return "broadcastShape"
        case JsTerm("slice", (_, start, _)):
            return _of(source, "LeadingSizes" if start == terms.ZERO else "TrailingSizes")
        case JsTerm("product", (JsTerm("shape"),)):
            return _of(source, "ElementCount")
        case JsTerm("sum" | "product" as kind):
            return _of(source, capitalized(kind))
        case JsTerm("fold", (_, _, _, total, _)):
            return str(total.value.index)
        case JsTerm("range"):
            return "indices"
    return {"boolean": "condition", "sequence": "values"}.get(term.type.name, "value")
