format: 1
title: Stable snippets
summary: Replaces and adds decompositions.
issue: https://example.org/issues/1
replaces: [softplus, reduceSumSquare]
normative: {within: api-mlgraphbuilder-reduce}
