import pytest

from opspec_model.files import staged_directory, write_text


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
