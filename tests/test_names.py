import ast
from collections import Counter

from opspec.project import BUNDLED


def test_a_type_name_has_one_meaning():
    folders = (BUNDLED / name for name in ("opspec", "generator", "validation"))
    # Each backend's adapter names its classes after the devices.
    paths = [path for folder in folders for path in folder.rglob("*.py") if "adapters" not in path.parts]
    nodes = [node for path in paths for node in ast.parse(path.read_text("utf-8")).body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    names.update(node.name.id for node in nodes if isinstance(node, ast.TypeAlias))
    assert names["Graph"] == names["Case"] == 1
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
