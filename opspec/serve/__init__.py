"""The parts of `opspec serve`.

Start at `rebuilder.py`, which builds again when a file changes. `server.py` answers the browser.
"""
