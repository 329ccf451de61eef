"""Reads web-platform-tests as it is published, by running its files against a stand-in for a browser.

Start at `any_js.py`. `validation.py` runs the validation tests, and `dialect.py` knows older spellings.
"""
