"""The findings page and the notices on ops' pages, as text. test_site_pages.py builds them."""

import copy
import re

import pytest

from opspec.manual.written_pages import bundled_proposals
from opspec_model.errors import InputError

pytest.importorskip("pygments", reason="the site's extra is not installed")

from opspec.manual import findings_page
from opspec.manual.myst import md
from opspec.manual.spec_faults import SpecFaults


@pytest.fixture(scope="module")
def proposals():
    return bundled_proposals()


@pytest.fixture(scope="module")
def sections(proposals):
    page = findings_page.pages(SpecFaults(proposals), ())["findings.md"]
    return {section.partition("\n")[0]: section for section in re.split(r"^#+ ", page, flags=re.M)}


def test_a_finding_with_several_outputs_prints_each(sections):
    assert "`split([[0, 0]], [1, 1], {axis: 1})`" in sections["split"]
    assert "is `[[0]]` and `[[0]]` (2 outputs)" in sections["split"]
    assert "is `[[[0]]]` and `[[[0]]]` (2 outputs)" in sections["lstm"]
    assert "is `[[[0, 0]]]`, as" in sections["gru"]


def test_a_finding_links_to_its_line_at_the_audited_commit(sections):
    address = r"https://github\.com/webmachinelearning/webnn/blob/c515210[0-9a-f]{33}/index\.bs"
    assert re.search(rf"\[line 10652\]\(<{address}#L10652>\)", sections["transpose"])


@pytest.mark.parametrize(
    ("part", "name", "proposals_named", "leaves_some"),
    [
        ("steps", "maxPool2d", ["step-fixes"], False),
        ("snippet", "where", ["snippet-fixes"], False),
        ("snippet", "gruCell", ["snippet-fixes"], True),
        ("snippet", "tanh", ["stable-decompositions"], False),
        ("snippet", "gelu", [], True),
        ("snippet", "relu", [], False),
    ],
)
def test_a_proposal_is_named_only_for_what_it_mends(proposals, part, name, proposals_named, leaves_some):
    text = " ".join(SpecFaults(proposals).sentences(part, name))
    assert re.findall(r"spec/([\w-]+)/about", text) == proposals_named
    assert ("No proposal" in text) == leaves_some


def test_evidence_of_another_commit_is_refused_since_its_lines_would_be_wrong(proposals):
    changed = [copy.copy(proposal) for proposal in proposals]
    for proposal in changed:
        if "audit" in proposal.evidence:
            audit = proposal.evidence["audit"] | {"specSha256": "0"}
            vars(proposal)["evidence"] = proposal.evidence | {"audit": audit}
    with pytest.raises(InputError, match="the evidence of audit is not of commit c515210"):
        SpecFaults(changed)


def test_backticks_in_a_message_mark_code_and_the_rest_stays_text():
    assert md.message("*a* `b[0]` and `<c>`, one ` left") == r"\*a\* `b[0]` and `<c>`, one \` left"
