# The definitions have the mended decompositions already, so proposal.yaml only says `replaces`.
format: 1
