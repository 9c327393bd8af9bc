"""Whatever is typed, each parser that we wrote gives a right answer or one of our errors."""

from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import given
from hypothesis import strategies as st

from vesselbench import Case, Setting, VesselbenchError
from vesselbench.boards.entries import parse_entry
from vesselbench.cases.database import Database
from vesselbench.cases.manifest import follow, read_manifest
from vesselbench.cases.names import Names
from vesselbench.cli.options import key_values
from vesselbench.executors.cluster import make_cluster
from vesselbench.folds.splits import named_splits, partition
from vesselbench.models.recipe import resolve_settings
from vesselbench.submissions.pairs import read_pairs
from vesselbench_chase import CHASE
from vesselbench_tcddunet import TCDDUNET

IDS = [f"{number:02}" for number in range(1, 21)]
NAMES = Names({id: Case(id, Path(f"{id}_test.tif"), ()) for id in IDS}, IDS)
FILES = [f"map{letter}.png" for letter in "abcdef"]


def jumbles(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join)


def saved(content):
    (path := Path(mkdtemp()) / "table.csv").write_bytes(content)
    return path


@given(
    st.sampled_from(IDS),
    st.text("abcXYZé _-", max_size=9),
    st.integers(1, 5),
    st.text("abcXYZé _-.", max_size=9),
)
def test_an_id_is_found_whatever_words_stand_around_it(id, before, digits, after):
    assert [match.id for match in NAMES.matches(f"{before}{int(id):0{digits}}{after}.png")] == [id]


@given(st.lists(jumbles("01", "7", "_", "test", ".png", "/", "٣", "²", "İ"), max_size=5))
def test_any_name_matches_only_numbers_that_it_holds(names):
    for name, matches in NAMES.identify(names).items():
        assert all(match.id.lstrip("0") in name for match in matches)


@given(
    st.lists(jumbles("steps", "flips", "tcddunet.", "=", "1", "e9", "-", "nan", "on"), max_size=3)
)
def test_any_set_option_gives_values_of_the_declared_types(texts):
    with suppress(VesselbenchError):
        values = resolve_settings([TCDDUNET], "quick", key_values("--set", "", texts))["tcddunet"]
        assert all(type(values[each.name]) is type(each.default) for each in TCDDUNET.settings)


@given(st.floats() | st.integers() | jumbles("1", ".", "e", "-", "_", "inf"))
def test_a_number_is_refused_or_within_its_limits(value):
    with suppress(VesselbenchError):
        assert Setting("n", 3, minimum=1, maximum=99).parse(value) == float(value) <= 99


@given(st.lists(jumbles("chase", "=", "VAL", "first-8", " ", "all"), max_size=3))
def test_any_split_option_gives_a_split_that_was_named(choices):
    contents = CHASE.read(Path("absent"))
    chase = Database(CHASE, Path(), {case.id: case for case in contents.cases}, contents.splits)
    with suppress(VesselbenchError):
        (part,) = partition([chase], choices)
        assert part.split in ("".join(choices).casefold() or "default")
        assert [image.id for image in part.test] == list(named_splits(chase)[part.split].test)


@given(
    st.permutations(IDS),
    st.sampled_from([",", ";", "\t", ", "]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "file{}id\n", "Our pairs\n\n"]),
)
def test_a_pair_file_is_read_as_it_was_meant(ids, separator, encoding, top):
    pairs = dict(zip(FILES, ids, strict=False))
    text = top.format(separator) + "\r\n".join(f"{f}{separator}{int(i)}" for f, i in pairs.items())
    assert read_pairs(saved(text.encode(encoding)), FILES, NAMES) == pairs


@given(st.binary() | jumbles(*FILES[:2], "01", "2", ",", ";", "\n", '"', "id").map(str.encode))
def test_any_pair_file_pairs_only_known_files_and_ids(content):
    with suppress(VesselbenchError):
        pairs = read_pairs(saved(content), FILES, NAMES)
        assert set(pairs) <= set(FILES)
        assert set(pairs.values()) <= set(IDS)


@given(jumbles("a.png", "train", ",", "\n", '"', "/", "..", "\0"))
def test_a_manifest_without_pictures_gives_no_case(text):
    cases = []
    with suppress(VesselbenchError):
        manifest = read_manifest(saved(f"image,label,split\n{text}".encode()))
        cases = follow(manifest, []) if manifest else []
    assert cases == []


@given(jumbles("1", "0", ":", "-", " ", "\n"))
def test_any_time_is_some_minutes(text):
    with suppress(VesselbenchError):
        assert make_cluster("slurm", "cpu", None, text, None, None, None).minutes >= 1


@given(st.dictionaries(st.sampled_from(["method", "splits", "scores"]), st.text() | st.none()))
def test_an_incomplete_entry_is_refused(fields):
    entry = None
    with suppress(VesselbenchError):
        entry = parse_entry({"kind": "run"} | fields)
    assert entry is None
