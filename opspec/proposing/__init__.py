"""What `opspec propose` needs of both the generator and the checker.

Start at `verification.py`, which runs the patched steps and judges them for the patcher. `edited_text.py`
audits edits to the spec's own text, and `validation_tests.py` has the kit's tests written.
"""
