"""Changes a method's arguments and result: in the IDL, in the list of arguments and in each link to it."""

import re
import textwrap

from opspec_gen.patch import parts, steps
from opspec_gen.patch.draft import Draft
from opspec_gen.render import idl
from opspec_model import Op
from opspec_model.changes.kinds import OF_OPS
from opspec_model.sources.bikeshed.spec import methods_of
from opspec_model.sources.bikeshed.text import Span

IDL_WIDTH = 88
"""The spec's lint refuses longer lines."""

_RETURNS = r"^[ \t]*\*\*Returns:\*\*[\s\S]*"


def split_argument_lists(draft: Draft) -> list[str]:
    """Ops share a list of arguments only while the proposal says the same of each. Return those that left."""
    parted: list[str] = []
    said: dict[str, list[tuple[object, ...]]] = {}
    for change in draft.changes.of(*OF_OPS):
        is_result = change.matches("prose") and change.name == "result"
        if is_result or change.matches("argument", "argument type", "argument description", "returns"):
            facts = (change.name, change.old, change.new)
            said.setdefault(draft.changes.old_op(change.owner).name, []).append((change.title, *facts))
    for op in (op for op in said if op in draft.spec.methods):
        with draft.attempt():
            spec, shared = draft.spec, draft.spec.arguments(op)
            leaving = [name for name in methods_of(shared) if said.get(name) == said[op]]
            if leaving != methods_of(shared):
                head = shared.attributes
                staying = [name for name in methods_of(shared) if name not in leaving]
                copies = [
                    _list_for(draft, head, spec.text[slice(*shared.content)], sharers)
                    for sharers in (staying, leaving)
                ]
                draft.replace(shared.span, "\n\n".join(copies))
                draft.advance()
                parted += leaving
    return parted


def _list_for(draft: Draft, head: str, content: str, ops: list[str]) -> str:
    signatures = ", ".join(parts.signature_in(draft.spec, op) for op in ops)
    names = {argument.name for op in ops for argument in draft.spec.method(op).arguments or ()}
    content = re.sub(
        r"(?m)^[ \t]*- <dfn>(\w+)</dfn>.*\n", lambda link: link[0] if link[1] in names else "", content
    )
    return re.sub(r'dfn-for="[^"]*"', f'dfn-for="{signatures}"', head) + content + "</div>"


def rewrite_method(draft: Draft, name: str, only_layout: bool = False) -> None:
    """With `only_layout`, a declaration stays as it is unless a new name has made it ragged or too long."""
    method, op = draft.spec.method(name), draft.model.op(name)
    lines = parts.lines_of(draft, method.span)
    if not only_layout:
        draft.replace(lines, idl.method(op).replace(op.options_dictionary, method.options or "") + "\n")
        return
    head, _, rest = draft.spec.text[slice(*lines)].partition("(")
    parameters = [" ".join(parameter.split()) for parameter in rest.split(",")]
    layouts = [("", ", "), ("", ",\n" + " " * (len(head) + 1)), ("\n    ", ",\n    ")]
    first = 2 if rest.startswith("\n") else int("\n" in rest.strip())
    texts = [f"{head}({start}{separator.join(parameters)}\n" for start, separator in layouts[first:]]
    fitting = (text for text in texts if max(map(len, text.split("\n"))) <= IDL_WIDTH)
    draft.replace(lines, next(fitting, texts[-1]))


def change_signature(draft: Draft, op: Op) -> None:
    """Rewrite a method whose arguments are added, removed, reordered or retyped, or whose result is."""
    spec, names = draft.spec, [*op.definition.arguments, "options"]
    found = [argument.name for argument in spec.method(op.name).arguments or ()]
    expected = [
        *(draft.new_name(op, argument) for argument in draft.changes.old_op(op.name).definition.arguments),
        "options",
    ]
    if found != expected:
        message = f"{op.name}() takes {', '.join(found)} here, which is not what its definition says"
        raise spec.mismatch(message, spec.method(op.name).span.start)
    rewrite_method(draft, op.name)
    for link in spec.search_all(rf"MLGraphBuilder/{op.name}\(([^)]+)\)", spec.whole):
        draft.replace(Span(*link.span(1)), ", ".join(names))
    title = spec.search(r"\(([^)]*)\)", spec.steps(op.name))
    assert title
    draft.replace(Span(*title.span(1)), ", ".join(f"|{name}|" for name in names))
    draft.advance()
    _list_arguments(draft, op, names)
    for name in (name for name in found if name not in names):
        draft.advance()
        steps.forget(draft, op.name, rf"\|{name}\|")
        draft.advance()
        parts.unlink(draft, rf"\{{\{{MLGraphBuilder/{op.name}\([^)]*\)/{name}\}}\}}", name)


def _list_arguments(draft: Draft, op: Op, names: list[str]) -> None:
    spec, within = draft.spec, draft.spec.arguments(op.name).content
    listed = re.findall(r"- <dfn>(\w+)</dfn>", spec.text[slice(*within)])
    bullets = {
        name: bullet for name in listed if (bullet := parts.bullet(spec, within, f"<dfn>{name}</dfn>"))
    }
    if not bullets:
        raise spec.mismatch(f"found no list of the arguments of {op.name}()", within.start)
    first, last = bullets[listed[0]], bullets[listed[-1]]
    lines = [bullets[name][0] if name in bullets else first[1] + _printed(draft, op, name) for name in names]
    draft.replace(Span(first.start(), last.end()), "".join(lines))


def _printed(draft: Draft, op: Op, name: str) -> str:
    found = re.search(rf"- <dfn>{name}</dfn>.*\n", draft.sections.arguments(op))
    assert found
    return found[0]


def describe_argument(draft: Draft, op: Op, name: str) -> None:
    within = draft.spec.arguments(op.name).content
    found = parts.bullet(draft.spec, within, f"<dfn>{name}</dfn>")
    if found is None:
        raise draft.spec.mismatch(f"this list does not define {name}", within.start)
    old, new = draft.changes.renamed.op(op.name).definition.arguments.get(name), op.definition.arguments[name]
    own = re.fullmatch(r"([\s\S]*?: an )(?:optional )?(\{\{MLOperand\}\}[\s\S]*?)\s*", found[0])
    if not (old and own and old.prose == new.description and old.type == new.type and new.optional):
        draft.replace(Span(*found.span()), found[1] + _printed(draft, op, name))
    elif not own[2].endswith(absence := new.prose.removeprefix(new.description.rstrip())) or not absence:
        # Only its absence is new, so upstream's words stay.
        draft.replace(Span(*found.span()), f"{own[1]}optional {own[2]}{absence.rstrip()}\n")


def describe_result(draft: Draft, op: Op) -> None:
    within = draft.spec.arguments(op.name).content
    ours = re.search(_RETURNS + r"(?=</div>)", draft.sections.arguments(op), re.M)
    found = draft.spec.search(_RETURNS, within)
    if not (found and ours):
        raise draft.spec.mismatch(f"this does not say what {op.name}() returns", within.start)
    draft.replace(Span(*found.span()), textwrap.indent(textwrap.dedent(ours[0]), "    "))
