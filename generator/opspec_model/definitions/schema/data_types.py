"""What a proposal says of a data type that it adds."""

from opspec_model.definitions.schema.fields import Name
from opspec_model.sources.records import Record
from opspec_model.values.data_types import FloatFormat, Overflow


class DataTypeDefinition(Record):
    """A value of MLOperandDataType, where its name does not say all."""

    format: FloatFormat | None = None
    """How a float's bits are laid out, by the name in ml_dtypes. Default: what the type's name stands for."""
    overflow: Overflow | None = None
    """What a cast to a float type makes of an infinity, or of a number past the range.
    `saturate` gives the largest number of that sign. Default: that of the name, or else of the format.
    """
    ops: list[Name] | None = None
    """The only ops in which `types: any` stands for this type too. Default: all of them."""
