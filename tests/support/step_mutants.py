"""Changes one step of a Bikeshed text at a time: in its meaning, or only in its wording."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.text import StepsText, unrun_report
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile

SWAPS = [
    ("comparison", r"greater than or equal to", "greater than"),
    ("comparison", r"greater than(?! or)", "greater than or equal to"),
    ("comparison", r"less than or equal to", "less than"),
    ("comparison", r"less than(?! or)", "less than or equal to"),
    ("comparison", r"is not(?= (?:\[=list/)?equal| \d)", "is"),
    ("comparison", r"is not equal to", "is greater than"),
    ("comparison", r"is not equal to", "is less than"),
    ("comparison", r"is not(?= \d)", "is less than"),
    ("comparison", r"is not(?= \d)", "is greater than"),
    ("comparison", r"exclusive", "inclusive"),
    ("index", r"\[0\]", "[1]"),
    ("index", r"\[1\]", "[0]"),
    ("index", r"\[2\]", "[3]"),
    ("index", r"\[3\]", "[2]"),
    ("index", r"\[=the range=\] 0", "[=the range=] 1"),
    ("index", r"- 1\b", "- 2"),
    ("index", r"- 2\b", "- 1"),
    ("condition", r"is not(?= (?:\[=this=\]|\||a \[=valid))", "is"),
    ("condition", r"(?<=is )true|(?<=to )true|(?<=[rR]eturn )true", "false"),
    ("condition", r"(?<=is )false|(?<=to )false|(?<=returns )false|(?<=[rR]eturn )false", "true"),
    ("condition", r"\[=MLContext/is lost=\]", "[=MLContext/is not lost=]"),
    ("promise", r"\[=[rR]esolve=\] \|promise\| with \|\w+\|", "[=reject=] |promise| with a {{TypeError}}"),
    ("promise", r'"\{\{InvalidStateError\}\}"', '"{{AbortError}}"'),
    ("wiring", r'(?<=for the )"\w+"', '"identity"'),
    ("wiring", r"(?<=\[=operator/output=\] to )\|\w+\|", "|input|"),
    ("wiring", r"(?<=Return )\|output\|", "|input|"),
    ("wiring", r"(?:,? and|, given| given) \|options\|(?=\.$)", ""),
    ("wiring", r'(?<=Activation/")sigmoid', "tanh"),
]
VARIABLE = re.compile(r"\|\w+\|")
THROW = re.compile(r"If .*, then \[=exception/throw=\] a \{\{TypeError\}\}\.$")


@dataclass(frozen=True)
class Mutant:
    kind: str
    step: str
    result: str
    text: str
    before: str = ""
    after: str = ""
    """The text of the step's algorithm, as it was and as it is."""

    def __repr__(self):
        return f"{self.kind}: {self.step} -> {self.result}"


def read(text):
    return StepsText(Spec(TextFile(Path("index.bs"), text)))


def is_noticed(trial, text):
    mutated = Trial(read(text), trial.oracle, trial.calls)
    steps = mutated.text.steps
    return (
        steps.unread(trial.name)
        or unrun_report(mutated.text, trial.name).findings
        or any(map(mutated.examiner.judge, trial.calls))
        or any(mutated.of_structure())
    )


def steps_of(algorithms):
    return [step for algorithm in algorithms for step in algorithm.walk() if step.role != "case"]


def mutants(text, algorithms):
    for algorithm in algorithms:
        top, bottom = algorithm.span.start, text.index("\n", algorithm.span.end) + 1
        for step in steps_of([algorithm]):
            edits = [
                (kind, sentence, *step.span) for kind, sentence in changed_sentences(text[slice(*step.span)])
            ]
            first, last = lines_of(text, step)
            if re.match(r" *\d+\. ", text[first:last]) and not step.text.startswith("*"):
                edits.append(("deletion", "", first, last))
            for kind, new, start, end in edits:
                changed = text[top:start] + new + text[end:bottom]
                yield Mutant(
                    kind, step.text, new, text[:top] + changed + text[bottom:], text[top:bottom], changed
                )


def changed_sentences(sentence):
    for kind, pattern, other in SWAPS:
        for match in re.finditer(pattern, sentence):
            yield kind, sentence[: match.start()] + other + sentence[match.end() :]
    for one, other in itertools.pairwise(VARIABLE.finditer(sentence)):
        if one[0] != other[0]:
            between = sentence[one.end() : other.start()]
            yield "variables", sentence[: one.start()] + other[0] + between + one[0] + sentence[other.end() :]


def rewordings(text, algorithms):
    """Every local variable renamed; then each two neighbouring checks of different operands swapped."""
    renamed = text
    for algorithm in sorted(algorithms, key=lambda it: -it.span.start):
        start, end = algorithm.span
        body = text[start:end]
        for name in set(re.findall(r"Let (\|\w+\|)", body)) - {f"|{it.name}|" for it in algorithm.parameters}:
            body = body.replace(name, f"|my{name[1:]}")
        renamed = renamed[:start] + body + renamed[end:]
    yield Mutant("renaming", "", "", renamed)
    for algorithm in algorithms:
        for one, other, after in zip(algorithm.steps, algorithm.steps[1:], algorithm.steps[2:], strict=False):
            is_apart = not set(VARIABLE.findall(one.text)) & set(VARIABLE.findall(other.text))
            if (
                is_apart
                and THROW.match(one.text)
                and THROW.match(other.text)
                and "Otherwise" not in after.text
            ):
                (a, b), (c, d) = one.span, other.span
                yield Mutant(
                    "swap", one.text, other.text, text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]
                )


def lines_of(text, step):
    return text.rfind("\n", 0, step.whole.start) + 1, text.index("\n", step.whole.end) + 1


def cut_down(source, op):
    """The IDL and the sections that an op reaches, which are read far sooner than the whole."""
    text = read(source)
    spans = {text.spec.section_at(it.span.start).span for it in text.steps.algorithms(op)}
    spans = sorted(span for span in spans if not any(it != span and it.holds(span.start) for it in spans))
    outside = [
        it for it in text.spec.blocks if it.kind == "idl" and not any(s.holds(it.span.start) for s in spans)
    ]
    shared = [it.code for it in outside if not re.search(r"partial interface MLGraphBuilder", it.code)]
    idl = "".join(f"<script type=idl>\n{code}\n</script>\n" for code in shared)
    return idl + "".join(source[slice(*span)] for span in spans)
