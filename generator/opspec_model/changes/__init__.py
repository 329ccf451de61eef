"""What a proposal changes.

`overlay/` lays a `changes.yaml` over the definitions. `difference.py` then compares the two models, and gives
one `Change` of `kinds.py` for each difference. `text_edits.py` reads `edits.yaml`.
"""
