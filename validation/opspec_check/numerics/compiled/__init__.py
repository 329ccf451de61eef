"""The fast path: each accumulator as a vector loop, compiled by LLVM for this processor when first used."""
