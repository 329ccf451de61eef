"""The JavaScript that runs in a browser, for the driver and for the pages that opspec writes."""

from importlib.resources import files


def page_script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
