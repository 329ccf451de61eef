"""Worker processes, in which a user's code may hang or crash without harm. Start at `pool.py`."""
