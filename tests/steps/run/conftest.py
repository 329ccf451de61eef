"""A small specification with one op, `mix`, whose steps each test writes."""

import textwrap
from pathlib import Path

import pytest

from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile
from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.interpreter import Interpreter

# The method comes first, so that its first step is on line 3.
METHOD = """\
<details open algorithm>
<summary>The <dfn method for=MLGraphBuilder>mix(|a|, |b|, |axis|, |options|)</dfn> method steps are:</summary>
{steps}
</details>
"""

HELPERS = """
A <dfn>valid dimension</dfn> is an integer greater than zero and in the range of {{long}}.

To <dfn for=MLGraphBuilder>validate operand</dfn> given |builder| and |operand|, return true if
|operand|.{{MLOperand/[[builder]]}} is |builder|, and false otherwise.

<div algorithm>
To <dfn>create an {{MLOperandDescriptor}}</dfn> given |type| and |shape|, run these steps:
    1. Let |made| be a new {{MLOperandDescriptor}}.
    1. Set |made|.{{MLOperandDescriptor/dataType}} to |type|.
    1. Set |made|.{{MLOperandDescriptor/shape}} to a [=list/clone=] of |shape|.
    1. Return |made|.
</div>

<div algorithm>
To <dfn>create an MLOperand</dfn> given |builder| and |descriptor|, run these steps:
    1. Let |made| be a new {{MLOperand}}.
    1. Set |made|.{{MLOperand/[[builder]]}} to |builder|.
    1. Set |made|.{{MLOperand/[[descriptor]]}} to |descriptor|.
    1. Return |made|.
</div>

<div algorithm>
To <dfn lt="stretch-op|stretch">stretch a shape</dfn> given |shape|, an optional |factor|, and |limit|:
    1. If |factor| is not given, then let |factor| be 1.
    1. If |shape|[0] * |factor| is greater than |limit|, then return failure.
    1. Return « |shape|[0] * |factor| ».
</div>

|shape| is <dfn>stretchable</dfn> to |target| if [=stretching=] |shape| and |target|[0] does not fail.
"""

IDL = """
<script type=idl>
enum MLOperandDataType { "float32", "float16", "int32", "uint8" };
enum MLMixMode { "soft", "hard", "even" };
dictionary MLOperandDescriptor { MLOperandDataType dataType; sequence<unsigned long> shape; };
dictionary MLOperatorOptions { USVString label = ""; };
dictionary MLOtherOptions { MLOperand bias; };
dictionary MLMixOptions : MLOperatorOptions {
  MLMixMode mode = "soft";
  MLOperand bias;
  sequence<[EnforceRange] unsigned long> sizes;
  float scale = 0.5;
};
interface MLGraphBuilder {
  MLOperand mix(MLOperand a, MLOperand b, [EnforceRange] unsigned long axis,
                optional MLMixOptions options = {});
};
</script>

<table id=tensor-limits-mix>
  <caption>Tensor limits for {{MLGraphBuilder/mix()}}</caption>
  <thead><tr><th>operand<th>[=/allowed data types=]<th>[=/allowed ranks=]</tr></thead>
  <tr><td>{{a}}<td>{{MLOperandDataType/"float32"}}, {{MLOperandDataType/"float16"}}<td>1 to [=/any rank|N=]
  <tr><td>{{b}}<td>[=/same type as|same as=] {{a}}<td>2
  <tr><td>{{MLMixOptions/bias}}<td>[=/any data type|any=]<td>0 to {{a}}'s shape[-1] - 1
  <tr><td>*output*<td>{{MLOperandDataType/"int32"}}<td>2 or greater
</table>
<table id=tensor-limits-other>
  <caption>Tensor limits for {{MLGraphBuilder/other()}}</caption>
  <tr><td>{{a}}<td>{{MLOperandDataType/"uint8"}}<td>any<td>1<td>1
</table>
"""

RETURN_SHAPE = """
1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |a|'s dataType and |out|.
1. Return the result of [=creating an MLOperand=] given [=this=] and |desc|.
"""


@pytest.fixture(scope="session")
def spec_of():
    known = Spec(TextFile(Path("base.bs"), IDL)).idl

    def make(text, name="made-up.bs", idl=IDL):
        spec = Spec(TextFile(Path(name), text + idl))
        if idl is IDL:
            spec.idl = known  # parsing it takes longer than any test here
        return spec

    return make


@pytest.fixture(scope="session")
def steps(spec_of):
    """The interpreter of `mix` with these steps. If they define |out|, that is the output's shape."""

    def make(text, more="", helpers=HELPERS, fallback=None):
        text = textwrap.dedent(text).strip("\n") + (RETURN_SHAPE if "|out|" in text else "")
        return Interpreter(spec_of(METHOD.format(steps=text) + textwrap.dedent(more) + helpers), fallback)

    make.helpers = HELPERS
    return make


@pytest.fixture(scope="session")
def mix():
    def call(a=(2, 3, 4), b=(3, 4), axis=1, types=("float32", "float32"), **options):
        return Call("mix", {"a": Tensor(types[0], a), "b": Tensor(types[1], b), "axis": axis}, options)

    return call
