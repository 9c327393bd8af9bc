"""Rebuild the model that `segment` uses, from every image of CHASE_DB1 and HRF.

Their terms allow weights to be passed on; those of DRIVE and STARE do not.

Usage: python tools/shipped_model.py [--data DIR] [--out DIR]
"""

import shutil
from dataclasses import replace
from pathlib import Path

import click

from vesselbench.api.fitting import make_jobs, run_jobs
from vesselbench.api.plan import make_plan
from vesselbench.cases.database import data_root, open_databases
from vesselbench.cli.options import data_option, out_option
from vesselbench.cli.progress import progress_display
from vesselbench.files import remove
from vesselbench.folds.protocols import Cell, Fold
from vesselbench.models.fingerprint import source_hash
from vesselbench.models.recipe import Recipe, resolve_settings
from vesselbench.models.saved import SHIPPED
from vesselbench.predictions.devices import choose_devices
from vesselbench.registry import load_registry

METHOD, BUDGET, DATASETS = "lean-unet", "quick", ("chase", "hrf")
# Trained longer and on more strange patches, for other cameras. One view keeps it fast.
CHANGES = {"steps": 5000, "augment": 0.6, "views": 1}


@click.command(help=__doc__)
@data_option
@out_option
def main(data: str | None, out: str) -> None:
    """Fit the model in a store, and copy it into the package."""
    registry = load_registry()
    method = registry.methods[METHOD]
    databases = open_databases(registry.datasets, DATASETS, data_root(data))
    plan = make_plan("official", databases, [], None, observer=1)
    images = tuple(sorted(plan.cases))
    # A fit must predict something. This one map, of a training image, is never scored.
    plan = replace(plan, cells=[Cell(images[0].dataset, (Fold(images, images[:1]),))])
    (device,) = choose_devices([method], "auto")
    settings = resolve_settings([method], BUDGET, CHANGES)[METHOD]
    source = source_hash(registry.methods.origins[METHOD])
    recipe = Recipe(METHOD, settings, BUDGET, 0, device, source)
    (job,) = make_jobs(plan, recipe, Path(out).absolute())
    with progress_display() as progress:
        failures = run_jobs([job], progress).failures
    if failures:
        raise click.ClickException(*failures.values())
    remove(SHIPPED)
    working_files = shutil.ignore_patterns("predictions", "draft.json", ".*")
    shutil.copytree(job.stored.folder, SHIPPED, ignore=working_files)


if __name__ == "__main__":
    main()
