"""Ways of writing things in JavaScript that the syntax alone shows."""

from opspec_model.sources.javascript import Syntax, part, parts, string_value, text_of, unwrapped


def list_in_set(node: Syntax) -> Syntax | None:
    """Return the list, if it reads `new Set(LIST).size`."""
    made = unwrapped(part(node, "object"))
    is_set = made.type == "new_expression" and text_of(part(made, "constructor")) == "Set"
    arguments = parts(part(made, "arguments"))
    is_match = is_set and text_of(part(node, "property")) == "size" and len(arguments) == 1
    return arguments[0] if is_match else None


def list_as_text(node: Syntax) -> tuple[str, Syntax] | None:
    """How it writes a list as text, and the list. JavaScript's way to compare lists is to compare that."""
    function, arguments = part(node, "function"), parts(part(node, "arguments"))
    if node.type != "call_expression":
        return None
    if text_of(function) in ("JSON.stringify", "String") and len(arguments) == 1:
        return text_of(function), arguments[0]
    separators = [string_value(argument) for argument in arguments]
    if text_of(part(function, "property")) in ("join", "toString") and separators in (
        [],
        [","],
        ["x"],
        [" "],
    ):
        return "".join(filter(None, separators)) or ",", part(function, "object")
    return None


def number_written(text: str) -> float:
    try:
        return int(text.removesuffix("n"), 0)
    except ValueError:
        return float(text)
