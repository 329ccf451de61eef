format: 1
title: A topK operator for WebNN
summary: Adds topK(), which gives the k largest or smallest elements along an axis, and their indices.
