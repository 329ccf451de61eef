format: 1
title: Stable decompositions for WebNN
summary: >
  The specification's sample code for reduceLogSumExp, softplus and tanh gives infinity or NaN for ordinary large
  inputs. This proposal prints a numerically stable form beside each, and requires that reduceLogSumExp does not
  overflow on the way to a finite result.
issue: https://github.com/webmachinelearning/webnn/issues/947
normative: {within: api-mlgraphbuilder-reduce}
replaces: [reduceLogSumExp, softplus, tanh]
# Those functions at c515210, so that the patch never overwrites a later fix.
digests: {reduceLogSumExp: sha256-f70597f3, softplus: sha256-1a006dd0, tanh: sha256-9518eaa2}
besidePlain:
  reduceLogSumExp: >
    In `plainReduceLogSumExp()` above, the exponential overflows or underflows for an input such as 100 or -200.
    This form is a better template, and meets [[#logsumexp-range]]:
  softplus: >
    In the plain form above, the exponential overflows for a large input, such as 12 in `"float16"`.
    This form is a better template:
  tanh: >
    In the plain form above, the exponential overflows for a large input, such as 6 in `"float16"`, and the result
    is NaN. This form is a better template:
# No sentence binds softplus or tanh, so they get no tests.
backedCases:
  reduceLogSumExp:
    sums the exponentials of each row: logsumexp-finite
    just past the range of exp: logsumexp-finite
    far below zero in float16: logsumexp-finite
    exponentials beyond float16: logsumexp-finite
    a partly masked row: logsumexp-finite
    a fully masked row: logsumexp-masked
