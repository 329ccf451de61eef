from pathlib import Path

import pytest

from opspec_model.errors import InputError
from opspec_model.files.text import staged_directory, write_text


def test_staged_files_arrive_together_and_other_files_stay(tmp_path):
    write_text(tmp_path / "mine.txt", "mine")
    with staged_directory(tmp_path) as stage:
        write_text(stage / "new" / "index.html", "new")
        assert not (tmp_path / "new").exists()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["index.html", "mine.txt", "new"]


def test_a_failure_leaves_the_last_output_whole(tmp_path):
    write_text(tmp_path / "index.html", "good")
    with pytest.raises(KeyboardInterrupt), staged_directory(tmp_path) as stage:
        write_text(stage / "index.html", "half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("index.html", "good")]


def test_a_failed_move_undoes_the_others(tmp_path):
    write_text(tmp_path / "a.html", "good")
    (tmp_path / "z.html").mkdir()
    with pytest.raises(InputError, match=r"z\.html: is a folder"), staged_directory(tmp_path) as stage:
        for name in ("a.html", "more/b.html", "z.html"):
            write_text(stage / name, "new")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.html", "z.html"]
    assert (tmp_path / "a.html").read_text() == "good"


def test_errors_name_the_users_path(tmp_path, monkeypatch):
    def fill_the_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError) as caught, staged_directory(tmp_path / "out") as stage:
        write_text(stage / "page" / "index.html", "new")
    assert caught.value.filename == str(tmp_path / "out" / "page" / "index.html")
    assert list(tmp_path.iterdir()) == []
