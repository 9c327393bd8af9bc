import errno

import pytest

from vesselbench import VesselbenchError
from vesselbench.files import read_json, write_json, written_whole


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    def fill_the_disk():
        with written_whole(tmp_path / "a.json") as draft:
            draft.write_text("{")
            raise OSError(errno.ENOSPC, "No space left on device")

    write_json(tmp_path / "a.json", 1, {"x": 1})
    with pytest.raises(VesselbenchError, match="No space left"):
        fill_the_disk()
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]
    assert read_json(tmp_path / "a.json", 1) == {"x": 1}


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "Upgrade vesselbench"), ('{"form', "Delete it")]
)
def test_a_later_or_damaged_file_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(VesselbenchError, match=rf"a\.json.*{message}"):
        read_json(tmp_path / "a.json", 1)
