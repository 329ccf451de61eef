"""Plain text made safe for Bikeshed, which reads HTML, Markdown, autolinks and macros at once."""

import re
import textwrap
from collections.abc import Iterable

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_SPECIAL = re.compile(
    r"""[&<>"'\[\]{}|*`\\~]"""
    r"|(?<![^\W_])_|_(?![^\W_])"  # An underscore inside a word is no emphasis.
    r"|^[#:=]|^[-+](?![\d∞])|(?<=\d)\.(?= |$)|[-—]$"  # These start or join blocks.
    r"|(?i:(?<=^note)|(?<=^issue)|(?<=^advisement)|(?<=^assertion))[:,(]"
)
_SPECIAL_IN_CODE = re.compile(r"<|&(?=[\w#])|`|~(?=~~)|\[(?=[A-Z])|\\(?=[\[`])|(?:(?<=-)-|—)$", re.M)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff]")


class Markup(str):
    """Text that is printed as it is. Any string operation gives plain text again, which is escaped."""

    __slots__ = ()


def one_line(value: object) -> str:
    """Remove line breaks, control characters, and the private ones that Bikeshed uses as markers."""
    return _UNPRINTABLE.sub("\ufffd", " ".join(str(value).split()))


def text(value: object) -> Markup:
    # Bikeshed looks for emphasis after it has decoded references, so an asterisk needs a backslash.
    return value if isinstance(value, Markup) else Markup(attribute(value).replace("&#42;", "\\*"))


def attribute(value: object) -> Markup:
    return Markup(_SPECIAL.sub(_reference, one_line(value)))


def code(value: object) -> Markup:
    line = one_line(value)
    is_simple = re.fullmatch(r"[\w(][\w ()+/,.=*-]*", line) and line.count("*") == line.count(" * ")
    return Markup(f"`{line}`" if is_simple else f"<code>{text(line)}</code>")


def code_block(source: str, language: str = "js") -> Markup:
    if language == "idl":
        return Markup(f"<script type=idl>\n{source}\n</script>")
    escaped = textwrap.indent(_SPECIAL_IN_CODE.sub(_reference, source), "  ")
    return Markup(f'<pre highlight="{attribute(language)}">\n{escaped}\n</pre>')


def slug(words: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", words.lower()))


def link(title: object, url: str) -> Markup:
    return Markup(f'<a href="{attribute(web_address(url))}">{text(title)}</a>')


def web_address(url: str) -> str:
    if not re.fullmatch(r"(https?://|\.{1,2}/|#)[^\s<>]*", url):
        raise ValueError(f"{url!r:.60} is not a link; start it with https://, ./, ../ or #")
    return url


def idl_link(*path: str) -> Markup:
    return Markup("{{" + "/".join(path) + "}}")


def data_type(name: str) -> Markup:
    return idl_link("MLOperandDataType", f'"{name}"')


def data_types(names: Iterable[str], conjunction: str = "and") -> Markup:
    return listed(map(data_type, names), conjunction)


def listed(items: Iterable[str], conjunction: str = "and") -> Markup:
    """Join items as a sentence does. They are markup already."""
    *rest, last = list(items) or [""]
    return Markup(f"{', '.join(rest)} {conjunction} {last}" if rest else last)


def _reference(match: re.Match[str]) -> str:
    return _NAMED.get(match[0]) or f"&#{ord(match[0])};"
