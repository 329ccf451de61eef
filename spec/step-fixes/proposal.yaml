format: 1
title: Fix faults in the steps of WebNN's operations
summary: >
  Followed to the letter, the steps of some operations give the wrong output, cannot be carried out,
  refuse a valid call or accept an invalid one. This proposal mends each fault with a small edit, so that
  the steps do what the prose describes. It adds no API.
missingTests: true
