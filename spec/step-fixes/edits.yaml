# Anchored at commit c515210. After a change: opspec experiment step-fixes --upstream CHECKOUT --write
format: 1
edits:
  - algorithm: cast()
    why: The output is a copy of the input, so it keeps the input's data type instead of the one asked for.
    find: '[=copying an MLOperand=] given |input|'
    replace: '[=creating an MLOperand=] given [=this=] and |desc|'
    also:
      - find: '*Make graph connections:*'
        above: 1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |dataType| and |input|'s [=MLOperand/shape=].

  - algorithm: clamp()
    why: The default bounds are swapped, so a call that leaves out a bound throws.
    follows: minValue}} if given, or
    find: 'Infinity'
    replace: '-Infinity'
    also:
      - follows: maxValue}} if given, or
        find: '-Infinity'
        replace: 'Infinity'

  - algorithm: cast
    why: The algorithm that casts a number treats uint32 as signed, so the result stops at 2,147,483,647 and can be negative.
    follows: '"uint32"}} :: Return [=ConvertToInt=](|x|, 32,'
    find: '"signed"'
    replace: '"unsigned"'

  - algorithm: convTranspose2d()
    why: The steps use `padding`, `strides` and `dilations` as variables, but never define them.
    find: Let |calculatedOutputHeight| be
    above: |
      1. Let |padding| be |options|.{{MLConvTranspose2dOptions/padding}}.
      1. Let |strides| be |options|.{{MLConvTranspose2dOptions/strides}}.
      1. Let |dilations| be |options|.{{MLConvTranspose2dOptions/dilations}}.

  - algorithm: convTranspose2d()
    why: Unlike `conv2d()`, it does not check that the number of input channels is a multiple of `groups`.
    find: If |inputChannels| is not equal to |filterInputChannels|
    above: 1. If |inputChannels| % |options|.{{MLConvTranspose2dOptions/groups}} is not 0, then [=exception/throw=] a {{TypeError}}.

  - algorithm: expand()
    why: Nothing checks the sizes in `newShape`, so the output can have a dimension of 0.
    find: Let |outputDescriptor| be
    above: 1. If any [=list/item=] in |outputShape| is not a [=valid dimension=], then [=exception/throw=] a {{TypeError}}.

  - algorithm: gather()
    why: >-
      The last loop skips the step that advances its counter, so the output loses every dimension after `axis`.
      All three loops also set items past the end of a list, which Infra forbids.
    find: 1. Let |dimCount| be zero. 1. Let |outputRank| be zero. … - 1] to |size|. 1. Increment |dimCount| by one.
    digest: sha256-85d24f93
    replace: |-
      1. Let |outputShape| be an empty [=/list=].
      1. [=list/For each=] |index| in [=the range=] 0 to |inputRank|, exclusive:
          1. If |index| is equal to |axis|, then [=list/extend=] |outputShape| with |indicesShape|.
          1. Otherwise, [=list/append=] |inputShape|[|index|] to |outputShape|.

  - algorithm: gather()
    why: The algorithm that creates an operand takes a builder and a descriptor, but is given only the descriptor.
    follows: '[=creating an MLOperand=] given'
    find: '|desc|'
    replace: '[=this=] and |desc|'
    also:
      - algorithm: gatherND()
        follows: '[=creating an MLOperand=] given'
        find: '|outputDesc|'
        replace: '[=this=] and |outputDesc|'
      - algorithm: scatterND()
        follows: '[=creating an MLOperand=] given'
        find: '|outputDesc|'
        replace: '[=this=] and |outputDesc|'
      - algorithm: slice()
        follows: '[=creating an MLOperand=] given'
        find: '|outputDesc|'
        replace: '[=this=] and |outputDesc|'
      - algorithm: tile()
        follows: '[=creating an MLOperand=] given'
        find: '|outputDescriptor|'
        replace: '[=this=] and |outputDescriptor|'

  - algorithm: gatherElements()
    why: The output is a copy of the input, but should have the shape of `indices`.
    find: '[=copying an MLOperand=] given |input|'
    replace: '[=creating an MLOperand=] given [=this=] and |desc|'
    also:
      - find: '*Make graph connections:*'
        above: 1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s [=MLOperand/dataType=] and |indices|'s [=MLOperand/shape=].

  - algorithm: gemm()
    why: Nothing checks that `c` comes from the same builder, as is checked for `a` and `b`.
    find: If it is not [=unidirectionally broadcastable=]
    above: 1. If [=MLGraphBuilder/validating operand=] with [=this=] and |options|.{{MLGemmOptions/c}} returns false, then [=exception/throw=] a {{TypeError}}.

  - algorithm: gru()
    why: The descriptor of the sequence is declared under one "If" and used under another, but a variable ends with its block.
    find: 1. If |options|.{{MLGruOptions/returnSequence}} is true, then
    precedes: ': 1. Let |desc1|'
    above: 1. Let |desc1| be null.
    also:
      - find: Let |desc1| be
        replace: Set |desc1| to
      - algorithm: lstm()
        find: 1. If |options|.{{MLLstmOptions/returnSequence}} is true, then
        precedes: ': 1. Let |desc2|'
        above: 1. Let |desc2| be null.
      - algorithm: lstm()
        find: Let |desc2| be
        replace: Set |desc2| to

  - algorithm: matmul()
    why: Infra's "append" adds one item, so the last two sizes end up nested in a list of their own.
    find: '[=list/Append=] « |rowsA|, |colsB| » to |outputShape|'
    replace: '[=list/Extend=] |outputShape| with « |rowsA|, |colsB| »'

  - algorithm: create a pooling operation
    why: Giving `outputSizes` discards `padding`, so the right sizes are refused and wrong ones accepted.
    find: '|options|.{{MLPool2dOptions/outputSizes}} [=map/exists=], or if'
    replace: ''

  - algorithm: create a pooling operation
    why: A step requires `outputSizes` to be smaller than `strides`, which refuses nearly every valid use of it.
    find: 1. If its [=list/items=] are not smaller … {{TypeError}}.
    digest: sha256-1f62f583
    replace: ''

  - algorithm: calculate reduction output sizes
    why: The default for `axes` is declared as a new variable, which ends with its "If". The parameter stays absent.
    find: let |axes| be
    replace: set |axes| to

  - algorithm: resample2d()
    why: Nothing checks that `axes` has two items, and with more the steps read past the end of `sizes` or `scales`.
    find: contains duplicate values,
    replace: contains duplicate values, or if its [=list/size=] is not 2,

  - algorithm: reverse()
    why: The steps use `axes` as a variable, but it is a member of `options`.
    find: '|axes| is not given, then let |axes| be'
    replace: '|options|.{{MLReverseOptions/axes}} does not [=map/exist=], then set it to'
    also:
      - find: '|axes|'
        precedes: contains
        replace: '|options|.{{MLReverseOptions/axes}}'

  - algorithm: reverse()
    why: For invalid `axes` the method returns "failure", which is not an operand, instead of throwing.
    find: return failure
    replace: '[=exception/throw=] a {{TypeError}}'

  - algorithm: split()
    why: A copy of an operand shares its descriptor, so setting one output's size changes the input and every other output.
    find: '|operand| be the result of [=copying an MLOperand=] given |input|'
    replace: '|outputShape| be a [=list/clone=] of |input|''s [=MLOperand/shape=]'
    also:
      - find: '|operand|''s [=MLOperand/shape=]'
        times: 2
        replace: '|outputShape|'
      - find: to |newDimension|
        below: |
          1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s [=MLOperand/dataType=] and |outputShape|.
          1. Let |operand| be the result of [=creating an MLOperand=] given [=this=] and |desc|.

  - algorithm: split()
    why: The number of outputs is declared under two separate conditions, and used after both have ended.
    find: 1. If |splits| is an {{unsigned long}}, then
    precedes: ':'
    above: 1. Let |splitCount| be 0.
    also:
      - find: let |splitCount| be
        times: 2
        replace: set |splitCount| to

  - algorithm: tile()
    why: Nothing checks the repeated sizes, so they can exceed the largest valid dimension.
    find: Let |outputDescriptor| be
    above: 1. If any [=list/item=] in |outputShape| is not a [=valid dimension=], then [=exception/throw=] a {{TypeError}}.

  - algorithm: transpose()
    why: The output is a copy of the input, so its shape is never permuted.
    find: '[=copying an MLOperand=] given |input|'
    replace: '[=creating an MLOperand=] given [=this=] and |desc|'
    also:
      - find: '*Make graph connections:*'
        above: |
          1. Let |outputShape| be an empty [=/list=].
          1. [=list/For each=] |axis| of |options|.{{MLTransposeOptions/permutation}}:
              1. [=list/Append=] |input|'s [=MLOperand/shape=][|axis|] to |outputShape|.
          1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s [=MLOperand/dataType=] and |outputShape|.
