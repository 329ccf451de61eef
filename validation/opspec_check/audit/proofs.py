"""Compares an op's steps with those that opspec prints for its definition, over all calls at once."""

import gc

from opspec_check.step_trials.comparison import Trial
from opspec_gen.render.executable import executable_text, printed_spec
from opspec_model import Model
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.answers import Agreement
from opspec_steps.solve.comparison import ENDING, Pairing
from opspec_steps.solve.effects import INPUTS, OPERATOR, OUTPUTS

_ASPECTS = (ENDING, OUTPUTS, OPERATOR, INPUTS)
"""Two texts may hand an operator its defaults differently. The audit checks settings by the kernel."""


def against_printed(model: Model, steps: Interpreter, op: str) -> Pairing | None:
    """Return the finished comparison, or None if either text cannot be run."""
    printed = Interpreter(printed_spec(executable_text(model, [model.ops[op]])))
    if not (printed.can_run(op) and steps.can_run(op)):
        return None
    # The last proof left a large context of z3, whose size Python cannot see.
    gc.collect()
    pairing = Pairing(op, printed, steps, _ASPECTS.__contains__)
    pairing.compare()
    return pairing


def prove(trial: Trial) -> Agreement | None:
    """Each call that tells the texts apart joins the trial's, so that the definition itself judges it."""
    oracle = trial.oracle
    if not (pairing := against_printed(oracle.model, trial.text.steps, trial.name)):
        return None
    for call in (difference.attempt.call for difference in pairing.differences.values()):
        if (values := oracle.values_of(call)) is not None:
            trial.calls.append(values)
    return pairing.agreement
