"""Each accumulator as a vector loop, which LLVM compiles for this processor when it is first used.

Start at `driver.py`. It gives the same bits as `numerics/plain.py`.
"""
