"""Against an HTTP server that the tests start on localhost."""

import io
import json
import shutil
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import libarchive
import pytest
from click.testing import CliRunner
from PIL import Image

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.cases.checked import file_hash
from vesselbench.cases.images import read_mask
from vesselbench.cases.inspection import pixel_hash
from vesselbench.cli.main import main

PLUGIN = """
from pathlib import Path
from vesselbench import Case, Contents, Dataset, FileIndex, Split, hookimpl

def read(folder):
    files, ids = FileIndex(folder), ["01", "02"]
    cases = [Case(id, files.find(id + ".png"), (files.find(id + "_label1.png"),)) for id in ids]
    return Contents(cases, {{"default": Split(ids[:1], ids[1:])}})

@hookimpl
def vesselbench_datasets():
    sums = Path(__file__).with_name("sums.csv")
    facts = dict(source="the makers", terms="Be kind", citation="Makers 2020", megabytes=1)
    return [Dataset("open", "Open", read, checksums=sums, downloads=["{site}/all.zip"], **facts)]
"""


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, link=None):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        if link:
            member = tarfile.TarInfo("link")
            member.type, member.linkname = tarfile.SYMTYPE, link
            archive.addfile(member)
    return buffer.getvalue()


def resaved(content, change=lambda image: image):
    change(Image.open(io.BytesIO(content))).save(buffer := io.BytesIO(), "PNG", compress_level=0)
    return buffer.getvalue()


class Makers(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def files(bench):
    names = ["01.png", "02.png", "01_label1.png", "02_label1.png"]
    return {name: (bench.toy / name).read_bytes() for name in names}


@pytest.fixture
def server(bench, install, files, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Makers) as server:
        vars(server).update(status=200, body=zipped(files), withheld=0, asked=[])
        server.site = f"http://127.0.0.1:{server.server_port}"
        site = install("open", {"open_data": PLUGIN.format(site=server.site)})
        rows = ["image,role,sha256,pixels"]
        for path in (bench.toy / name for name in files):
            label = "label" in path.name
            pixels = pixel_hash(read_mask(path)) if label else ""
            rows.append(
                f"{path.name[:2]},{'label1' if label else 'photo'},{file_hash(path)},{pixels}"
            )
        (site / "sums.csv").write_text("\n".join(rows))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def root(tmp_path):
    return tmp_path / "fresh" / "data"


def data(root, *words):
    return CliRunner().invoke(main, ["data", *map(str, words), "--data", str(root)])


def test_a_fetch_tells_the_terms_and_is_not_repeated(server, root):
    assert "data fetch open" in data(root, "list").stdout
    done = data(root, "fetch", "open")
    assert (done.exit_code, done.stdout.split(",")[0]) == (0, "open: verified")
    assert all(word in done.stderr for word in ("Be kind", "Makers 2020", "Downloading open"))
    assert [path.name for path in root.iterdir() if path.is_dir()] == ["open"]
    assert data(root, "fetch", "open").exit_code == 0
    assert (
        data(root, "fetch", "open", "--overwrite", "--mirror", f"{server.site}/m/").exit_code == 0
    )
    assert server.asked == ["/all.zip", "/m/all.zip"]
    assert json.loads(data(root, "check", "--json").stdout)["datasets"][0]["state"] == "verified"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda files: {"withheld": 1000}, "the connection was cut"),
        (lambda files: {"status": 404}, "answered 404"),
        (lambda files: {"body": b"<!DOCTYPE html><p>Sign in"}, "a web page, not an archive"),
        (lambda files: {"body": zipped(files)[:-500]}, "cannot be unpacked"),
        (lambda files: {"body": tarred(files)[:-500]}, "cannot be unpacked"),
        (lambda files: {"body": zipped(files | {"../../out.png": b"x"})}, "leads outside"),
        (lambda files: {"body": zipped(files | {"a\\..\\..\\out.png": b"x"})}, "leads outside"),
        (lambda files: {"body": tarred(files, link="../..")}, "no plain file"),
        (lambda files: {"body": zipped(files | {"a.png": bytes(11_000_000)})}, "far more than"),
        (lambda files: {"body": zipped({"a.zip": zipped({"a": bytes(11_000_000)})})}, "far more"),
        (lambda files: {"withheld": 11_000_000, "body": bytes(99_000)}, "far larger"),
        (lambda files: {"body": zipped(dict(list(files.items())[:3]))}, "02_label1.png is missing"),
        (
            lambda files: {"body": zipped(files | {"02.png": files["02.png"][:999]})},
            "02.png cannot",
        ),
    ],
)
def test_a_bad_download_leaves_no_database(server, files, root, answer, cause):
    vars(server).update(answer(files))
    done = data(root, "fetch", "open")
    assert done.exit_code == 1
    assert cause in done.stderr
    assert "vesselbench data import open" in done.stderr
    assert list(root.parent.rglob("*.png")) == []
    vars(server).update(status=200, body=zipped(files), withheld=0)
    assert vesselbench.fetch_data("open", data=root).state == "verified"


@pytest.mark.parametrize(
    ("change", "state", "code"),
    [(lambda image: image, "unverified", 0), (lambda image: image.rotate(180), "altered", 1)],
)
def test_a_wrong_hash_is_told_and_discards_nothing(server, files, root, change, state, code):
    server.body = zipped(files | {"02_label1.png": resaved(files["02_label1.png"], change)})
    for command in ("fetch", "check"):
        done = data(root, command, "open")
        assert (done.exit_code, done.stdout.split(",")[0]) == (code, f"open: {state}")


def test_drive_is_never_downloaded(root):
    with pytest.raises(VesselbenchError, match=r"never downloaded.*registration.*import drive"):
        vesselbench.fetch_data("drive", mirror="http://127.0.0.1:1", data=root)


def test_archives_within_archives_and_folders_are_imported(server, files, root, tmp_path):
    one, two = ({k: v for k, v in files.items() if k.startswith(id)} for id in ("01", "02"))
    (tmp_path / "a.zip").write_bytes(zipped({"x/in.tgz": tarred(one), "__MACOSX/._in.tgz": b"x"}))
    (tmp_path / "b").mkdir()
    with libarchive.file_writer(str(tmp_path / "b" / "two.7z"), "7zip") as archive:
        for name, content in two.items():
            archive.add_file_from_memory(name.upper(), len(content), content)
    assert "02.png is missing" in data(root, "import", "open", tmp_path / "a.zip").stderr
    copy = vesselbench.import_data("open", [tmp_path / "a.zip", tmp_path / "b"], data=root)
    assert (copy.state, (tmp_path / "b" / "two.7z").exists()) == ("verified", True)


def test_an_earlier_copy_is_never_lost(bench, root, tmp_path):
    assert vesselbench.import_data("Clinic", bench.toy, data=root).images == 6
    (root / "clinic" / "notes.txt").write_text("mine")
    assert "--overwrite" in data(root, "import", "clinic", bench.toy).stderr
    (tmp_path / "bad.zip").write_bytes(b"PK")
    assert data(root, "import", "clinic", tmp_path / "bad.zip", "--overwrite").exit_code == 1
    assert (root / "clinic" / "notes.txt").exists()
    assert data(root, "import", "clinic", bench.toy, "--overwrite").exit_code == 0
    assert [path.read_text() for path in root.glob(".replaced*/notes.txt")] == ["mine"]


def test_a_source_that_cannot_be_read_is_not_blamed_on_the_data_folder(bench, root):
    (bench.toy / "07.png").symlink_to("lost")
    assert "toy cannot be read" in data(root, "import", "clinic", bench.toy).stderr


def test_stare_is_imported_from_its_makers_three_archives(real, root, tmp_path):
    for part in real("stare").folder.iterdir():
        shutil.make_archive(tmp_path / "downloads" / part.name, "tar", part)
    assert vesselbench.import_data("STARE", tmp_path / "downloads", data=root).state == "verified"
