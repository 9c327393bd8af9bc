"""tests/stored holds stores as each released format wrote them. All must open for ever."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vesselbench
from vesselbench.models.store import StoredFit
from vesselbench.predictions.maps import read_maps

STORES = sorted((Path(__file__).parent / "stored").iterdir())
stores = pytest.mark.parametrize("store", STORES, ids=lambda path: path.name)


@stores
def test_a_result_opens_whole(store):
    (path,) = store.glob("results/*")
    stored, result = json.loads(path.read_bytes()), asdict(vesselbench.load_result(path))
    del stored["format"]
    assert {name: result[name] for name in stored} == stored
    assert f"{stored['metrics']['f1']:.4f}" in vesselbench.report(store).text("latex")


@stores
def test_a_model_still_gives_the_map_that_it_gave(store, synthetic, tmp_path):
    (fit,), case = store.glob("fits/*"), synthetic["synthetic-wide"].cases["09"]
    (written,) = vesselbench.segment(case.photo, tmp_path, model=fit).written
    then = read_maps(next(fit.glob("predictions/*")))[0].decide(
        StoredFit(fit).read_threshold().value
    )
    with Image.open(written.mask) as mask:
        now = np.asarray(mask) > 0
    assert (now & then).sum() > 0.95 * (now | then).sum()
