"""Algorithm steps, printed from the expressions that validate a call and give its outputs' shapes.

`reader` turns JavaScript into `terms`, `facts` drops what earlier steps have settled, `compiler` and
`phrases` put the rest into words, and `method` arranges an op's steps.
"""

from opspec_gen.render.steps.definition import sizes_used, unprintable
from opspec_gen.render.steps.method import Steps, method_title, table_id

__all__ = ["Steps", "method_title", "sizes_used", "table_id", "unprintable"]
