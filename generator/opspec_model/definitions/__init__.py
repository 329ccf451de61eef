"""What an op is.

`schema/` says what a YAML file may hold, and `written.py` holds what the files define. `model.py` resolves
that into a `Model` of `Op`s, which is what the other packages use. Start there.
"""
