"""Puts our decompositions in the spec, each under its plain formula, and every helper once."""

import re
import textwrap
from collections.abc import Mapping

from opspec_gen.patch import parts
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.helpers import Helpers
from opspec_gen.patch.reach import changes_of
from opspec_gen.render.engine import render
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import heading
from opspec_model import Op
from opspec_model.changes.kinds import Added, Removed, Selector
from opspec_model.errors import Diagnostic, Location
from opspec_model.project.proposal import Proposal, plain_name
from opspec_model.sources.bikeshed.blocks import Block
from opspec_model.sources.bikeshed.functions import Declaration
from opspec_model.sources.bikeshed.markup import Markup, code_block, listed
from opspec_model.sources.bikeshed.text import Span
from opspec_model.sources.javascript import outer_names, same_code

_APPENDIX, _HELPERS = "emulation", "emulation-helpers"
_COMMENT_WIDTH = 77
# What a summary says about upstream's function alone: its helpers, and the calls that it is limited to.
_SUMMARY = r"(?:Using [^\n]*? helpers?, t|T)he behavior of ([^\n]*? operations?)(?: when [^\n]*)? can be \["
_OUTDATING: dict[Selector, str] = {
    (Added, "option"): "gains an option",
    (Removed, "option"): "loses an option",
    "default": "has a new default",
    (Added, "enum value"): "takes a new value",
}

type Home = Block | str
"""Where a function is printed: a block of upstream's, or a new note, by the name of its op."""


class Decompositions:
    def __init__(self, draft: Draft, beside_plain: Mapping[str, str]) -> None:
        self.draft, self.spec, changes = draft, draft.spec, draft.changes
        self._beside_plain = beside_plain
        added = [changes.after.op(change.owner) for change in changes.of((Added, "op"))]
        self.ops = [op for op in dict.fromkeys([*changes.replaced, *added]) if op.definition.decomposition]
        self._added = added
        found = [entry for entry in draft.spec.declarations if not entry.block.is_example]
        self.upstream = {entry.name: entry for entry in reversed(found)}
        self._roots = {*self.spec.methods, *draft.model.emulations} & self.upstream.keys()
        # A helper with a block to itself is there for its own sake, and stays even if nothing calls it.
        shared = {self.upstream[name].block for name in self._roots}
        alone = {name for name, entry in self.upstream.items() if entry.block not in shared}
        self.helpers = Helpers(draft.model, self.ops, self.upstream, self._roots | alone, set(beside_plain))
        self._texts = {name: text for op in self.ops for name, text in self.helpers.needed_by(op).items()}
        self._homes = {name: self._home_of_helper(name) for name in self._texts}

    def patch(self) -> None:
        """Patch everything but the notes of new ops, which are part of their sections."""
        draft = self.draft
        for op in self.ops:
            with draft.attempt(draft.change_of(op.name)):
                self._place(op)
        for helper in self.helpers.removed:
            self._remove(helper)
        if shared := self._printed_in(_HELPERS):
            self._add_to_appendix("\n\n".join(shared))
        for op in (op for op in draft.model.ops.values() if op.name in self.upstream and op not in self.ops):
            own = [change for change in changes_of(draft.changes, op) if not change.shared]
            for kind, what in _OUTDATING.items():
                if any(change.matches(kind) and not change.is_of_data_type for change in own):
                    message = f"{op.name}() {what}, but keeps this decomposition; see 'replaces'"
                    draft.note(message, draft.file.at(self.upstream[op.name].span[0]))
        for old, new in self.helpers.renamed.items():
            place = draft.file.at(self.upstream[old].span[0]) if old in self.upstream else None
            draft.note(f"upstream has another {old}(), so the patch calls our helper {new}()", place)

    def check_digests(self, proposal: Proposal, overwrite: bool) -> None:
        """Upstream may have mended a function since the proposal was written."""
        draft, recorded, unrecorded = self.draft, proposal.manifest.digests, []
        for op in (op for op in draft.changes.replaced if op in self.ops):
            old = self.upstream.get(op.name)
            digest = old and self.helpers.digest(op.name)
            if op.name not in recorded:
                unrecorded += [f"{op.name}: {digest}"] if old else []
            elif digest != recorded[op.name] and not (old and self._is_ours(op, old)):
                place = draft.file.at(old.span[0]) if old else Location(draft.file.path)
                change = f"has changed (it is now {digest})" if old else "has been removed"
                message = f"the function {op.name}() {change} since the proposal was written"
                if overwrite:
                    draft.note(message, place)
                else:
                    advice = "audit upstream again, then update 'replaces' and 'digests', or give --overwrite"
                    draft.mismatches.append(Diagnostic(message, draft.in_upstream(place), (advice,)))
        if unrecorded:
            line = "digests: {" + ", ".join(unrecorded) + "}"
            advice = f"to learn when upstream changes what this replaces, add '{line}'"
            draft.note(advice, proposal.node.at("replaces"))

    def note(self, op: Op, names_op: bool = False) -> str:
        code = code_block("\n\n".join([self._function(op), *self._printed_in(op.name)]))
        remarks = [Markup(remark) for remark in self._remarks([op], op.name)]
        introduction = self._beside_plain.get(op.name)
        text = render(
            "snippet.bs",
            upstream=True,
            op=op_link(op),
            name=op.name,
            formula=None,
            introduction=introduction and self.draft.sections.prose.linked(introduction, {}, None),
            code=code,
            caveats=remarks,
        )
        return text.replace("this operation", f"the {op_link(op)} operation", int(names_op))

    def _home(self, op: Op) -> Home:
        takes_its_place = op.name in self.upstream and op.name not in self._beside_plain
        return self.upstream[op.name].block if takes_its_place else op.name

    def _home_of_helper(self, name: str) -> Home:
        if name in self.helpers.reused:
            return self.upstream[name].block
        homes = [self._home(op) for op in self.ops if name in self.helpers.needed_by(op)]
        has_appendix = any(section.id == _APPENDIX for section in self.spec.sections)
        return _HELPERS if len(set(homes)) > 1 and has_appendix else homes[0]

    def _printed_in(self, home: Home) -> list[str]:
        new = [name for name in self._texts if name not in self.helpers.reused]
        return [self._texts[name] for name in new if self._homes[name] == home]

    def _function(self, op: Op) -> str:
        if op.name in self._beside_plain:
            return self.helpers.function(op)
        formula = self.draft.sections.prose.linked(op.definition.formula, {}, None)
        lines = textwrap.wrap(f"Plain formula: {formula}", _COMMENT_WIDTH, break_on_hyphens=False)
        return "".join(f"// {line}\n" for line in lines) + self.helpers.function(op)

    def _place(self, op: Op) -> None:
        spec, old = self.spec, self.upstream.get(op.name)
        if op in self._added and old:
            if op.name not in self.draft.upstream.methods:
                raise spec.mismatch(f"a function here is called {op.name}() already", old.span[0])
        elif old and self._is_ours(op, old):
            raise spec.mismatch(f"{op.name}() is already the proposal's decomposition", old.span[0])
        elif old and op.name in self._beside_plain:
            self._add_beside(op, old)
        elif old:
            self._replace(op, old)
        elif op in self._added and not op.definition.method:
            appendix = spec.section(_APPENDIX)
            title = heading(op.name, f"{_APPENDIX}-{op.name.lower()}", appendix.level + 1)
            text = f"{title}\n{self.draft.sections.description(op)}\n\n{self.note(op)}"
            self.draft.add_section(appendix.span.end, appendix.level + 1, text)
        elif op in self._added and op.name not in spec.methods:
            return  # Its note is part of its new section.
        elif op.definition.method:
            end = parts.own_end(spec, parts.section_of(spec, op.name))
            self.draft.insert_block(end, self.note(op, names_op=True))
        else:
            raise spec.mismatch(f"found no function {op.name}() to replace")

    def _is_ours(self, op: Op, old: Declaration) -> bool:
        has_helpers = self.helpers.reused >= self.helpers.needed_by(op).keys()
        return has_helpers and same_code(old.code, self.helpers.function(op))

    def _add_beside(self, op: Op, old: Declaration) -> None:
        """Upstream's function only gets another name, so that its text is neither copied nor disturbed."""
        spec, plain = self.spec, plain_name(op.name)
        if plain in self.upstream:
            raise spec.mismatch(f"a function here is called {plain}() already", self.upstream[plain].span[0])
        name = spec.search(rf"\b{re.escape(op.name)}\b", old.span)
        closing = spec.search(r"</div>.*\n", Span(old.block.span[1], spec.section_at(old.span[0]).span.end))
        if not (name and closing):
            raise spec.mismatch(f"{op.name}() is not in a <div> that a second note can follow", old.span[0])
        self.draft.replace(Span(*name.span()), plain)
        self.draft.insert_lines(closing.end(), "\n" + self.note(op))

    def _replace(self, op: Op, old: Declaration) -> None:
        siblings = [other for other in self.ops if self._home(other) == old.block]
        siblings.sort(key=lambda other: self.upstream[other.name].span)
        is_last = op is siblings[-1]
        code = "\n\n".join([self._function(op), *(self._printed_in(old.block) if is_last else [])])
        indent = self.draft.file.indent_at(old.span[0])
        self.draft.replace(self._with_comments(old), _as_content(code, indent, old.block.is_escaped))
        if is_last:
            self._update_prose(old.block, siblings)

    def _update_prose(self, block: Block, replaced: list[Op]) -> None:
        draft, spec = self.draft, self.spec
        section = spec.section_at(block.span[0]).span
        closing = spec.search(r".*\n", Span(block.span[1], section.end))
        if closing is None:
            raise spec.mismatch("this block of code is never closed", block.span[0])
        for remark in self._remarks(replaced, block):
            if remark not in spec.text[slice(*section)]:
                draft.insert_lines(closing.end(), f"<p>{remark}</p>", draft.file.indent_at(closing.start()))
        summaries = spec.search_all(r"<summary>", Span(section.start, block.span[0]))
        summary = summaries and spec.search(_SUMMARY, Span(summaries[-1].end(), block.span[0]))
        if summary and len(replaced) == self._decompositions_in(block):
            draft.replace(Span(*summary.span()), f"The behavior of {summary[1]} can be [")

    def _remove(self, helper: Declaration) -> None:
        lines = self._with_comments(helper)
        previous = len(self.draft.file.text[: lines.start].rstrip())
        self.draft.replace(Span(min(self.draft.file.line_end(previous), lines.start), lines.end), "")

    def _decompositions_in(self, home: Home) -> int:
        return sum(self.upstream[name].block == home for name in self._roots)

    def _remarks(self, ops: list[Op], home: Home) -> list[str]:
        """Return where to find the helpers that are not in the block, and each function's caveats."""
        used = outer_names("\n".join([*(self.helpers.function(op) for op in ops), *self._printed_in(home)]))
        called = (name for name, at in self._homes.items() if at != home and name in used)
        links = [f"[[#{self._section_id(self._homes[name])}|{name}()]]" for name in called]
        remarks = [f"This uses the {listed(links)} helper{'s' if len(links) > 1 else ''}."] if links else []
        shares_block = self._decompositions_in(home) > 1
        for op in ops:
            remarks += [
                (f"{op_link(op)}: " if shares_block else "") + text
                for text in self.draft.sections.caveats(op)
            ]
        # A note is not normative, so Bikeshed objects to RFC 2119's words in it.
        return [re.sub(r"\bmay\b", "might", remark) for remark in remarks]

    def _section_id(self, home: Home) -> str:
        if isinstance(home, Block):
            return self.spec.section_at(home.span[0]).id
        if home in self.spec.methods:
            return self.spec.section_at(self.spec.methods[home].span.start).id
        return home if home == _HELPERS else f"api-mlgraphbuilder-{home.lower()}"

    def _add_to_appendix(self, code: str) -> None:
        draft, present = self.draft, self._in_section(_HELPERS)
        if present:
            last = max(present, key=lambda entry: entry.span)
            text = _as_content(code, draft.file.indent_at(last.span[0]), last.block.is_escaped)
            draft.replace(Span(self._end(last), self._end(last)), "\n" + text)
            return
        appendix = self.spec.section(_APPENDIX)
        hashes, block = "#" * (appendix.level + 1), textwrap.indent(code_block(code), "  ")
        draft.add_section(
            appendix.span.end,
            appendix.level + 1,
            f"{hashes} Helper functions {hashes} {{#{_HELPERS}}}\n\n"
            '<div class="note">\n<details open>\n  <summary>\n'
            "    The decompositions of several operations call these functions:\n"
            f"  </summary>\n{block}\n</details>\n</div>",
        )

    def _in_section(self, identifier: str) -> list[Declaration]:
        spans = [section.span for section in self.spec.sections if section.id == identifier]
        return [entry for entry in self.upstream.values() if any(span.holds(entry.span[0]) for span in spans)]

    def _end(self, function: Declaration) -> int:
        end = self.draft.file.line_end(function.span[1] - 1)
        return function.span[1] if self.spec.text[function.span[1] : end].strip() else end

    def _with_comments(self, function: Declaration) -> Span:
        file = self.draft.file
        start = file.line_start(function.span[0])
        if file.text[start : function.span[0]].strip():
            return Span(function.span[0], self._end(function))
        while file.text[(above := file.line_start(start - 1)) : start].lstrip(" \t").startswith("//"):
            start = above
        return Span(start, self._end(function))


def _as_content(code: str, indent: str, is_escaped: bool) -> str:
    if is_escaped:
        code = textwrap.dedent("\n".join(code_block(code).split("\n")[1:-1]))
    return textwrap.indent(code, indent) + "\n"
