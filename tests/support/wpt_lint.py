"""The rules of WPT's lint that a generated script could break."""

import re

_FORBIDDEN = {
    "INDENT TABS": r"^\t",
    "CR AT EOL": r"\r$",
    "TRAILING WHITESPACE": r"[ \t\f\v]$",
    "SET TIMEOUT": r"setTimeout\s*\(",
    "CONSOLE": r"console\.[a-zA-Z]+\s*\(",
    "GENERATE_TESTS": r"generate_tests\s*\(",
    "ASSERT_THROWS": r"assert_throws\(",
    "PROMISE_REJECTS": r"promise_rejects\(",
    "ASSERT_PRECONDITION": r"assert_precondition\(",
    "W3C-TEST.ORG": r"w3c-test\.org",
    "WEB-PLATFORM.TEST": r"web-platform\.test",
    "UNKNOWN-METADATA": r"^// META: (?!(?:title|global|variant|script|timeout)=)",
    "MALFORMED-VARIANT": r"^// META: variant=(?![?#].)",
}


def lint(path):
    text = path.read_bytes().decode("utf-8")
    broken = [rule for rule, pattern in _FORBIDDEN.items() if re.search(pattern, text, re.MULTILINE)]
    return broken + ["PATH LENGTH"] * (len(f"webnn/validation_tests/{path.name}") > 150)
