"""Worker processes, in which a user's code may hang or crash without harm.

Start at `pool.py`. The pool is our own because the deadline in `deadline.py` ends a worker. loky then fails
every job that is waiting. pebble does not, but it limits time on the clock, so it would need our deadline
too, and it can give back neither the finished part of a group nor the input that hung.
"""
