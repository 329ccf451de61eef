"""The bounds of a caveat: which names they may use, and how they are put in words."""

from collections.abc import Iterator

from opspec_model.definitions.limits import require_type
from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.schema import Caveat, ErrorBound, Magnitudes
from opspec_model.errors import InputError, did_you_mean

ANY_OPERAND, OUTPUT = "inputs", "output"


def check_caveats(op: Op) -> None:
    kinds = {name: parameter.idl_type for name, parameter in op.parameters.items()}
    numbers = [name for name, kind in kinds.items() if kind.is_real or kind.is_integer]
    known = [*op.inputs, *numbers, ANY_OPERAND, OUTPUT]
    for index, caveat in enumerate(op.definition.caveats):
        node, error = op.node.child("caveats", index), caveat.max_error
        for name in caveat.data_types:
            require_type(name, op.data_types, node.at("dataTypes"))
        named = [(name, node.at("where", name)) for name, it in caveat.where.items() if not it.has]
        named += [(error.times, node.at("maxError", "times"))] if error and error.times else []
        for name, location in named:
            if name not in known:
                message = f"{op.name} has no operand or number named '{name}'{did_you_mean(name, known)}"
                raise InputError(message, location, (f"a caveat may name {', '.join(known)}",))
        for name, sizes in caveat.where.items():
            if sizes.has:
                leaves = kinds[name].leaves() if name in kinds else ()
                # A proposal may have removed or renamed the value.
                if not any(
                    sizes.has in model.enums.get(leaf, ()) for model in _models(op) for leaf in leaves
                ):
                    raise InputError(
                        f"{op.name} has no '{name}' that can be '{sizes.has}'", node.at("where", name)
                    )
            elif sizes.above is None and sizes.below is None:
                raise InputError(f"'{name}' needs 'above', 'below' or both", node.at("where", name))
            if sizes.above and sizes.below and sizes.above <= sizes.below:
                message = "every size is above the one or below the other; 'below' must be the smaller"
                raise InputError(message, node.at("where", name))
        if error and not (error.absolute or (error.relative and not error.times)):
            wanted = (
                "'absolute', for 'times' to multiply" if error.times else "'absolute', 'relative' or both"
            )
            raise InputError(f"'maxError' needs {wanted}", node.at("maxError"))


def _models(op: Op) -> Iterator[Model]:
    yield op.model
    yield op.model.unchanged


def caveat_prose(op: Op, caveat: Caveat) -> str:
    """Return a caveat's text, and then its bounds. Names are in backticks."""
    return f"{caveat.text.strip()} {bounds_prose(op, caveat)}".strip()


def bounds_prose(op: Op, caveat: Caveat) -> str:
    alike: dict[Magnitudes, list[str]] = {}
    for name, sizes in caveat.where.items():
        alike.setdefault(sizes, []).append(_subject(op, name))
    places = [f"when {' or '.join(subjects)} {_condition(sizes)}" for sizes, subjects in alike.items()]
    sentences = [f"This can happen only {', or '.join(places)}."] if places else []
    if caveat.max_error:
        sentences.append(f"The error {_error(op, caveat.max_error)}.")
    elif caveat.kind == "inaccurate":
        sentences.append("The error is at most a few times that of a plain float32 implementation of the op.")
    return " ".join(sentences)


def _subject(op: Op, name: str) -> str:
    if name in op.parameters:
        return f"a value in `{name}`" if name in op.inputs else f"`{name}`"
    return "the true result" if name == OUTPUT else "a value in any operand"


def _condition(sizes: Magnitudes) -> str:
    if sizes.has:
        return f'has the value "{sizes.has}"'
    above = [f"large (beyond ±{_number(sizes.above)})"] if sizes.above else []
    below = [f"near 0 (within ±{_number(sizes.below)})"] if sizes.below else []
    return "is " + " or ".join(above + below)


def _error(op: Op, error: ErrorBound) -> str:
    terms = []
    if error.absolute:
        factor = f" times {_largest(op, error.times)}" if error.times else ""
        terms.append(_number(error.absolute) + factor)
    if error.relative:
        terms.append(f"{_number(error.relative)} times the true result")
    return "is at most " + ", plus ".join(terms)


def _largest(op: Op, name: str) -> str:
    if name not in op.parameters:
        return f"the largest magnitude in {'the true result' if name == OUTPUT else 'an operand'}"
    is_optional = name in op.options and op.options[name].default is None
    which = "largest magnitude in" if name in op.inputs else "magnitude of"
    return f"the {which} `{name}`" + (", if that is given" if is_optional else "")


def _number(number: float) -> str:
    """Return the shortest spelling that is exact: 1e19, 1e-6, 128."""
    digits, _, power = next(
        text for count in range(17) if float(text := f"{number:.{count}e}") == number
    ).partition("e")
    return min(repr(number).removesuffix(".0"), f"{digits}e{int(power)}", key=len)
