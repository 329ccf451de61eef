"""Reading and writing files safely.

`text.py` reads text as people save it and writes in one step. `links.py` keeps reads inside a project, and
`outputs.py` keeps a command from replacing what someone wrote.
"""
