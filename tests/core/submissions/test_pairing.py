import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vesselbench import Case, Dataset, Split, VesselbenchError
from vesselbench.cases.database import Database
from vesselbench.submissions.pairing import pair


def database(photos, **splits):
    cases = {id: Case(id, Path(photo), (), subject=id) for id, photo in photos.items()}
    return Database(Dataset("it", "", None), Path(), cases, splits)


IDS = [f"{n:02}" for n in range(1, 41)]
DRIVE = database(
    {id: f"{id}_{'test' if id < '21' else 'training'}.tif" for id in IDS},
    default=Split(IDS[20:], IDS[:20]),
)


def paired(files, source=DRIVE, pairs=None):
    split = source.splits["default"]
    return pair(files, source, split.test, split.train, pairs)


@pytest.mark.parametrize(
    "form",
    [
        "{0:02}_test.png", "{0:02}.png", "{0}_pred.png", "pred_{0:02}_test.PNG", "{0:03}.npy",
        "unet2_{0}.png", "{0:02}_manual1.gif", "DRIVE_{0:03}_0000.png", "{1}_{0:02}.png",
        "fold1_epoch10_{0}_512.tif", "{0:02}_dice0.{1}.png", "seg{0}.png", "{0:02}/prob.png",
        "résultat ({0}).png",
    ],
)  # fmt: skip
def test_files_are_paired_by_id_and_not_by_order(form):
    expected = {f"{n:02}": form.format(n, n * 7 % 20) for n in range(1, 21)}
    pairing = paired(sorted(expected.values()))
    assert (pairing.names, pairing.faults) == (expected, [])


@pytest.mark.parametrize(
    "names",
    [
        {"im0001": "im0001_prob.npy", "im0139": "im0139_prob.npy"},
        {"im0001": "0001.png", "im0139": "139.png"},
        {"Image_01L": "image_01l.png", "Image_01R": "image_01r.png"},
        {"Image_01L": "pred_1L.png", "Image_01R": "pred_1R.png"},
        {"01_h": "01_H.png", "01_dr": "1_dr.png", "01_g": "01g.png"},
    ],
)
def test_other_databases_ids(names):
    source = database({id: f"{id}.jpg" for id in names}, default=Split([], list(names)))
    assert paired(list(names.values()), source).names == names


def test_a_photo_name_that_both_parts_have_means_the_test_image():
    fives = database(
        {"train_1_A": "1_A.png", "test_1_A": "1_A.png"}, default=Split(["train_1_A"], ["test_1_A"])
    )
    assert paired(["1_A.png"], fives).names == {"test_1_A": "1_A.png"}
    assert len(paired(["test/1_A.png", "train/1_A.png"], fives).names) == 2


def test_counting_from_zero_is_refused():
    missing, unknown = paired([f"{n}.png" for n in range(20)]).faults
    assert "images: 20." in missing
    assert "0.png" in unknown
    assert "--pairs" in unknown
    assert "0.png" in paired([f"{n}.png" for n in range(40)]).faults[0]


def test_two_numbers_that_could_both_be_the_id_are_not_guessed_between():
    with pytest.raises(VesselbenchError, match="could be image"):
        paired([f"{n}_{21 - n}.png" for n in range(1, 21)])


def test_missing_images_name_the_split_that_matches():
    (fault,) = paired([f"{id}.png" for id in ("24", "28", "32", "36", "40")]).faults
    assert "01, 02, 03" in fault
    assert "match the test part of --split val" in fault


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5, unique=True))
def test_any_names_give_a_pairing_or_a_message(files):
    try:
        pairing = paired(files)
    except VesselbenchError:
        return
    assert set(pairing.names.values()) <= set(files)
    assert pairing.faults


def test_several_files_for_an_image_need_a_pattern(maps):
    maps.save("{}_prob.png")
    maps.save("{}_prob_inv.png", lambda levels: ~levels)
    maps.save("{}_mask.png", lambda levels: levels >= 128)
    for pattern in ("*_prob.png", "*_prob_inv.png", "*_mask.png"):
        assert f"--pattern '{pattern}' (3 files)" in maps.refusal()
    assert maps.found(pattern="*_PROB.png") == maps.expected()
    assert "matches 'x*'" in maps.refusal(pattern="x*")


def test_other_files_are_never_opened(maps):
    maps.save()
    maps.save("overlays/{}.png", lambda levels: ~levels)
    for name in ("04.json", "04.pkl", "Thumbs.db", "._04.png", "loss.png"):
        (maps.folder / name).write_bytes(b"rubbish")
    assert maps.found() == maps.expected()


def test_a_folder_with_nothing_usable_is_named(maps):
    assert f"{maps.folder} holds no maps" in maps.refusal()
    (maps.folder / "04.pt").touch()
    assert "only .pt" in maps.refusal()
    assert "is not a folder" in maps.refusal(maps.folder / "04.pt")
    maps.save("first.png", ids=["04"])
    assert "Check --dataset" in maps.refusal()


FILES = {f"{n + 1:02}": f"{n}.png" for n in range(20)}


def table(row="{file},{id}", head="", end="\n", encoding="utf-8"):
    rows = [
        row.format(file=file, id=id, n=int(id), stem=file[:-4], up=file.upper())
        for id, file in FILES.items()
    ]
    return (head + end.join(rows) + end).encode(encoding)


@pytest.mark.parametrize(
    "content",
    [
        table(),
        table(head="File,ID\r\n", end="\r\n", encoding="utf-8-sig"),
        table("{file}\t{id}", head="file\tid\n", encoding="utf-16"),
        table("{file};{n}", head="Zuordnung für DRIVE;\n;\nDatei;Bild\n", encoding="cp1252"),
        table("{id}, {up}", end="\n\n"),
        table("{file} {id}", end="\r"),
        table('"C:\\maps\\{file}","{id}_test.tif",', head="sep=,\n"),
        table("{stem},{n}"),
        table("{stem},{file},{id},a note", head=",file,image,note\n"),
        table() + b",\nmade by hand,\n",
        codecs.BOM_UTF16_BE + table(encoding="utf-16-be"),
    ],
)
def test_a_table_of_pairs_however_it_was_saved(tmp_path, content):
    (tmp_path / "pairs.csv").write_bytes(content)
    pairing = paired(list(FILES.values()), pairs=tmp_path / "pairs.csv")
    assert (pairing.names, pairing.faults) == (FILES, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table().replace(b"7.png,08", b"7.png,88"), "line 8: '88' is no image's ID"),
        (table().replace(b"\n7.png", b"\nseven.png"), "line 8: 'seven.png'"),
        (table() + b"7.png,09\n", "7.png is already image 08"),
        (table().replace(b"7.png,08", b"7.png,09"), "09: 7.png, 8.png"),
        (b"1,0.png,02\n2,1.png,01\n", "More than one column"),
        (b"file,id\n", "No row"),
    ],
)
def test_a_faulty_table_of_pairs(tmp_path, content, cause):
    (tmp_path / "pairs.csv").write_bytes(content)
    with pytest.raises(VesselbenchError, match=cause):
        paired(list(FILES.values()), pairs=tmp_path / "pairs.csv")
