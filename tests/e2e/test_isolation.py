"""Private views, and each step down from them, as root and as an ordinary user."""

import glob
import json
import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest
from support import JOSTLE, PYTEST_7, Project, need

NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
IS_ROOT = os.geteuid() == 0

# Limits set inside a user namespace apply only there. This is what Docker's defaults amount to.
NO_NAMESPACES = [
    *("unshare", "-Ur", "sh", "-c"),
    'for kind in user mnt net; do echo 0 > /proc/sys/user/max_${kind}_namespaces; done; exec "$@"',
    "sh",
]

LITTERING = """
    import os, pathlib, shutil, socket, tempfile, time

    def test_starts_clean_and_litters():
        for folder in (".", tempfile.gettempdir(), *os.environ.get("ALSO", "").split()):
            (pathlib.Path(folder) / os.environ["LITTER"]).mkdir()
        pathlib.Path("data/kept.txt").unlink()
        shutil.rmtree("data")
        os.mkdir("data")
        assert os.listdir("data") == []
"""

POLLUTED_ON_DISK = """
    import os

    def test_victim():
        assert not os.path.exists("left")

    def test_polluter():
        open("left", "w").close()
"""


class Account(Project):
    """A project, a home and a copy of jostle that belong to one user."""

    def __init__(self, top, prefix):
        super().__init__(top / "project")
        self.top, self.prefix = top, prefix
        self.home = top / "home"
        self.home.mkdir()
        self.program = shutil.copy(JOSTLE, top)
        self.env.update(
            HOME=str(self.home), LITTER=f"litter-{top.name}", PATH="/usr/bin:/bin:/usr/sbin"
        )
        self.env.pop("TMPDIR", None)
        self.write("data/kept.txt", "kept")

    def call(self, command, *args, within=(), exits=0):
        """Returns the JSON report, and what jostle said on the way."""
        if self.prefix:
            self.run("chown", "-R", f"{NOBODY}:{NOBODY}", self.top, exits=0)
        argv = [*self.prefix, *within, self.program, command, "-f", "json", *args, "--", PYTEST_7]
        done = self.run(*argv, exits=exits)
        return json.loads(done.stdout), done.stderr

    def files(self):
        found = [*self.path.rglob("*"), *self.home.rglob("*")]
        return {str(path): path.stat().st_mtime_ns for path in found if ".jostle" not in str(path)}


@pytest.fixture(params=["root", "user"] if IS_ROOT else ["user"])
def account(request):
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        os.chmod(top, 0o755)
        yield Account(Path(top), AS_NOBODY if IS_ROOT and request.param == "user" else [])


def test_each_trial_has_its_own_files_and_ports(account):
    account.env["ALSO"] = str(account.home)
    account.write(
        "test_a.py",
        LITTERING
        + f"""
    def test_usual_path_user_and_port():
        assert (os.getcwd(), os.getuid()) == ("{account.path}", os.stat(".").st_uid)
        with socket.create_server(("127.0.0.1", 47812)):
            time.sleep(0.3)
    """,
    )
    before = account.files()
    report, said = account.call("run", "-r4", "-j3")
    assert [run["totalPassed"] for run in report["runs"]] == [2] * 4
    assert report["trials"] == 4
    assert "trials share" not in said and "copy" not in said
    assert account.files() == before
    assert not os.path.exists(f"/tmp/{account.env['LITTER']}")


def test_forks_get_their_own_views_and_no_privileges(account):
    unprivileged = """
    def test_cannot_write_what_is_read_only():
        os.chmod("data/kept.txt", 0o444)
        assert os.getuid() == 0 or not os.access("data/kept.txt", os.W_OK, effective_ids=True)
        assert os.getuid() == 0 or "CapEff:\\t0000000000000000" in open("/proc/self/status").read()
    """
    logged = """
    def test_says_how_it_started(capfd):
        with capfd.disabled():
            print("forked" if "jostle_server" in __import__("sys").modules else "fresh", flush=True)
    """
    account.write("test_a.py", POLLUTED_ON_DISK + unprivileged + logged)
    report, _ = account.call("investigate", "victim", "--factors", "order", "--keep-all", exits=1)
    assert report["diagnoses"][0]["culprits"] == ["test_a.py::test_polluter"]
    assert [test["name"] for test in report["analysis"]["flakyTests"]] == ["test_victim"]
    assert any("forked" in log.read_text() for log in account.path.glob(".jostle/kept/*/*/*.log"))
    assert not (account.path / "left").exists()


def test_keeping_what_failing_trials_wrote(account):
    account.write(
        "test_a.py", "def test_a():\n    open('clue', 'w').write('here')\n    assert False"
    )
    _, said = account.call("run", "-r1", "--keep-on-fail", exits=1)
    assert ".jostle/kept" in said
    assert {clue.read_text() for clue in account.path.glob(".jostle/kept/*/*/project/clue")} == {
        "here"
    }


def test_renaming_a_folder(account):
    account.write("test_a.py", "import os\ndef test_a(): os.rename('data', 'moved')")
    before = account.files()
    _, said = account.call("run", "-r3")
    # An overlay lets only root rename a folder that was already there.
    assert ("each trial sees a copy" in said) == (not IS_ROOT or bool(account.prefix))
    assert account.files() == before


@pytest.mark.parametrize(
    "flags, within", [(["--workspace"], []), ([], NO_NAMESPACES)], ids=["asked", "forbidden"]
)
def test_plain_copies(account, flags, within):
    account.write("test_a.py", LITTERING)
    before = account.files()
    _, said = account.call("run", "-r3", *flags, within=within)
    assert ("no private views here" in said) == bool(within)
    assert account.files() == before


def test_a_mount_inside_the_project_stays_visible(account):
    mount = 'mount -t tmpfs none data && echo mounted > data/kept.txt && exec "$@"'
    account.write(
        "test_a.py",
        """
        def test_a():
            assert open("data/kept.txt").read() == "mounted\\n"
            open("data/once", "x").close()
        """,
    )
    account.call("run", "-r3", within=["unshare", "-Urm", "sh", "-c", mount, "sh"])


def test_a_mounted_file_in_the_project_is_not_written_through(account):
    account.write("real.txt", "real")
    mount = 'mount --bind real.txt data/kept.txt && exec "$@"'
    account.write("test_a.py", "def test_a(): open('data/kept.txt', 'w').write('spoilt')")
    account.call("run", "-r1", within=["unshare", "-Urm", "sh", "-c", mount, "sh"])
    assert (account.path / "real.txt").read_text() == "real"


def test_the_real_tree_is_the_last_resort(account):
    device = os.stat(account.path).st_dev, os.stat(account.path).st_ino
    account.write(
        "conftest.py", f"import os\nassert (os.stat('.').st_dev, os.stat('.').st_ino) == {device}"
    )
    account.write("test_a.py", "def test_a(): pass")
    _, said = account.call("run", "-r2")
    assert "trying the real tree" in said


def test_trials_that_cannot_be_reset_name_no_wrong_cause(account):
    account.write("test_a.py", POLLUTED_ON_DISK)
    flags = ["--in-place", "--factors", "order,timezone", "-r2"]
    report, _ = account.call("hunt", *flags, exits=1)
    assert [d["verdict"] for d in report["diagnoses"]] == ["Inconclusive"]
    assert (account.path / "left").exists()


def test_a_suite_that_calls_outside_keeps_the_hosts_network(account):
    # The "other machine" is an address in a network that exists only for this test.
    account.write(
        "host.py",
        """
        import socket, subprocess, sys

        subprocess.check_call("ip link set lo up && ip address add 192.0.2.7 dev lo", shell=True)
        with socket.create_server(("192.0.2.7", 80)):
            sys.exit(subprocess.run(sys.argv[1:]).returncode)
        """,
    )
    account.write(
        "test_a.py",
        "import socket\ndef test_a(): socket.create_connection(('192.0.2.7', 80)).close()",
    )
    _, said = account.call("run", "-r2", within=["unshare", "-Urn", "python3", "host.py"])
    assert "another machine" in said


@pytest.fixture(scope="module")
def postgres():
    programs = Path(
        need(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="initdb"))
    ).parent
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # One socket lies under an overlay, and one beyond them all.
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as top,
        tempfile.TemporaryDirectory(dir="/var/tmp") as far,
    ):
        os.chmod(top, 0o777)
        os.chmod(far, 0o777)
        server = Project(Path(top))
        owner = AS_NOBODY if IS_ROOT else []
        server.run(*owner, programs / "initdb", "-N", "-A", "trust", "-U", "tester", "db", exits=0)
        control = [*owner, programs / "pg_ctl", "-D", "db", "-l", "log"]
        options = f"-F -p {port} -h 127.0.0.1 -k {top},{far}"
        server.run(*control, "-o", options, "start", exits=0)
        try:
            hosts = {"tcp": "127.0.0.1", "socket in /tmp": top, "socket elsewhere": far}
            yield {
                way: f"{programs}/psql -h {host} -p {port} -U tester -v ON_ERROR_STOP=1 postgres"
                for way, host in hosts.items()
            }
        finally:
            server.run(*control, "-m", "immediate", "stop")


@pytest.mark.parametrize("way", ["tcp", "socket in /tmp", "socket elsewhere"])
def test_a_database_on_the_host_gets_one_trial_at_a_time(account, postgres, way):
    account.write(
        "test_a.py",
        f"""
        import subprocess, pytest

        def sql(text):
            return subprocess.run([*"{postgres[way]}".split(), "-c", text]).returncode == 0

        def test_has_the_table_to_itself():
            if not sql("select 1"):
                pytest.skip("no database")
            assert sql("create table busy (x int)")
            assert sql("select pg_sleep(0.3); drop table busy")

        def test_other():
            pass
        """,
    )
    report, said = account.call("run", "-r4")
    assert [run["totalPassed"] for run in report["runs"]] == [2] * 4
    assert "share the host's network" in said
