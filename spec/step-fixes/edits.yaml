# Anchored at commit c515210. After a change: opspec experiment step-fixes --upstream CHECKOUT --write
format: 1
edits:
  - algorithm: cast()
    why: The output is a copy of the input, so it keeps the input's data type instead of the one asked for.
    find: '[=copying an MLOperand=] given |input|'
    replace: '[=creating an MLOperand=] given [=this=] and |desc|'
    also:
      - find: '*Make graph connections:*'
        above: |
          1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |dataType| and |input|'s [=MLOperand/shape=].
          1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.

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
        precedes: the result
        replace: Set |desc1| to
      - algorithm: lstm()
        find: 1. If |options|.{{MLLstmOptions/returnSequence}} is true, then
        precedes: ': 1. Let |desc2|'
        above: 1. Let |desc2| be null.
      - algorithm: lstm()
        find: Let |desc2| be
        precedes: the result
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

  - algorithm: concat()
    why: >-
      Nothing checks the whole of the output's shape, so an output can have more elements than any input may, or in
      `expand()` and `tile()` an invalid dimension. Pull request 955 mends the same fault, in one shared algorithm.
    find: '*Make graph connections:*'
    above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
    also:
      - algorithm: conv2d()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: convTranspose2d()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: create an element-wise binary operation
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |descriptor| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: create an element-wise logical operation
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |descriptor| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: expand()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |outputDescriptor| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: gather()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: gatherND()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |outputDesc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: gemm()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: matmul()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: pad()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: create a pooling operation
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: prelu()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |descriptor| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: resample2d()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |desc| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: tile()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |outputDescriptor| returns false, then [=exception/throw=] a {{TypeError}}.
      - algorithm: where()
        find: '*Make graph connections:*'
        above: 1. If [=MLOperandDescriptor/checking dimensions=] given |descriptor| returns false, then [=exception/throw=] a {{TypeError}}.

  - algorithm: gru()
    why: >-
      The hidden states of all steps can be too many for one tensor. The Working Group resolved in issue 949 to refuse
      that even if they are not returned, as pull request 955 also does.
    find: '*Calculate the output shape:*'
    above: 1. If |steps| * |numDirections| * |batchSize| * |hiddenSize| is not a [=valid dimension=], then [=exception/throw=] a {{TypeError}}.
    also:
      - algorithm: lstm()
        find: '*Calculate the output shape:*'
        above: 1. If |steps| * |numDirections| * |batchSize| * |hiddenSize| is not a [=valid dimension=], then [=exception/throw=] a {{TypeError}}.

  - algorithm: create an argMin/argMax operation
    why: The operator is not given an argument on which its result depends, so the graph does not say what to compute.
    follows: operation, given
    find: '|options|'
    replace: '|axis| and |options|'
    also:
      - algorithm: cumulativeSum()
        find: operation and |options|
        replace: operation, given |axis| and |options|
      - algorithm: tile()
        follows: operation, given
        find: '|options|'
        replace: '|repetitions| and |options|'

  - algorithm: dequantizeLinear()
    why: "`scale` and `zeroPoint` are no inputs of the operator, so `build()` leaves them out of the graph."
    find: '[=operator/input=] to |input|'
    replace: '[=operator/inputs=] to |input|, |scale|, and |zeroPoint|'
    also:
      - algorithm: quantizeLinear()
        find: '[=operator/input=] to |input|'
        replace: '[=operator/inputs=] to |input|, |scale|, and |zeroPoint|'

  - algorithm: pad()
    why: Every other operator has its method's name, but this one is called "padding".
    find: '"padding"'
    replace: '"pad"'

  - algorithm: create a context
    why: A context that is made from a `GPUDevice` gets no `[[lost]]` promise, which nearly every method then asks about.
    find: '"[=context type/webgpu=]".'
    replace: |-
      "[=context type/webgpu=]".
      1. Set |context|.{{MLContext/[[lost]]}} to [=a new promise=] in |realm|.

  - algorithm: createTensor()
    why: Unlike `createConstantTensor()`, it does not check its descriptor, so a tensor can have a dimension of 0.
    find: Let |tensor| be
    above: 1. If [=MLOperandDescriptor/checking dimensions=] given |descriptor| returns false, then return [=a new promise=] in |realm| [=rejected=] with a {{TypeError}}.

  - algorithm: lose
    why: The steps look for the graphs and tensors of "this", but no method is running when the user agent loses a context.
    follows: equals
    find: '[=this=]'
    times: 2
    replace: '|context|'

  - algorithm: build()
    why: >-
      It looks for a destroyed constant tensor only among the outputs, where the step before has refused every constant.
      So a graph can be built on memory that is released.
    find: 1. If |operand|.{{MLOperand/[[constantTensor]]}} exists and |operand|.{{MLOperand/[[constantTensor]]}}.{{MLTensor/[[isDestroyed]]}} is true, then return [=a new promise=] in |realm| [=rejected=] with a {{TypeError}}.
    precedes: 1. Let |operands| be
    replace: ''
    also:
      - find: '[=queue/Dequeue=] |operand| from |queue|.'
        replace: |-
          [=queue/Dequeue=] |operand| from |queue|.
          1. If |operand|.{{MLOperand/[[constantTensor]]}} exists and |operand|.{{MLOperand/[[constantTensor]]}}.{{MLTensor/[[isDestroyed]]}} is true, then return [=a new promise=] in |realm| [=rejected=] with a {{TypeError}}.
