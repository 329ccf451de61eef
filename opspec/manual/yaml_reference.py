"""The YAML reference, from the schemas that validate the files."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files

from opspec.manual.myst import Pages, md
from opspec.project import BUNDLED, ProjectFile
from opspec_check.audit.baseline import BaselineFile
from opspec_gen.drift_baseline import DriftBaselineFile
from opspec_model.changes.overlay.file import ChangesFile
from opspec_model.changes.text_edits import EditsFile
from opspec_model.definitions.schema import DATA_TYPE_FORMAT, DefinitionFile
from opspec_model.files.text import read_text
from opspec_model.project.backends import Documented, Measured
from opspec_model.project.json_schema import Schema
from opspec_model.project.proposal import Manifest
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.markup import Markup, listed, one_line
from opspec_model.sources.records import Record

_OTHER_FILES: dict[str, type[Record]] = {
    "Proposal manifest": Manifest,
    "Changes of a proposal": ChangesFile,
    "Edits of a proposal": EditsFile,
    "Project file": ProjectFile,
    "Measured backend": Measured,
    "Documented backend": Documented,
    "Audit baseline": BaselineFile,
    "Drift baseline": DriftBaselineFile,
}
# Files that opspec itself reads, so no example can go stale.
_EXAMPLES: dict[type[Record], str] = {
    DefinitionFile: "opdefs/activation/relu.yaml",
    Manifest: "spec/step-fixes/proposal.yaml",
    ChangesFile: "examples/bfloat16/spec/bfloat16/changes.yaml",
    ProjectFile: "examples/bfloat16/opspec.yaml",
    Documented: "opdefs/backends/documented/core-ml.yaml",
}
_STARTS: dict[type[Record], str] = {
    EditsFile: "[The edits file](edits.md) has an example.",
    Measured: "`opspec probe BACKEND --write` writes this file.",
    BaselineFile: "`opspec audit FILE.bs --baseline FILE --write-baseline` writes this file.",
    DriftBaselineFile: "`opspec drift FILE --baseline FILE --write-baseline` writes this file.",
}
_WORDS = {"string": "text", "boolean": "true or false"}

_INTRODUCTION = """\
This page lists every key of every YAML file that opspec reads. An unknown or repeated key is an error.
*Prose* is Bikeshed markup, with an argument or an option in `backticks`. All other text stays text.
*name → text* is a mapping from names to texts."""
_EXPRESSIONS = """\
An expression is JavaScript. In scope are the op's arguments, its `options` with their defaults filled in,
and its `sizes`. An operand has `shape` and `dataType`. Besides JavaScript's own library, it may call:"""


def pages() -> Pages:
    functions = [[md.code(call), md.from_bikeshed(meaning)] for call, meaning in expression_functions()]
    parts = [
        *_FileFormat("Op definitions", DefinitionFile).parts(),
        md.heading("Expressions"),
        _EXPRESSIONS,
        md.rows(["Function", "Gives"], functions),
        *(part for title, record in _OTHER_FILES.items() for part in _FileFormat(title, record).parts()),
    ]
    return {"yaml.md": md.page("YAML reference", _INTRODUCTION, *parts)}


def expression_functions() -> list[tuple[str, str]]:
    """Return each call, and the comment above its function."""
    source = files("opspec_check.runtime").joinpath("expressions.js").read_text(encoding="utf-8")
    entries, comments = [], list[str]()
    for node in javascript.parse(source).named_children:
        if node.type == "comment":
            follows = node.prev_sibling and node.prev_sibling.end_point.row + 1 == node.start_point.row
            comments = [*(comments if follows else []), javascript.text_of(node).removeprefix("//")]
            continue
        [name] = javascript.bound_names(node)
        if not name.startswith("$"):
            parameters = next(inner for inner in javascript.walk(node) if inner.type == "formal_parameters")
            entries.append((name + javascript.text_of(parameters), one_line(" ".join(comments))))
        comments = []
    return entries


class _FileFormat:
    def __init__(self, title: str, record: type[Record]) -> None:
        self.title, self.record, self.schema = title, record, record.model_json_schema()
        self.definitions: dict[str, Schema] = self.schema.get("$defs", {})
        self.mentioned: list[str] = []

    def parts(self) -> Iterator[str]:
        yield md.heading(self.title)
        if example := _EXAMPLES.get(self.record):
            yield f"For example, this is {md.code(example)}:"
            yield md.code_block(read_text(BUNDLED / example).strip(), "yaml")
        else:
            yield _STARTS[self.record]
        yield from self._record(self.schema)

    def _label(self, name: str) -> str:
        return f"{self.schema['title']}-{name}".lower()

    def _record(self, schema: Schema) -> Iterator[str]:
        """Yield a record's table, then those of the records that it is the first to mention."""
        rows, known = [], len(self.mentioned)
        for key, value in schema["properties"].items():
            default = value.get("default")
            note = "" if default is None else f"default {md.code(json.dumps(default).strip('"'))}"
            note = "required" if key in schema.get("required", ()) else note
            kind = Markup(self._kind(value) + (f" <small>({note})</small>" if note else ""))
            rows.append([md.code(key), kind, md.from_bikeshed(one_line(value.get("description", "")))])
        yield schema.get("description", "")
        yield md.rows(["Key", "Value", "Meaning"], rows, "keys")
        # The largest first: that is the one a reader came for.
        for name in sorted(
            self.mentioned[known:], key=lambda name: -len(self.definitions[name]["properties"])
        ):
            yield f"({self._label(name)})=\n{md.heading(_spaced(name).capitalize(), 3)}"
            yield from self._record(self.definitions[name])

    def _kind(self, schema: Schema) -> str:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            if "properties" not in self.definitions[name]:
                return self._kind(self.definitions[name])
            self.mentioned += [] if name in self.mentioned else [name]
            return md.page_link(_spaced(name), f"#{self._label(name)}")
        if "anyOf" in schema:
            kinds = (self._kind(choice) for choice in schema["anyOf"] if choice.get("type") != "null")
            return listed(dict.fromkeys(kinds), "or")
        if schema.get("format") == DATA_TYPE_FORMAT:
            return "data type"
        if "const" in schema or "enum" in schema:
            values = schema.get("enum") or [schema["const"]]
            return listed(map(md.code, values), "or")
        if schema.get("type") == "array":
            return f"list of {self._kind(schema['items'])}"
        if schema.get("type") == "object":
            values = [*schema.get("patternProperties", {}).values(), schema.get("additionalProperties")][0]
            keys = self._kind(names) if "enum" in (names := schema.get("propertyNames", {})) else "name"
            return f"{keys} → {self._kind(values if isinstance(values, dict) else {})}"
        kind: str = schema.get("type", "anything")
        return _WORDS.get(kind, kind)


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
