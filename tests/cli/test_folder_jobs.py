import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from functools import partial
from pathlib import Path

import psutil
import pytest
import skimage.data

from segmatch_gui import io
from segmatch_gui.cli import main
from segmatch_gui.cli.frame import run_folder_job

LOCAL = Namespace(scheduler=None)


def scaled(path, factor):
    return {"value": (float(path.read_text()) * factor,)}


@pytest.fixture
def paths(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(8)]
    for number, path in enumerate(paths):
        path.write_text(str(number))
    return paths


def interrupt_after(count, paths, factor):
    seen = []

    def finish(outcome):
        seen.append(outcome.item)
        if len(seen) == count:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_folder_job(partial(scaled, factor=factor), paths, LOCAL, "Scaling", finish=finish)
    return seen


def resumed_and_values(paths, factor):
    done = run_folder_job(
        partial(scaled, factor=factor), paths, LOCAL, "Scaling", finish=lambda outcome: outcome
    )
    outcomes = done.results.values()
    return {each.item for each in outcomes if each.resumed}, [each.result["value"] for each in outcomes]


def test_a_job_resumes_and_then_leaves_nothing(paths, job_cache):
    seen = interrupt_after(3, paths, 2)
    assert resumed_and_values(paths, 2) == (set(seen), [(2 * number,) for number in range(8)])
    assert not list(job_cache.rglob("*.zip"))


def test_no_stale_result_is_used(paths, job_cache):
    interrupt_after(8, paths, 2)
    assert resumed_and_values(paths, 3) == (set(), [(3 * number,) for number in range(8)])
    paths[0].write_text("50")
    resumed, values = resumed_and_values(paths, 2)
    assert (resumed, values[0]) == (set(paths[1:]), (100,))


def test_an_input_of_the_same_size_and_date_is_not_taken_for_the_old_one(paths):
    interrupt_after(8, paths, 2)
    old = paths[0].stat()
    paths[7].replace(paths[0])
    os.utime(paths[0], ns=(old.st_atime_ns, old.st_mtime_ns))
    assert resumed_and_values(paths[:2], 2) == ({paths[1]}, [(14,), (2,)])


def test_results_of_other_code_are_not_used(paths, tmp_path):
    copy = tmp_path / "segmatch_gui"
    shutil.copytree(Path(io.__file__).parents[1], copy, ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "import os, pathlib, segmatch_gui.io as io;"
        "job = io.Job(os.path.getsize, [pathlib.Path('0.txt'), pathlib.Path('1.txt')]);"
        "job.run(lambda outcome: print(outcome.resumed))"
    )

    def resumed():
        homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
        output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | homes)
        return b"True" in output

    assert not resumed() and resumed()
    (copy / "merge" / "pipeline" / "weights.npz").write_bytes(b"fitted again")
    assert not resumed()


def test_a_job_runs_where_no_cache_can_be_written(paths, job_cache):
    (job_cache / "jobs").write_text("a file in the folder's place")
    assert len(resumed_and_values(paths, 2)[1]) == 8


def test_a_bad_file_is_named(paths, capsys):
    paths[2].write_text("two")
    done = run_folder_job(partial(scaled, factor=1), paths, LOCAL, "Scaling")
    assert (done.status, list(done.failures), len(done.results)) == (1, [paths[2]], 7)
    assert "2.txt: could not convert" in capsys.readouterr().err


@pytest.fixture
def cluster(tmp_path_factory):
    """The address of a real scheduler and its two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    contact, processes = folder / "scheduler.json", []

    def start(*words):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *private, "--scheduler-file", contact]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        sockets = [socket for each in processes for socket in psutil.Process(each.pid).net_connections()]
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    cluster, job_cache, tmp_path, monkeypatch, capsys
):
    address, workers = cluster
    monkeypatch.chdir(tmp_path)
    for number in range(16):
        io.write_image(f"in/{number}.png", skimage.data.camera()[20 * number :][:128])
    Path("in/bad.png").write_text("no picture")
    assert main(["segment", "in", "-o", "local", "--sigma", "15"]) == 1
    shutil.rmtree(job_cache / "jobs")

    write_labels = io.write_labels

    def kill_a_worker_then_write(*arguments, **options):
        workers[0].kill()
        write_labels(*arguments, **options)

    monkeypatch.setattr(io, "write_labels", kill_a_worker_then_write)
    capsys.readouterr()
    assert main(["segment", "in", "-o", "remote", "--sigma", "15", "--scheduler", address]) == 1
    errors = capsys.readouterr().err
    assert "1 of 17 failed" in errors and "Resuming" not in errors
    assert workers[0].wait(10) != 0
    local, remote = (
        {file.name: file.read_bytes() for file in Path(name).iterdir()} for name in ("local", "remote")
    )
    assert len(local) == 16 and remote == local

    reports = []
    for where in ([], ["--scheduler", address]):
        assert main(["compare", "in/0.png", "--against", "local", "--json", *where]) == 0
        reports.append(capsys.readouterr().out)
    assert reports[0] == reports[1]

    monkeypatch.setattr("segmatch_gui.io.cluster.code_fingerprint", lambda: "of a later commit")
    assert main(["segment", "in/0.png", "-o", "later.tif", "--scheduler", address]) == 1
    assert "other SegMatch code" in capsys.readouterr().err
