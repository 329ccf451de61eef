format: 1
title: A mean
summary: Adds an op that sums.
buildsOn: [accumulation-precision]
