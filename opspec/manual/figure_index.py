"""Where each measured figure stands, found by the command that its section names."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import ModuleType

from markdown_it import MarkdownIt
from myst_parser.mdit_to_docutils.base import default_slugify

from opspec import discovery
from opspec.manual.myst import Pages, md
from opspec_evidence import bench, experiments
from opspec_model.sources.bikeshed.markup import Markup

_FLAGS = {"wpt": "--wpt PATH", "upstream": "--upstream CHECKOUT"}

_INTRODUCTION = """\
Every figure comes from a command, and stands on the page that explains it. This page says where."""
_EXPERIMENTS = """\
`runtimes`, `stable-forms`, `polyfill`, `fixes-in-chromium` and `graphs` are measured on real runtimes.
The others are emulated, or read the specification.
Each prints its results as JSON. `--check` compares them with the stored ones, and fails at
the first line that differs. In a clone of opspec, `--write` stores them. Then run `opspec refresh`."""
_BENCHMARKS = """\
Times depend on the machine, so each benchmark measures its baseline in the same run.
The pages name the hardware."""
_OTHERS = """\
| Command | Its figures |
|---|---|
| `opspec probe BACKEND`<br>How a real runtime sums float16. | [](backend-table.md) |
| `opspec probe cublas`<br>What each accumulator costs on a GPU. | [](backend-table.md#times) |
| `opspec check --wpt PATH`<br>The cases that pass, by kernel and by decomposition. | [](ops.md#results) |
| `opspec drift FILE`<br>Where the definitions differ from the specification. | [](results.md) |
| `opspec model --public NAME`<br>What float32 sums do for a public model. | [](language-model.md) |
| `opspec site`<br>Each unary op's error over all float16 inputs. | Its page, such as [](ops/tanh.md) |"""


def pages(others: Mapping[str, str]) -> Pages:
    """`others` are the pages to look in."""
    sections = [section for page, text in others.items() for section in _sections(page, text)]
    head = ["Command", "Its figures"]
    page = md.page(
        "Measured figures",
        _INTRODUCTION,
        md.heading("Experiments"),
        _EXPERIMENTS,
        md.rows(head, list(_rows("experiment", experiments, sections)), "figures"),
        md.heading("Benchmarks"),
        _BENCHMARKS,
        md.rows(head, list(_rows("bench", bench, sections)), "figures"),
        md.heading("Backends and checks"),
        "{.figures}\n" + _OTHERS,
    )
    return {"figures.md": page}


def _rows(command: str, package: ModuleType, sections: list[tuple[Markup, str]]) -> Iterator[list[str]]:
    for name in discovery.names_in(package):
        module = discovery.load(package, name)
        call = f"opspec {command} {name}"
        flags = [_FLAGS[key] for key in inspect.signature(module.run).parameters if key in _FLAGS]
        places = [link for link, text in sections if re.search(rf"{call}(?![\w-])", text)]
        if proposal := getattr(module, "PROPOSAL", None):
            places.append(md.page_link("The stored results", f"spec/{proposal}/about.md#evidence"))
        summary = md.from_bikeshed(discovery.summary(package, name))
        yield [Markup(f"{md.code(' '.join([call, *flags]))}<br>{summary}"), Markup("<br>".join(places))]


def _sections(page: str, text: str) -> Iterator[tuple[Markup, str]]:
    """Yield a link to each section of a page, and its text."""
    body = re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.S)
    tokens, lines = MarkdownIt().parse(body), body.split("\n")
    headings = [
        ("".join(child.content for child in inline.children or ()), inline.map[0])
        for opening, inline in pairwise(tokens)
        if opening.type == "heading_open" and inline.map
    ]
    ends = [start for _, start in headings[1:]] + [len(lines)]
    seen = Counter[str]()
    for index, ((title, start), end) in enumerate(zip(headings, ends, strict=False)):
        slug = default_slugify(title)
        anchor = f"{page}#{slug}" + (f"-{seen[slug]}" if seen[slug] else "")
        seen[slug] += 1
        link = md.page_link(f"{headings[0][0]} › {title}", anchor) if index else md.page_link(title, page)
        yield link, " ".join(" ".join(lines[start:end]).split())
