import json
import shutil

import cv2
import numpy as np
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.cases.images import read_mask, read_photo
from vesselbench.cli.main import main
from vesselbench.models.saved import SHIPPED
from vesselbench.submissions.provenance import noted_training


class Clinic:
    """A toy model, one photo with its label, and folders for photos and outputs."""

    def __init__(self, bench, synthetic):
        (self.result,) = bench.run().results
        self.bench, self.fit = bench, bench.out / "fits" / self.result.folds[0].fit
        self.photos, self.out = bench.data.parent / "my phötos", bench.data.parent / "my mäsks"
        self.photos.mkdir()
        case = synthetic["synthetic-wide"].cases["04"]
        self.source, self.rgb = case.photo, read_photo(case.photo)
        self.label = read_mask(case.labels[0])

    def add(self, *names):
        for name in names:
            (self.photos / name).parent.mkdir(exist_ok=True)
            Image.fromarray(self.rgb).save(self.photos / name)

    def segment(self, photos=None, out=None, **options):
        return vesselbench.segment(
            photos or self.photos, out or self.out, **{"model": self.fit} | options
        )

    def command(self, *arguments):
        given = [self.photos, "--out", self.out, "--model", self.fit, *arguments]
        return CliRunner().invoke(main, ["segment", *map(str, given)], catch_exceptions=False)


@pytest.fixture
def clinic(bench, synthetic):
    return Clinic(bench, synthetic)


def f1(mask, label):
    return 2 * (mask & label).sum() / (mask.sum() + label.sum())


def test_it_writes_the_mask_the_probabilities_and_on_request_an_overlay(clinic):
    clinic.add("eye.png")
    (found,) = clinic.segment(model="dark", store=clinic.bench.out, overlay=True).written
    assert [path.name for path in found.outputs] == ["eye.png", "eye.prob.png", "eye.overlay.png"]
    mask, levels = read_mask(found.mask), np.asarray(Image.open(found.probabilities))
    assert levels.dtype == np.uint16
    assert np.array_equal(mask, levels / 65535 >= clinic.result.folds[0].threshold)
    assert f1(mask, clinic.label) == pytest.approx(clinic.result.per_image["04"]["f1"], abs=0.02)
    assert np.array_equal((read_photo(found.overlay) != clinic.rgb).any(axis=2), mask)


def test_every_kind_of_photo_lines_up_as_a_viewer_shows_it(clinic):
    rgb, folder, turned = clinic.rgb, clinic.photos, Image.Exif()
    turned[0x0112] = 6
    lit = rgb.max(axis=2, keepdims=True) > 40
    clinic.add("plain.png")
    Image.fromarray(rgb[..., 1]).save(folder / "grey.png")
    cutout = np.dstack([np.where(lit, rgb, 255), lit * np.uint8(255)])
    Image.fromarray(cutout).save(folder / "white under a clear surround.png")
    Image.fromarray(np.rot90(rgb)).save(folder / "turned.JPG", exif=turned, quality=98)
    cv2.imwrite(folder / "16 bits.png", rgb[..., ::-1] * np.uint16(257))
    cv2.imwrite(folder / "12 bits.png", rgb[..., ::-1] * np.uint16(16))
    tifffile.imwrite(folder / "floats.tif", rgb / np.float32(255), photometric="rgb")
    tags = [(0x0112, "H", 1, 6)]
    tifffile.imwrite(folder / "deep turned.tif", np.rot90(rgb) * np.uint16(257), extratags=tags)
    outcome = clinic.segment()
    assert (len(outcome.written), outcome.problems) == (8, [])
    for each in outcome.written:
        assert f1(read_mask(each.mask), read_mask(clinic.out / "plain.png")) > 0.9, each.photo


def test_bad_files_are_named_and_do_not_stop_the_batch(clinic):
    clinic.add("good.png")
    (clinic.photos / "empty.png").touch()
    (clinic.photos / "cut.png").write_bytes(clinic.source.read_bytes()[:999])
    (clinic.photos / "scan.dcm").write_bytes(bytes(200))
    (clinic.photos / "Thumbs.db").write_bytes(b"litter")
    Image.new("RGB", (300, 300)).save(clinic.photos / "black.png")
    Image.fromarray(clinic.rgb[::9, ::9]).save(clinic.photos / "tiny.png")
    (clinic.bench.out / "nothing").mkdir()
    done = clinic.command(clinic.photos / "absent.jpg", clinic.bench.out / "nothing", "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, len(report["written"]), len(report["problems"])) == (1, 1, 7)
    for name in ("empty.", "cut.", "scan.", "black.", "tiny.", "absent.", "nothing"):
        assert name in done.stderr
    assert {path.name for path in clinic.out.glob("*.png")} == {"good.png", "good.prob.png"}


def test_an_earlier_output_is_replaced_only_on_request(clinic):
    clinic.add("a.png", "b.png")
    clinic.out.mkdir()
    (clinic.out / "a.prob.png").write_text("mine")
    done = clinic.command()
    assert (done.exit_code, "--overwrite" in done.stderr) == (1, True)
    assert (clinic.out / "a.prob.png").read_text() == "mine"
    assert (clinic.out / "b.png").exists()
    assert clinic.command("--overwrite").exit_code == 0
    assert read_mask(clinic.out / "a.prob.png").any()


def test_a_photo_is_never_overwritten_even_through_a_link(clinic):
    clinic.add("a.png")
    clinic.out.symlink_to(clinic.photos)
    with pytest.raises(VesselbenchError, match="would be overwritten"):
        clinic.segment(overwrite=True)
    assert [path.name for path in clinic.photos.iterdir()] == ["a.png"]


def test_outputs_inside_the_folder_of_photos_are_not_taken_for_photos(clinic):
    clinic.add("a.png")
    for _ in range(2):
        assert len(clinic.segment(out=clinic.photos / "masks", overwrite=True).written) == 1


def test_a_fit_from_before_an_edit_of_its_method_still_loads(clinic):
    clinic.add("a.png")
    source = clinic.bench.site / "toy_methods.py"
    source.write_text(source.read_text().replace("[lift]", '[lift, Setting("new", 1)]'))
    assert clinic.segment().problems == []


@pytest.mark.parametrize(
    ("name", "message"),
    [("model/offset", "is damaged"), ("fit.json", "cannot be read"), ("threshold.json", "cannot")],
)
def test_a_damaged_model_is_named(clinic, name, message):
    clinic.add("a.png")
    (clinic.fit / name).write_text("{")
    done = clinic.command()
    assert (done.exit_code, list(clinic.out.glob("*.png"))) == (1, [])
    assert clinic.fit.name in done.stderr
    assert message in done.stderr


def test_a_fit_that_is_unsaved_or_in_doubt_is_refused(clinic):
    clinic.bench.run(["dark", "unsaved"], seed=1)
    for name, message in [("unsaved", "holds no model"), ("dark", "seed 1"), ("dakr", "Did you")]:
        with pytest.raises(VesselbenchError, match=message):
            clinic.segment(model=name, store=clinic.bench.out)


def test_score_knows_what_the_model_has_seen(clinic):
    for photo in clinic.bench.toy.glob("??.png"):
        shutil.copy(photo, clinic.photos)
    clinic.segment()
    options = {"pattern": "*.prob.png", "data": clinic.bench.data}
    assert vesselbench.score(clinic.out, "toy", **options).results[0].trained_on == ["toy"]
    masks = vesselbench.score(clinic.out, "toy", **options | {"pattern": "*.png"}).results[0]
    assert masks.reading["encoding"] == "mask"
    with pytest.raises(VesselbenchError, match="was trained on 3 of the 6"):
        vesselbench.score(clinic.out, "toy", split="all", **options)


def test_the_shipped_model_finds_vessels_and_has_seen_only_chase_and_hrf(clinic):
    clinic.add("eye.png")
    (found,) = vesselbench.segment(clinic.photos, clinic.out).written
    assert f1(read_mask(found.mask), clinic.label) > 0.75
    assert {image.split("/")[0] for image in noted_training(clinic.out)} == {"chase", "hrf"}
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 3e6
