import json
import shutil

import numpy as np
import pytest
from PIL import Image

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.cases import database as databases
from vesselbench.cases.database import open_databases
from vesselbench.cases.images import read_mask
from vesselbench.folds.protocols import PROTOCOLS
from vesselbench.registry import load_registry

ROLES = {"photo": "", "label": "_label1", "second": "_label2", "fov": "_fov"}
PARTS = {n: "train" if n <= 3 else "test" for n in range(1, 7)}


@pytest.fixture
def own(bench):
    """Lays the toy database out under name patterns, and opens it by its path."""
    folder = bench.data.parent / "My Clinic"

    def lay_out(parts=("train", "test"), **patterns):
        for role, pattern in patterns.items():
            for n in PARTS:
                path = folder / pattern.format(n=n, part=parts[n > 3])
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(bench.toy / f"{n:02}{ROLES[role]}.png", path)
        return folder

    return lay_out


def opened(place):
    return open_databases(load_registry().datasets, [str(place)], place.parent / "none")[0]


def contents(bench, database):
    """Each part's cases, as the toy files that they are copies of."""
    names = {path.read_bytes(): path.stem[2:] or path.stem for path in bench.toy.iterdir()}
    labels = {path.read_bytes(): path.stem for path in bench.toy.glob("*label*")}
    split = database.splits["default"]
    return [
        [[(names | labels)[path.read_bytes()] for path in database.cases[id].files] for id in ids]
        for ids in (split.train, split.test)
    ]


def expected(*roles):
    rows = [[f"{n:02}", *(f"{n:02}" * (r != "fov") + ROLES[r] for r in roles)] for n in PARTS]
    return [rows[:3], rows[3:]]


@pytest.mark.parametrize(
    "patterns",
    [
        {"photo": "images/{n}.png", "label": "labels/{n}.png"},
        {"photo": "all/IMG/img_{n:03}.PNG", "label": "all/Ground Truth/gt_{n}.png"},
        {"photo": "image{n}.png", "label": "label{n}.png"},
        {"photo": "eye {n}.png", "label": "eye {n}_mask.png"},
        {"photo": "images/{n}.png", "label": "masks/{n}.png"},
        {"photo": "images/{n}.png", "label": "manual/{n}.png", "fov": "mask/{n}_mask.png"},
        {"photo": "case{n}/image.png", "label": "case{n}/vessels.png", "fov": "case{n}/fov.png"},
        {"photo": "{part}/images/{n}_{part}.png", "label": "{part}/labels/{n}_manual1.png"},
        {"photo": "{n}.png", "label": "{n}_label1.png", "second": "{n}_label2.png"},
        {"photo": "images/{n}.png", "label": "1st_manual/{n}.png", "second": "2nd_manual/{n}.png"},
        {"photo": "images/{n}.png", "label": "labels/{n}.ah.png", "second": "labels/{n}.vk.png"},
    ],
    ids=lambda patterns: patterns["label"],
)
def test_folders_are_paired_by_name(bench, own, patterns):
    folder = own(**patterns)
    (folder / "Thumbs.db").touch()
    (folder / "._1.png").touch()
    database = opened(folder)
    assert database.name == "my-clinic"
    assert contents(bench, database) == expected(*list(patterns)[1:])


def test_mmsegmentations_validation_part_is_the_test_part(bench, own):
    parts = ("validation", "training")
    folder = own(parts, photo="images/{part}/{n}.png", label="annotations/{part}/{n}.png")
    assert contents(bench, opened(folder)) == expected("label")[::-1]


def test_a_third_part_is_trained_on_and_is_the_val_split(own):
    folder = own(photo="{part}/{n}.png", label="{part}/{n}_gt.png")
    (folder / "val").mkdir()
    for path in folder.glob("train/1*"):
        path.rename(folder / "val" / path.name)
    (copy,) = vesselbench.check_data(str(folder))
    assert (copy.splits["default"], opened(folder).splits["val"].test) == ([3, 3], ["1"])


def test_nnunets_ignored_pixels_count_nowhere(bench, own):
    folder = own(("Tr", "Ts"), photo="images{part}/v_{n}_0000.png", label="labels{part}/v_{n}.png")
    labels = {"background": 0, "vessel": 1, "ignore": 2}
    (folder / "dataset.json").write_text(json.dumps({"labels": labels}), "utf-16")
    for path in folder.glob("labels*/*"):
        levels = read_mask(path).astype(np.uint8)
        levels[:100] = 2
        Image.fromarray(levels).save(path)
    (result,) = bench.run(dataset=str(folder), region="image").results
    assert {id: sum(counts) for id, (counts,) in result.counts.items()} == dict.fromkeys(
        ["v_4", "v_5", "v_6"], 150 * 283
    )
    shutil.rmtree(folder / "labelsTs")
    assert list(opened(folder).cases) == ["v_1", "v_2", "v_3"]


def test_the_meaning_of_masks_is_told_and_never_guessed(own, caplog):
    folder = own(photo="images/{n}.png", fov="masks/{n}.png")
    with pytest.raises(VesselbenchError, match="look like fields of view, not vessels"):
        opened(folder)
    opened(own(label="labels/{n}.png"))
    assert "look like fields of view, and are read so" in caplog.text
    with pytest.raises(VesselbenchError, match="look like vessels, but there are labels too"):
        opened(own(second="masks/{n}.png"))


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("images/2.png", r"2\.png has no photo"),
        ("labels*/2.png", r"(?s)have no label.*2\.png"),
        ("labels1/2.png", r"2\.png lacks a label like"),
        ("fov/2.png", r"2\.png has no field of view"),
    ],
)
def test_a_lost_file_is_named(own, lost, message):
    folder = own(
        photo="images/{n}.png", label="labels1/{n}.png", second="labels2/{n}.png", fov="fov/{n}.png"
    )
    for path in folder.glob(lost):
        path.unlink()
    with pytest.raises(VesselbenchError, match=message):
        opened(folder)


def test_two_eyes_stay_on_one_side(own):
    folder = own(photo="images/{n}.png", label="labels/{n}.png")
    for path in list(folder.glob("*/*")):
        path.rename(path.with_stem(f"{(int(path.stem) + 1) // 2:02}{'RL'[int(path.stem) % 2]}"))
    assert opened(folder).splits["default"].test == ["03L", "03R"]


SUBJECTS = {1: "Zoë", 2: "zoë ", 3: "007", 4: "P4", 5: "p-04", 6: "8"}


@pytest.mark.parametrize(
    ("top", "row", "encoding"),
    [
        ("image,label,subject,split", "images/{n}.png,labels/{n}.png,{subject},{part}", "utf-8"),
        ("Our eyes\n\nSet;Patient ID;GT;File name", "{PART};{subject};{n}.PNG;{n}.png", "utf-16"),
        (
            "photo\tmask\tsubject\tsplit",
            "C:\\x\\images\\{n}.png\tlabels\\{n}.png\t{subject}\t{part}",
            "utf-8-sig",
        ),
        (
            "sep=,\nID, Subject, Split, Image quality",
            '"{n:02}", {subject}, {part}ing, good\n,,,',
            "cp1252",
        ),
    ],
)
def test_a_manifest_gives_subjects_and_splits(bench, own, top, row, encoding):
    folder = own(photo="images/{n}.png", label="labels/{n}.png")
    flipped = {n: "test" if part == "train" else "train" for n, part in PARTS.items()}
    rows = [
        row.format(n=n, subject=SUBJECTS[n], part=p, PART=p.upper()) for n, p in flipped.items()
    ]
    (folder / "manifest.csv").write_text("\n".join([top, *rows]), encoding, newline="\r\n")
    for place in (folder, folder / "manifest.csv"):
        database = opened(place)
        assert (database.name, contents(bench, database)) == ("my-clinic", expected("label")[::-1])
        assert len({case.subject for case in database.cases.values()}) == 4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("images/2.png,labels/9.png,b,test", "line 3: 'labels/9.png' names no picture"),
        ("images/2.png,lost/2.png,b,test", "line 3: 'lost/2.png' names no picture"),
        ("images/2.png,labels/2.png,,test", "line 3: its subject is empty"),
        ("images/2.png,labels/2.png,b,fold 1", "line 3: its split is 'fold 1'"),
        ("images/1.png,labels/1.png,b,test", "the ID 1 is used 2 times"),
        ("images/2.png,labels/2.png,A,test", "shows the same subject"),
    ],
)
def test_a_bad_row_is_named(bench, own, row, message):
    folder = own(photo="images/{n}.png", label="labels/{n}.png")
    (folder / "a.csv").write_text(f"image,label,subject,split\n1.png,1.png,a,train\n{row}")
    with pytest.raises(VesselbenchError, match=message):
        bench.run(dataset=str(folder))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_works_on_a_folder_in_the_data_folder(bench, own, protocol):
    own(photo="images/{n}.png", label="labels/{n}.png").rename(bench.data / "Clinic")
    shutil.copytree(bench.data / "Clinic", bench.data / "Clinic 2")
    others = ["synthetic-narrow"] * (protocol == "unseen-db")
    run = bench.run(protocol=protocol, dataset=["clinic", *others])
    assert (run.results[0].dataset, run.results[0].data_state) == ("clinic", "unverified")
    assert run.results[0].metrics["f1"] > 0.5


def test_a_subject_is_one_however_its_letters_are_composed(own):
    folder = own(photo="images/{n}.png", label="labels/{n}.png")
    (folder / "a.csv").write_text("image,subject\n1.png,Zo\xeb\n2.png,Zoe\u0308\n", "utf-8-sig")
    assert len({case.subject for case in opened(folder).cases.values()}) == 1


def test_too_many_images_are_refused(own, monkeypatch):
    monkeypatch.setattr(databases, "MOST_IMAGES", 5)
    with pytest.raises(VesselbenchError, match="limit of 5 images"):
        opened(own(photo="images/{n}.png", label="labels/{n}.png"))


@pytest.mark.parametrize("layout", ["mmsegmentation", "nnU-Net"])
def test_a_converted_drive_is_drive(real, tmp_path, layout):
    def places(id):
        part = int(id > "20")
        if layout == "nnU-Net":
            end = ("Ts", "Tr")[part]
            return [f"images{end}/DRIVE_0{id}_0000.png", f"labels{end}/DRIVE_0{id}.png"]
        end = ("validation", "training")[part]
        return [f"images/{end}/{id}.png", *(f"annotations/{end}/{id}_manual{n}.png" for n in "12")]

    for id, case in real("drive").cases.items():
        for source, place in zip([case.photo, *case.labels], places(id), strict=False):
            (path := tmp_path / "DRIVE" / place).parent.mkdir(parents=True, exist_ok=True)
            if source == case.photo:
                path.symlink_to(source)
            else:
                Image.fromarray(read_mask(source).astype(np.uint8)).save(path)
    (copy,) = vesselbench.check_data(data=tmp_path)
    assert (copy.dataset, copy.state, copy.splits["default"]) == ("drive", "unverified", [20, 20])

    shutil.copy(tmp_path / "DRIVE" / places("01")[1], tmp_path / "DRIVE" / places("21")[1])
    assert (
        "is the label of image 01, not of 21"
        in vesselbench.check_data(data=tmp_path)[0].problems[0]
    )
