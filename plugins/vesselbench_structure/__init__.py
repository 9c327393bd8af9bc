"""Metrics of shape: centre lines, boundaries, topology and width."""

from functools import partial

from vesselbench import Masks, Metric, hookimpl


def _compute(name: str, masks: Masks) -> float | None:
    from vesselbench_structure import metrics  # `--help` and `list` need no NumPy

    value: float | None = getattr(metrics, name)(masks)
    return value


def _metric(
    name: str, summary: str, higher_is_better: bool = True, citation: str = ""
) -> Metric[Masks]:
    return Metric(name, summary, Masks, partial(_compute, name), higher_is_better, citation)


@hookimpl
def vesselbench_metrics() -> list[Metric[Masks]]:
    """Register the structure metrics."""
    return [
        _metric("cldice", "Centre-line Dice", citation="Shit et al. 2021, arXiv:2003.07311"),
        _metric("hd95", "95th percentile Hausdorff distance, in pixels", False),
        _metric(
            "nsd", "Normalised surface distance", citation="Nikolov et al. 2021, arXiv:1809.04430"
        ),
        _metric("betti0", "Error in the number of pieces", False),
        _metric("betti1", "Error in the number of holes", False),
        _metric(
            "cal",
            "Connectivity × area × length",
            citation="Gegúndez-Arias et al. 2012, doi:10.1109/TMI.2011.2167982",
        ),
        _metric("se_thin", "Sensitivity on thin vessels"),
        _metric("se_thick", "Sensitivity on thick vessels"),
    ]
