"""Decides which helper functions a patch prints, reuses, renames or removes.

The spec's snippets share one scope: a function in one block may call a helper in another. So each helper is
printed once, and if upstream has a different function of that name, ours gets a number.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from opspec_model import Model, Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.functions import Declaration
from opspec_steps.read.placing import digest_of


class Helpers:
    def __init__(
        self,
        model: Model,
        ops: list[Op],
        upstream: Mapping[str, Declaration],
        roots: set[str],
        kept: set[str],
    ) -> None:
        """`ops` get our decompositions. `roots` are those of upstream's functions that are never removed.

        Upstream's functions for the ops in `kept` stay beside ours, and go on needing their helpers.
        """
        self._upstream, self._roots = upstream, roots
        self._snippets = {op.name: snippet_of(model, op) for op in ops}
        self._ours = {
            name: source.text
            for snippet in self._snippets.values()
            for name, source in snippet.helpers.items()
        }
        replaced = (self._snippets.keys() & upstream.keys()) - kept
        served = self._reached(replaced) - roots
        unneeded = served - self._reached(upstream.keys() - served - replaced)
        self._names = {name: name for name in self._ours}
        taken = (upstream.keys() - unneeded) | self._snippets.keys()
        spare = {name: self._spare_names(name) for name in self._ours}
        # A renamed helper changes the text of those that call it, which may then clash in turn.
        while clashing := [n for n in self._ours if self._names[n] in taken and not self._is_upstream(n)]:
            for name in clashing:
                self._names[name] = next(spare[name])
        self.reused = {self._names[name] for name in self._ours if self._is_upstream(name)}
        self.removed = [upstream[name] for name in upstream if name in unneeded - self.reused]
        self.renamed = {old: new for old, new in self._names.items() if old != new}

    def function(self, op: Op) -> str:
        return self._with_names(self._snippets[op.name].function.text)

    def needed_by(self, op: Op) -> dict[str, str]:
        """Return the text of each helper, by the name that it has in the patch."""
        return {
            self._names[name]: self._with_names(self._ours[name]) for name in self._snippets[op.name].helpers
        }

    def digest(self, name: str) -> str:
        """Return the digest of upstream's function and its own helpers. Comments and layout do not count."""
        names = sorted(self._reached([name], self._roots))
        trees = (javascript.parse(self._upstream[each].code) for each in names)
        code = "".join(javascript.text_of(token) for tree in trees for token in javascript.tokens(tree))
        return digest_of(code)

    def _spare_names(self, name: str) -> Iterator[str]:
        return (f"{name}{number}" for number in count(2) if f"{name}{number}" not in self._ours)

    def _is_upstream(self, name: str) -> bool:
        found = self._upstream.get(self._names[name])
        return found is not None and javascript.same_code(found.code, self._with_names(self._ours[name]))

    def _with_names(self, code: str) -> str:
        return javascript.renamed(code, self._names)

    def _reached(self, names: Iterable[str], avoiding: Iterable[str] = ()) -> set[str]:
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._upstream[name].mentions.difference(avoiding) & self._upstream.keys()
        return reached
