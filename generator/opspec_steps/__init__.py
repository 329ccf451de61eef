"""All about the numbered steps of a specification's algorithms.

`tree.py` says what a step means; start there. `read` turns text into that tree, and `print` turns an op's
definition into that tree and then into text. `run` executes a tree. `infra.py` finds steps that break the
Infra Standard's rules, and `flow.py` says what a step reads and writes. `solve` runs a tree on unknown
values. `conditions.py` and `mutations.py` say what a test can reach, and what it should notice.
"""
