import pytest

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.scores.consistency import Figure, Finding, examine, parse_figures, verdict


@pytest.mark.parametrize(
    ("typed", "value", "tolerance"),
    [
        ("0.9500", 0.95, 1e-4),
        (".95", 0.95, 0.01),
        ("95.0", 0.95, 1e-3),
        ("95,00 %", 0.95, 1e-4),
        (0.9698, 0.9698, 1e-4),
        ("0.123456789", 0.123456789, 1e-6),
    ],
)
def test_the_digits_typed_give_the_rounding(typed, value, tolerance):
    assert parse_figures({"acc": typed})["acc"] == Figure(value, pytest.approx(tolerance))


@pytest.mark.parametrize("typed", ["", "high", "-0.5", "101", "nan", "0.9.5"])
def test_what_is_no_score(typed):
    with pytest.raises(VesselbenchError, match="--se takes a score"):
        parse_figures({"se": typed})


@pytest.mark.parametrize("region", ["fov", "image"])
@pytest.mark.parametrize("aggregate", ["mean", "pooled"])
def test_true_scores_are_traced_to_their_region(maps, region, aggregate):
    scores = maps.score(maps.levels, region=region, aggregate=aggregate).metrics

    def audit(digits):
        typed = {name: f"{scores[name]:.{digits}f}" for name in ("acc", "se", "sp")}
        return vesselbench.audit("toy", **typed, data=maps.bench.data)

    assert audit(4).verdict == region
    assert Finding(region, aggregate, "possible") in audit(4).findings
    assert audit(1).verdict == "both"


def test_an_accuracy_above_both_rates_fits_neither(bench):
    audit = vesselbench.audit("toy", acc="0.99", se="0.70", sp="0.90", data=bench.data)
    assert str(audit).count("impossible") == 4
    assert audit.verdict == "neither"


def test_it_cannot_tell_where_the_mask_or_the_average_is_in_doubt():
    counts = [(10_000, 90_000)] * 3
    near, far = (
        parse_figures({"acc": acc, "se": "0.7000", "sp": "0.9800"}) for acc in ("0.9530", "0.9600")
    )
    assert examine(near, counts, "fov", "mean", region_is_ours=False).answer == "impossible"
    assert examine(near, counts, "fov", "mean", region_is_ours=True).answer == "cannot tell"
    assert examine(far, counts, "fov", "mean", region_is_ours=True).answer == "impossible"
    assert examine(far, [*counts, (0, 9)], "fov", "mean", False).answer == "cannot tell"
    assert (
        verdict([Finding("fov", "mean", "cannot tell"), Finding("image", "mean", "possible")])
        == "cannot tell"
    )


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("0.9698", "0.8258", "0.9838"), "image"),
        (("0.9421", "0.7560", "0.9696"), "fov"),
        (("0.9354", "0.3240", "0.9870"), "neither"),
    ],
    ids=["TCDDU-Net", "LC-KSVD", "LC-KSVD from STARE"],
)
def test_the_papers_drive_rows(real, row, expected):
    figures = dict(zip(("acc", "se", "sp"), row, strict=True))
    assert vesselbench.audit("drive", **figures, data=real("drive").folder).verdict == expected
