"""Against a real one-node SLURM, whose daemons keep all their files in a temporary folder."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from vesselbench import IncompleteRun, VesselbenchError

pytestmark = pytest.mark.slurm

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
KillWait=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs={cores} RealMemory=4000 Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES
PartitionName=cards Nodes=ALL
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
        if not all(map(shutil.which, ("munged", "slurmctld", "slurmd"))):
            pytest.fail("These tests need: apt-get install slurm-wlm munge")
        # A socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o755)
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(
                host=socket.gethostname().partition(".")[0],
                ports=[free_port(), free_port()],
                user=getpass.getuser(),
                folder=folder,
                cores=len(os.sched_getaffinity(0)),
            )
        )
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))

        def start(*command):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)

        files = {
            "socket": "munge.socket",
            "key-file": "key",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        start("munged", "--foreground", *(f"--{k}={folder / v}" for k, v in files.items()))
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle")
        yield
        ask("scancel", "--me")


@pytest.mark.parametrize("method", ["dark", "lean-unet"])
def test_an_array_gives_the_local_scores(bench, method):
    options = {"folds": 3, "budget": "smoke", "device": "cpu"}
    cores = len(os.sched_getaffinity(0))
    there = bench.run(method, "kfold", executor="slurm", cpus=cores, time="0:10:00", **options)
    here = bench.run(method, "kfold", out=bench.out.with_name("local"), **options)
    assert there.trained == 3
    assert there.results[0].per_image == here.results[0].per_image
    assert len(list(bench.out.glob("slurm/*/*_[012]_0_log.out"))) == 3


@pytest.mark.parametrize("cause", ["requeue", "warning of the time limit"])
def test_a_requeued_fit_goes_on_from_its_checkpoint(bench, monkeypatch, cause):
    monkeypatch.setenv("TOY_PAUSE", "2")
    with bench.start(
        "--method", "stepwise", "--protocol", "official", "--executor", "slurm"
    ) as run:
        wait_until(bench.log.with_name("paused").exists)
        job = bench.notes()[0]["job"]
        ask(*(["scontrol", "requeue"] if cause == "requeue" else ["scancel", "-s", "USR2"]), job)
        output, errors = run.communicate(timeout=200)
    assert run.returncode == 0, errors
    assert [note["step"] for note in bench.notes()] == [0, 1, 2, 2, 3]
    local = bench.run("stepwise", out=bench.out.with_name("local")).results[0]
    assert json.loads(output)["results"][0]["per_image"] == local.per_image


def test_a_failed_fit_is_named_with_its_log_and_the_others_finish(bench):
    with pytest.raises(IncompleteRun, match=r"dies on toy failed.*exit code 7.*log\.out") as error:
        bench.run(["dies", "dark"], executor="slurm", cpus=1)
    assert [result.method for result in error.value.run.results] == ["dark"]
    assert Path(str(error.value).split("Its log is ")[1].removesuffix(".")).exists()


def test_only_the_methods_that_can_use_a_gpu_ask_for_one(bench):
    options = {"partition": "cards", "gpus": 1, "cpus": 1, "memory": "1G", "time": 7}
    run = bench.run(["dark", "sociable"], executor="slurm", **options)
    assert [result.device for result in run.results] == ["cpu", "cuda"]
    jobs = ask("squeue", "--states=all", "--partition=cards", "--noheader", "--format=%b %l %m")
    assert sorted(jobs.replace("gres:", "").splitlines()) == ["N/A 7:00 1G", "gpu:1 7:00 1G"]


def test_ctrl_c_cancels_the_array(bench):
    with bench.start("--method", "slow", "--protocol", "loo", "--executor", "slurm") as run:
        wait_until(bench.notes)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.communicate(timeout=30)[1]
    wait_until(lambda: not ask("squeue", "--noheader"), seconds=30)


def test_a_refusal_is_passed_on(bench):
    with pytest.raises(VesselbenchError, match=r"(?s)SLURM refused.*[Ii]nvalid partition"):
        bench.run(executor="slurm", partition="nowhere")
