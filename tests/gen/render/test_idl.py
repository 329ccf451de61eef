import widlparser

from opspec_gen.render import idl

# From the proposal's text, not from the definitions.
SUMMING = {
    *("matmul", "gemm", "conv2d", "convTranspose2d", "gru", "gruCell", "lstm", "lstmCell", "softmax"),
    *(
        "reduceL1",
        "reduceL2",
        "reduceLogSum",
        "reduceLogSumExp",
        "reduceMean",
        "reduceSum",
        "reduceSumSquare",
    ),
    *("layerNormalization", "instanceNormalization", "averagePool2d", "l2Pool2d", "cumulativeSum"),
}


def test_the_option_and_its_limits_are_on_each_op_that_sums_and_on_no_other(model):
    text = idl.whole(model.with_proposals(["accumulation-precision"]))
    parsed = {construct.name: construct for construct in widlparser.Parser(text).constructs}

    def members(name):
        parent = parsed[name].inheritance
        return {member.name for member in parsed[name].members} | (members(parent.base) if parent else set())

    options = {
        m.name: str(m.arguments[len(m.arguments) - 1].type).strip() for m in parsed["MLGraphBuilder"].members
    }
    limits = {m.name: str(m.type).strip() for m in parsed["MLOpSupportLimits"].members}
    assert {op for op in options if "accumulatorType" in members(options[op])} == SUMMING
    assert {op for op in limits if "accumulatorTypes" in members(limits[op])} == SUMMING
    assert all("output" in " ".join(members(name)) for name in limits.values())
    assert max(map(len, text.split("\n"))) <= 88


def test_todays_idl_has_no_trace_of_a_proposal(model):
    text = idl.whole(model.with_proposals([])).lower()
    assert "accumulator" not in text and "conv3d" not in text
