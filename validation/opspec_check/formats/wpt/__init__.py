"""Reads web-platform-tests as it is published, by running its files against a stand-in for a browser.

Start at `any_js.py`. `validation.py` runs the tests that are scripts, on the page of `text_page.py` or of
`stand_in.py`. `dialect.py` knows older spellings.
"""
