"""The scripts that benchmarks/scoring.py times: our metrics, written plainly on other libraries.

They decode with Pillow and NumPy, as we do, and compute nothing twice.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Scores = dict[str, float]


def with_scikit_learn(scores: Any, label: Any, fov: Any) -> Scores:
    """Return the default metrics of one image."""
    from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

    scores, label = scores[fov], label[fov]
    tn, fp, fn, tp = confusion_matrix(label, scores >= 0.5).ravel().tolist()
    ranking = {"auc": roc_auc_score(label, scores), "ap": average_precision_score(label, scores)}
    return _from_counts(tp, fp, fn, tn) | ranking


def with_torchmetrics(scores: Any, label: Any, fov: Any) -> Scores:
    """Return the default metrics of one image."""
    import torch
    from torchmetrics.functional import classification

    pair = torch.from_numpy(scores[fov]), torch.from_numpy(label[fov]).long()
    called = (pair[0] >= 0.5).long()
    tp, fp, tn, fn, _ = classification.binary_stat_scores(
        called, pair[1], validate_args=False
    ).tolist()
    return _from_counts(tp, fp, fn, tn) | {
        "auc": classification.binary_auroc(*pair, validate_args=False).item(),
        "ap": classification.binary_average_precision(*pair, validate_args=False).item(),
    }


def with_scikit_image(scores: Any, label: Any, fov: Any) -> Scores:
    """Return the structure metrics of one image. Discs go by distance, SciPy's quickest way."""
    from scipy import ndimage
    from skimage import measure, morphology

    masks = label & fov, (scores >= 0.5) & fov
    scale = max(fov.any(axis=0).sum(), fov.any(axis=1).sum()) / 540
    tolerance, radius = max(1, round(2 * scale)), max(1, round((3 * scale - 1) / 2))
    lines = [morphology.skeletonize(mask) for mask in masks]
    edges = [mask & ~ndimage.binary_erosion(mask) for mask in masks]
    fields = [ndimage.distance_transform_edt(~edge) for edge in edges]
    distances = fields[0][edges[1]], fields[1][edges[0]]
    near = [mask | (field <= tolerance) for mask, field in zip(masks, fields, strict=True)]
    pieces = [measure.label(mask, connectivity=2, return_num=True)[1] for mask in masks]
    holes = [n - measure.euler_number(mask, 2) for n, mask in zip(pieces, masks, strict=True)]
    thick = morphology.isotropic_opening(np.pad(masks[0], 1), radius)[1:-1, 1:-1]
    precision, recall = masks[0][lines[1]].mean(), masks[1][lines[0]].mean()
    area, length = (
        ((a & near[1]) | (b & near[0])).sum() / (a | b).sum() for a, b in (masks, lines)
    )
    return {
        "cldice": 2 * precision * recall / (precision + recall),
        "hd95": max(np.percentile(each, 95) for each in distances),
        "nsd": np.mean(np.concatenate(distances) <= tolerance),
        "betti0": abs(pieces[0] - pieces[1]),
        "betti1": abs(holes[0] - holes[1]),
        "cal": (1 - min(1, abs(pieces[0] - pieces[1]) / masks[0].sum())) * area * length,
        "se_thin": masks[1][masks[0] & ~thick].mean(),
        "se_thick": masks[1][thick].mean(),
    }


def _from_counts(tp: int, fp: int, fn: int, tn: int) -> Scores:
    se, sp, ppv, npv = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn)
    mcc = (tp * tn - fp * fn) / math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    overlaps = {"f1": 2 * tp / (2 * tp + fp + fn), "iou": tp / (tp + fp + fn), "mcc": mcc}
    rates = {"se": se, "sp": sp, "ppv": ppv, "npv": npv, "g": math.sqrt(se * sp)}
    return {"acc": (tp + tn) / (tp + fp + fn + tn), **rates, **overlaps}


def main(peer: str, listing: str) -> None:
    """Print the mean scores of the listed maps, labels and fields of view."""
    measure = globals()[f"with_{peer.replace('-', '_')}"]
    rows = []
    for path, *masks in json.loads(Path(listing).read_text()):
        scores = (
            np.load(path)
            if path.endswith(".npy")
            else np.asarray(Image.open(path)) / np.float32(255)
        )
        rows.append(measure(scores, *(np.asarray(Image.open(m).convert("L")) > 127 for m in masks)))
    print(json.dumps({name: float(np.mean([row[name] for row in rows])) for name in rows[0]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
