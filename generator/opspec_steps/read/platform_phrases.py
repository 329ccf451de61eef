"""The grammar of what other standards define: promises, tasks, maps, sets, queues and buffers.

It also has the sentences that leave something to the implementation. These patterns are tried before those
of the same rule in the other tables, where a link would be taken for one to an algorithm of the text.
"""

from collections.abc import Callable

from opspec_steps.read.condition_phrases import Predicate, negation
from opspec_steps.read.patterns import Rules
from opspec_steps.read.step_phrases import effect
from opspec_steps.read.value_phrases import always, doing, same
from opspec_steps.read.words import Word
from opspec_steps.tree import (
    ABORTED,
    IT,
    THIS,
    AbortableStep,
    AssignStep,
    AutoLink,
    Body,
    DeferredStep,
    EvaluateStep,
    ForEachStep,
    InvocationTerm,
    LiteralTerm,
    MemberTerm,
    OperationTerm,
    OverItemsTerm,
    SwitchStep,
    Term,
    VariableTerm,
    is_operation,
    item_variable,
    operation,
)

_NEW = "a [new] [empty] [ordered]"
_THESE_STEPS = "(these|the following) steps"


def _of_sets(link: AutoLink, verb: str) -> bool | None:
    return (link.scope, link.target.lower()) == ("set", verb) or None


def _exception(name: Word) -> Term:
    return operation("exception", LiteralTerm(name.text))


def _in_state(link: AutoLink) -> Predicate | None:
    """Read a link such as "is lost" or "is not lost", to a sentence that defines a state of an object."""
    verb, *rest = link.target.split() or [""]
    if verb not in ("is", "can") or not link.scope[:1].isupper():
        return None
    holds = AutoLink(" ".join([verb, *(word for word in rest if word != "not")]), link.scope)
    if holds.target == "can build":
        return None  # Printed steps say this too, in texts that do not define it.
    wrap = negation if "not" in rest else same
    return lambda subject: wrap(InvocationTerm(holds, (subject,)))


def _is_unsupported(subject: Term) -> Term:
    if is_operation(subject, "size", "rank"):
        return negation(operation("supports rank", subject))
    if isinstance(subject, InvocationTerm) and subject.link.target == "byte length":
        return negation(operation("supports byte length", subject))
    return LiteralTerm(False)


def _lacks_support(context: Term, link: AutoLink, operators: Term) -> Term | None:
    """Read "|context| does not support the … of any of |operators|", which only its backend can know."""
    is_asked = link.scope == "MLContext" and link.target.startswith("support ")
    return negation(operation("supports operators", context, operators)) if is_asked else None


def _in_either(collection: Term, other: Callable[[Term], Term]) -> Predicate | None:
    """In "in |graph|'s inputs or constants", both are properties of one owner."""
    if not (isinstance(collection, OperationTerm) and collection.name == "connections"):
        return None
    both = collection, other(collection.operands[0])
    return lambda subject: OperationTerm("or", tuple(operation("contains", items, subject) for items in both))


def _any_with(source: Term, slot: Word, value: Term) -> Term:
    item = item_variable()
    return OverItemsTerm("any", item.name, source, operation("=", MemberTerm(item, slot.text), value))


def _each_instance(interface: Word, name: Word, condition: Term, body: Body) -> Body:
    instances = operation("instances", LiteralTerm(interface.text))
    return (ForEachStep(name.text, OverItemsTerm("where", name.text, instances, condition), body),)


def _method_steps(method: Word, *objects: Term) -> Body | None:
    call = InvocationTerm(AutoLink(method.text, method.scope), (), receiver=objects[-1])
    return (EvaluateStep(call),) if method.text.endswith("()") else None


def _compiled(graph: Term, operands: Term, operators: Term, inputs: Term, outputs: Term, *_: object) -> Term:
    """An implementation needs the outputs' names too, so it is given the map and not only its values."""
    named = outputs.operands[0] if isinstance(outputs, OperationTerm) and outputs.name == "items" else outputs
    return operation("compile", graph, operands, operators, inputs, named)


def _allocate(target: Term, descriptor: Term, is_zeroed: bool = False) -> Body:
    return (AssignStep(target, operation("allocate", descriptor, LiteralTerm(is_zeroed))),)


def _task(owner: Term, body: Body) -> Body:
    return (DeferredStep(owner, body, is_task=True),)


PLATFORM_RULES: Rules = {
    "primary": [
        ("its <idl>", lambda slot: MemberTerm(IT, slot.text, slot.scope)),
        ("<primary> {{Promise}}", same),
    ],
    "property": [
        ("relevant global object", always(doing("realm"))),
        ("keys", always(doing("keys"))),
    ],
    "value": [
        ("a new promise [in <_primary>]", doing("promise")),
        ("a [new] promise [in <_primary>] rejected with <exception>", doing("rejected promise")),
        ("a [new] promise [in <_primary>] resolved with <sum>", doing("resolved promise")),
        (f"{_NEW} (set|queue)", doing("list")),
        (f"{_NEW} map", doing("map")),
        (
            f"{_NEW} (queue|list) containing <factor>",
            lambda of: operation("clone", of) if is_operation(of, "items", "keys") else None,
        ),
        (
            "a [new] list [of <_idl_name> s] consisting of <factor> extended (by|with) <factor>",
            doing("joined"),
        ),
        (
            "[the result of getting] a copy of the bytes held by [the buffer source] [given] <primary>",
            doing("bytes of"),
        ),
        ("the result of creating a {{ArrayBuffer}} from <primary> [in <_primary>]", doing("new buffer")),
        ("a byte sequence containing a copy of <primary>", doing("read")),
        ("a implementation-defined message", doing("message")),
        (
            "the result of converting <primary> with <primary> , <primary> , <primary> [,] and <primary> "
            "[, as well as <arguments>] into a implementation-defined format "
            "[which can be interpreted by the underlying platform]",
            _compiled,
        ),
    ],
    "exception": [
        ("[a] [new] <idl> [exception]", _exception),
        ("[a] [new] <string> [{{DOMException}}]", _exception),
    ],
    "clause": [
        ("aborted", always(ABORTED)),
        (
            "the user agent (cannot|can not|does not) support <value>",
            lambda what: negation(operation("supports", what)),
        ),
        ("<_primary> 's associated document is allowed to use the <_word> feature", doing("may use")),
        (
            "<_primary> 's associated document is not allowed to use the <_word> feature",
            always(negation(operation("may use"))),
        ),
        ("<primary> does not <link> of (one or more|any) of <primary>", _lacks_support),
        ("any <_idl_name> [s] (in|of) <factor> (has|have) a <idl> equal to <sum>", _any_with),
    ],
    "one_verb": [
        ("<link>", _in_state),
        ("(is|are) (too large to be|not) supported by the implementation", always(_is_unsupported)),
    ],
    "action_verb": [
        (
            "(matches|match) <primary> according to <anchor>",
            lambda data_type, table: (
                lambda view: operation("views", view, data_type, LiteralTerm(table.text))
            ),
        ),
    ],
    "quality": [
        ("a <idl> object", lambda name: lambda subject: operation("is a", subject, LiteralTerm(name.text))),
        ("settled", always(doing("is settled"))),
        ("detached", always(doing("is detached"))),
        ("in <primary> or <property>", _in_either),
    ],
    "sentence": [
        ("switch on the type of <primary>", lambda subject: (SwitchStep(operation("type of", subject)),)),
        (f"run {_THESE_STEPS} in parallel", always((DeferredStep(operation("absent"), ()),))),
        (f"enqueue {_THESE_STEPS} (to|on) <primary>", lambda queue: (DeferredStep(queue, ()),)),
        (f"run {_THESE_STEPS} [,] but abort when <condition>", lambda when: (AbortableStep(when, ()),)),
    ],
    "actions": [
        (
            "for each <variable> → <variable> (of|in) <value> <consequence>",
            lambda key, name, source, body: (ForEachStep(name.text, source, body, key.text),),
        ),
        ("for each <idl> <variable> where <condition> <consequence>", _each_instance),
        # A step may remove the item of a set that its loop has come to.
        (
            "<_for_each_of_set> <variable> (of|in) <value> <consequence>",
            lambda name, source, body: (ForEachStep(name.text, operation("clone", source), body),),
        ),
    ],
    "action": [
        ("queue a ml task with <primary> to <action>", _task),
        (f"queue a ml task with <primary> (and|to run) {_THESE_STEPS}", lambda owner: _task(owner, ())),
        ("queue a task on <primary> to <action>", lambda queue, body: (DeferredStep(queue, body),)),
        ("resolve <primary> with <sum>", effect("resolve")),
        ("resolve <primary>", lambda promise: effect("resolve")(promise, operation("absent"))),
        ("reject <primary> with <exception>", effect("reject")),
        ("<_append_to_set> <value> to <primary>", lambda item, to: effect("add to set")(to, item)),
        ("enqueue <value> (to|in|on) <primary>", lambda item, to: effect("append")(to, item)),
        (
            "dequeue <variable> from <primary>",
            lambda name, queue: (AssignStep(VariableTerm(name.text), operation("dequeue", queue), True),),
        ),
        ("add <primary> to <primary> with <primary> as [its] value", effect("add constant")),
        ("run the steps to <invocation>", lambda term: (EvaluateStep(term),)),
        ("run the <idl> method steps (for|on) <primary> [with <primary> as this]", _method_steps),
        ("write <primary> (to|into) <primary>", effect("write")),
        ("create <primary> given <primary>", _allocate),
        (
            "create <primary> given <primary> and initialize all bytes to (zeros|zero)",
            lambda target, descriptor: _allocate(target, descriptor, is_zeroed=True),
        ),
        ("copy <primary> (to|into) <primary>", effect("copy")),
        ("release <primary>", effect("release")),
        ("mark resources owned by this graph as freeable", always(effect("release")(THIS))),
        ("issue a compute request to <primary> given <primary> and <primary>", effect("compute")),
    ],
    "case": [("<idl> [:]", lambda name: (LiteralTerm(name.text),))],
    "_append_to_set": [("<link>", lambda link: _of_sets(link, "append"))],
    "_for_each_of_set": [("<link>", lambda link: _of_sets(link, "for each"))],
    "_primary": [("<primary>", same)],
}
