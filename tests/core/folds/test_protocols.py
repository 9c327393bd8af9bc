import pytest
from hypothesis import given
from hypothesis import strategies as st

from vesselbench import VesselbenchError
from vesselbench.folds.protocols import PROTOCOLS, make_cells
from vesselbench.folds.splits import Image, Partition


def part(name, train, test, eyes=1, split="default"):
    images = [Image(name, f"{n:03}", str(n // eyes)) for n in range((train + test) * eyes)]
    if split == "all":
        return Partition(name, split, tuple(images), tuple(images))
    return Partition(name, split, tuple(images[: train * eyes]), tuple(images[train * eyes :]))


A, B, C = part("a", 12, 5), part("b", 3, 4, eyes=2), part("c", 10, 2)
SIZES = st.tuples(st.integers(3, 14), st.integers(2, 6), st.integers(1, 2))


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(st.lists(SIZES, min_size=2, max_size=4))
def test_no_fold_tests_on_a_training_subject_or_on_an_image_twice(protocol, sizes):
    for cell in make_cells(protocol, [part(f"d{i}", *size) for i, size in enumerate(sizes)]):
        assert len(set(cell.test)) == len(cell.test)
        assert {image.dataset for image in cell.test} == {cell.dataset}
        for fold in cell.folds:
            assert {i.person for i in fold.train}.isdisjoint(i.person for i in fold.test)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_order_of_the_databases_changes_no_fold(protocol):
    assert set(make_cells(protocol, [A, B, C])) == set(make_cells(protocol, [C, A, B]))


def test_the_diagonal_of_cross_db_is_official():
    cells = make_cells("cross-db", [A, B, C])
    assert len(cells) == 9
    assert cells[::4] == make_cells("official", [A, B, C])
    assert (cells[1].folds[0].train, cells[1].test) == (A.train, B.test)


def test_cross_db_on_all_images_has_no_diagonal():
    cells = make_cells("cross-db", [part("a", 3, 3, split="all"), part("b", 2, 2, split="all")])
    assert [(c.trained_on, c.dataset, len(c.test)) for c in cells] == [
        (("a",), "b", 4),
        (("b",), "a", 6),
    ]


def test_loo_leaves_both_eyes_out_together():
    (cell,) = make_cells("loo", [B])
    assert [(len(fold.train), len(fold.test)) for fold in cell.folds] == [(12, 2)] * 7


def test_kfold_has_fixed_groups_of_nearly_equal_size():
    (cell,) = make_cells("kfold", [A])
    assert [len(fold.test) for fold in cell.folds] == [4, 4, 3, 3, 3]
    assert cell.test == A.images
    assert [image.id for image in cell.folds[0].test] == ["001", "002", "009", "012"]


def test_the_hybrid_pool_is_the_first_ten_of_each():
    pool = (*A.train[:10], *B.train)
    assert [(c.folds[0].train, c.test) for c in make_cells("hybrid", [A, B])] == [
        (pool, A.test),
        (pool, B.test),
    ]
    a, b = make_cells("hybrid-loo", [A, B])
    assert (a.test, b.test) == (A.train[:10], B.train)
    assert all(set(fold.train) | set(fold.test) == set(pool) for fold in a.folds + b.folds)


def test_unseen_db_trains_on_all_the_others():
    (fold,) = make_cells("unseen-db", [A, B, C])[1].folds
    assert (fold.train, fold.test) == (A.train + C.train, B.test)


@pytest.mark.parametrize(
    ("protocol", "parts", "folds", "message"),
    [
        ("crossdb", [A], None, "Did you mean 'cross-db'"),
        ("unseen-db", [A], None, "at least two databases"),
        ("cross-db", [part("a", 2, 2, split="all")], None, "at least two databases"),
        ("kfold", [B], 8, "from 2 to 7"),
        ("kfold", [B], 0, "from 2 to 7"),
        ("loo", [A], 3, "belongs to --protocol kfold"),
        ("official", [part("a", 0, 3)], None, "no training images"),
        ("official", [part("a", 3, 0)], None, "no test images"),
    ],
)
def test_impossible_requests(protocol, parts, folds, message):
    with pytest.raises(VesselbenchError, match=message):
        make_cells(protocol, parts, folds)
