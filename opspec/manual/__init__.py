"""Builds the site, from the written pages of `site/` and from generated ones.

Start at `build.py`. Most other modules make one kind of page, in the Markdown of `myst.py`.
"""
