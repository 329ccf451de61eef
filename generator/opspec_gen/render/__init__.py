"""Turns the model and a proposal's prose into IDL, Bikeshed source, HTML, Markdown and JavaScript.

Start at `output.py`, which runs a build. A `Document` is one proposal's page; its templates call the splices
of `splices.py`, which print their parts by `sections.py`.
"""
