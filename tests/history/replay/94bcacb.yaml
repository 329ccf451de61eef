format: 1
ops:
  div:
    description: Divides `a` by `b`. An integer quotient loses its fraction.
