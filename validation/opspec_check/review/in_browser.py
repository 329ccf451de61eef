"""Says of each result of a review which of the two texts a browser follows."""

from dataclasses import replace

from opspec_check.backends.browser import Browser, BrowserAnswer
from opspec_check.backends.interface import Refused
from opspec_check.coverage.naming import is_required
from opspec_check.coverage.trials import OpTrial
from opspec_check.real_runtimes.endings import CallEnding, by_browser, by_steps, excuse_for
from opspec_check.review.edits import Edits
from opspec_check.review.items import Following, Instance, Item
from opspec_model.values.graph import Call
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter


def asked_of(browser: Browser, edits: Edits, item: Item) -> Item:
    return replace(
        item, examples=tuple(replace(x, following=_following(browser, edits, item, x)) for x in item.examples)
    )


def _following(browser: Browser, edits: Edits, item: Item, example: Instance) -> Following:
    graph = example.case and example.case.graph
    if item.is_of_snippet or not graph or len(graph.calls) != 1:
        return Following("unknown", "no single call of an op shows this")
    call = graph.call
    before, after = (_ending(steps, call) for steps in (edits.old, edits.new))
    (answer,) = browser.describe([call])
    ending = by_browser(answer)
    is_undecided = before and after and (not ending or before == ending == after)
    if is_undecided and (following := _by_options(browser, edits, call, answer)):
        return following
    if not ending:
        if call.op in browser.support_limits or (before and after):
            return Following("unknown", str(answer))
        return Following("new" if before else "old", str(answer))
    if before == after:
        return Following("unknown", "no error, shape or type shows this")
    outputs = next((x.outputs for x in (after, before) if x and x.outputs), [])
    if (excuse := excuse_for(browser, call, answer, outputs)) and not _is_required(edits.new, call):
        return Following("unknown", excuse)
    return Following(
        "new" if ending == after else "old" if ending == before else "neither", f"it {ending.words}"
    )


def _by_options(browser: Browser, edits: Edits, call: Call, answer: BrowserAnswer) -> Following | None:
    """If only one text declares some options of the call, it tells whether the browser reads them."""
    old, new = (_options(steps, call.op) & call.options.keys() for steps in (edits.old, edits.new))
    if not (old < new or new < old):
        return None
    if isinstance(answer, list):
        detail = f"it reads the option {', '.join(sorted(old ^ new))}"
        return Following("new" if old < new else "old", detail)
    shared = replace(call, options={name: call.options[name] for name in old & new})
    if isinstance(answer, Refused) and by_browser(browser.describe([shared])[0]):
        return Following("old" if old < new else "new", str(answer))
    return None


def _options(steps: Interpreter, op: str) -> set[str]:
    return {name for argument in steps.signature(op).parameters.values() for name in argument.members or ()}


def _is_required(steps: Interpreter, call: Call) -> bool:
    """A browser's limits are no excuse for what the text requires of every browser."""
    return bool(_ending(steps, call)) and is_required(steps, OpTrial(steps, call.op).run(Attempt(call)))


def _ending(steps: Interpreter, call: Call) -> CallEnding | None:
    """Return None if the text lacks the op, or its steps cannot be read."""
    if not steps.can_run(call.op):
        return None
    return by_steps(OpTrial(steps, call.op).run(Attempt(call)).conduct)
