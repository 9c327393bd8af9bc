import gzip

import numpy as np
import pytest
from PIL import Image

from vesselbench import VesselbenchError
from vesselbench.cases import files
from vesselbench.cases.images import read_mask, read_photo

MASK = np.zeros((32, 48), dtype=bool)
MASK[8:16] = MASK[:, 8:16] = True
BYTES = MASK * np.uint8(255)
PHOTO = np.random.default_rng(0).integers(0, 256, (32, 48, 3), dtype=np.uint8)


def paletted(indices, *colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette([level for colour in colours for level in colour])
    return image


def coloured(background, vessel):
    return Image.fromarray(np.where(MASK[..., None], vessel, background).astype(np.uint8))


MASKS = {
    "0-255.png": Image.fromarray(BYTES),
    "0-1.png": Image.fromarray(MASK.astype(np.uint8)),
    "0-2.png": Image.fromarray(MASK * np.uint8(2)),
    "one-in-red.png": coloured((0, 0, 0), (1, 0, 0)),
    "1-bit.png": Image.fromarray(MASK),
    "1-bit.tif": Image.fromarray(MASK),
    "16-bit.png": Image.fromarray(MASK * np.uint16(65535)),
    "255-in-16-bits.png": Image.fromarray(MASK * np.uint16(255)),
    "float.tif": Image.fromarray(np.where(MASK, 0.9, 0.2).astype(np.float32)),
    "grey-edges.png": Image.fromarray(np.where(MASK, 128, 127).astype(np.uint8)),
    "rgb.tif": Image.fromarray(BYTES).convert("RGB"),
    "rgba.png": Image.fromarray(BYTES).convert("RGBA"),
    "la.png": Image.fromarray(BYTES).convert("LA"),
    "plain.gif": Image.fromarray(BYTES),
    "lossy.jpg": Image.fromarray(BYTES).convert("RGB"),
    "white-first.png": paletted(~MASK, (255, 255, 255), (0, 0, 0)),
    "red-and-green.png": paletted(MASK, (128, 0, 0), (0, 128, 0)),
    "purple-and-yellow.png": coloured((68, 1, 84), (253, 231, 37)),
    "black-ink-on-clear.png": coloured((0, 0, 0, 0), (0, 0, 0, 255)),
    "white-ink-on-clear.png": coloured((255, 255, 255, 0), (255, 255, 255, 255)),
}


@pytest.mark.parametrize("name", MASKS)
def test_one_mask_saved_in_many_ways_reads_the_same(tmp_path, name):
    MASKS[name].save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name), MASK)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("level", [0, 255])
def test_empty_and_full_masks(tmp_path, mode, level):
    Image.new("L", (4, 3), level).convert(mode).save(tmp_path / "m.png")
    assert np.array_equal(read_mask(tmp_path / "m.png"), np.full((3, 4), level > 0))


def test_dark_class_numbers_are_not_read_as_an_empty_mask(tmp_path):
    Image.fromarray(PHOTO[..., 0] % 4).save(tmp_path / "m.png")
    with pytest.raises(VesselbenchError, match="several dark levels, from 0 to 3"):
        read_mask(tmp_path / "m.png")


def test_a_mask_with_a_clear_surround(tmp_path):
    opacity = np.full_like(BYTES, 255)
    opacity[-2:, -2:] = 0
    Image.fromarray(np.dstack([BYTES, BYTES, BYTES, opacity])).save(tmp_path / "m.png")
    assert np.array_equal(read_mask(tmp_path / "m.png"), MASK)


@pytest.mark.parametrize("name", ["photo.png", "photo.gif"])
def test_a_colour_picture_is_not_taken_for_a_mask(tmp_path, name):
    Image.fromarray(PHOTO).save(tmp_path / name)
    with pytest.raises(VesselbenchError, match="colour picture"):
        read_mask(tmp_path / name)


def test_photos_that_are_packed_rgba_grey_or_deep(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "p.ppm")
    (tmp_path / "p.ppm.gz").write_bytes(gzip.compress((tmp_path / "p.ppm").read_bytes()))
    Image.fromarray(PHOTO).convert("RGBA").save(tmp_path / "rgba.png")
    assert np.array_equal(read_photo(tmp_path / "p.ppm.gz"), PHOTO)
    assert np.array_equal(read_photo(tmp_path / "rgba.png"), PHOTO)
    grey = PHOTO[..., 1]
    for bits, plane in [(8, grey), (12, grey * np.uint16(16)), (16, grey * np.uint16(257))]:
        Image.fromarray(plane).save(tmp_path / f"{bits}.png")
        assert np.allclose(read_photo(tmp_path / f"{bits}.png"), grey[..., None], atol=1)


def test_a_photo_is_turned_as_a_viewer_shows_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PHOTO).save(tmp_path / "p.png", exif=exif)
    assert np.array_equal(read_photo(tmp_path / "p.png"), np.rot90(PHOTO, -1))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("ending", ["png", "jpg", "tif", "gif", "ppm"])
@pytest.mark.parametrize("kept", [0, 0.002, 0.6])
def test_a_cut_off_file_is_named(tmp_path, ending, kept):
    path = tmp_path / f"cut.{ending}"
    Image.fromarray(PHOTO).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(VesselbenchError, match=path.name):
        read_photo(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_001, 60_000])
def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "huge.ppm").write_bytes(b"P6 %d %d 255 " % (side, side))
    with pytest.raises(VesselbenchError, match="100 megapixels"):
        read_photo(tmp_path / "huge.ppm")


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    (tmp_path / "a.ppm.gz").write_bytes(gzip.compress(bytes(2000)))
    with pytest.raises(VesselbenchError, match="larger than the limit"):
        read_photo(tmp_path / "a.ppm.gz")
