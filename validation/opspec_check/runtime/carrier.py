"""Carries values between JavaScript and Python, as JSON. An operand stays here, and goes by its number."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from opspec_model.values.js_values import BigInt, JsObject, PlatformObject, Primitives, Special
from opspec_model.values.operand import Buffer, Operand

_text_of = cache(lambda path: path.read_text(encoding="utf-8"))


def connect(engine: Any, script: Path, host: Any) -> Any:
    """Return the result of a script of ours, which is a function of `{pack, unpack}` and of `host`."""
    engine.add_callable("$host", host)
    carrier = _text_of(Path(__file__).with_suffix(".js"))
    result = engine.eval(f"({_text_of(script)})({carrier}, $host)")
    engine.eval("delete globalThis.$host")
    return result


class Carrier:
    def __init__(self) -> None:
        self.operands: list[Any] = []
        """The operands, and any other objects of WebNN's interfaces, by their numbers."""
        self._numbers: dict[PlatformObject, int] = {}

    def pack(self, value: Any) -> Any:
        match value:
            case Operand():
                self.operands.append(value)
                return {"operand": [len(self.operands) - 1, value.data_type, value.shape]}
            case PlatformObject():
                if self._numbers.setdefault(value, len(self.operands)) == len(self.operands):
                    self.operands.append(value)
                return {"instance": [self._numbers[value], value.kind]}
            case Buffer():
                return {"buffer": list(value.content)}
            case list() | tuple():
                return [self.pack(item) for item in value]
            case dict():
                return {"object": {key: self.pack(item) for key, item in value.items()}}
            case int() if isinstance(value, BigInt) or abs(value) > 2**53:
                return {"bigint": str(value)}
            case float() if not math.isfinite(value):
                return {"number": json.dumps(value)}
            case Special():
                return {"special": value.name}
        return value

    def unpack(self, value: Any) -> Any:
        # Class patterns are slow, and nearly every value is of one of these kinds.
        if (kind := type(value)) is list:
            return [self.unpack(item) for item in value]
        if kind is not dict:
            return float(value) if kind is int else value
        match value:
            case {"operand": index}:
                return self.operands[index]
            case {"object": members, "primitives": [number, text]}:
                converting = JsObject(self.unpack({"object": members}))
                converting.primitives = Primitives(self.unpack(number), text)
                return converting
            case {"object": members}:
                return {key: self.unpack(item) for key, item in members.items()}
            case {"number": text}:
                return float(text)
            case {"bigint": text}:
                return BigInt(text)
            case {"special": name}:
                return Special[name]
            case {"buffer": [kind, content]}:
                return Buffer(kind, bytes(content))
        return value
