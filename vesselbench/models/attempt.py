"""Making a fit's model and recording it, over however many interruptions."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vesselbench.contract.method import Context, Example, Method, Model
from vesselbench.errors import VesselbenchError
from vesselbench.files import remove, written_whole
from vesselbench.models.store import FitRecord, StoredFit

_SECONDS_A_DRAFT = 5


def fit_and_keep(
    method: Method,
    examples: Sequence[Example],
    context: Context,
    stored: StoredFit,
    describe: Callable[[float], FitRecord],
    probe: Callable[[Model], str],
) -> Model:
    """Fit a model, and store it in place of any earlier one that was not the very same.

    `describe` gives the record of a fit that took so many seconds, and `probe` a hash of a
    model's behaviour.
    """
    stored.checkpoints.mkdir(parents=True, exist_ok=True)
    resumed = any(stored.checkpoints.iterdir()) and stored.draft_file.exists()
    drafted = time.perf_counter()
    start = drafted - (stored.read_record(stored.draft_file).fit_seconds if resumed else 0)

    def progress(done: int, total: int) -> None:
        nonlocal drafted
        if (now := time.perf_counter()) - drafted > _SECONDS_A_DRAFT:
            drafted = now
            stored.write_record(describe(now - start), stored.draft_file)
        context.progress(done, total)

    remove(stored.model)
    seed_generators(context.seed)
    context.progress(0, 0)
    model = method.fit(examples, replace(context, progress=progress))
    record = describe(time.perf_counter() - start)
    if not hasattr(model, "predict"):
        raise VesselbenchError(f"fit returned a {type(model).__name__}, which has no predict.")
    if (parameters := getattr(model, "parameter_count", None)) is not None:
        record = replace(record, parameters=int(parameters))

    save = getattr(model, "save", None) if method.load else None
    record = record if save else replace(record, probe=probe(model))
    if save or not stored.record_file.exists() or stored.read_record().probe != record.probe:
        for earlier in (stored.record_file, stored.threshold_file, stored.predictions):
            remove(earlier)
        stored.write_record(record, stored.draft_file)
        if save:
            with written_whole(stored.model) as draft:
                draft.mkdir()
                save(draft)
        stored.write_record(record, stored.record_file)
    return model


def seed_generators(seed: int) -> None:
    """Seed the global generators, for plugins that use them."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
