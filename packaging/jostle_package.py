"""Usage: jostle_package.py BUILD FOLDER. Writes every package of a finished build to FOLDER.

It is also the backend (PEP 517) through which pip builds a clone.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = json.loads((ROOT / "package.json").read_text(encoding="utf-8"))
NAME = f"jostle-{MANIFEST['version']}"
MACHINE = platform.machine()


def run(*argv: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(argv, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(staged: Path, folder: Path) -> Path:
    """pip puts the program itself on the PATH, so no Python starts when it runs."""
    program = (staged / "bin/jostle").read_bytes()
    # Searching the bytes also covers the preload library, which is embedded as data.
    glibc = max(int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", program))
    tag = f"py3-none-manylinux_2_{glibc}_{MACHINE}"
    info = f"{NAME}.dist-info"
    files = {
        f"{NAME}.data/scripts/jostle": program,
        **{
            f"{NAME}.data/data/{path.relative_to(staged)}": path.read_bytes()
            for path in sorted(staged.glob("share/jostle/**/*.md"))
        },
        **{
            f"{info}/licenses/{path.name}": path.read_bytes()
            for path in sorted(staged.glob("share/doc/jostle/*"))
        },
        f"{info}/METADATA": (
            f"Metadata-Version: 2.1\nName: jostle\nVersion: {MANIFEST['version']}\n"
            f"Summary: {MANIFEST['description']}\nLicense: {MANIFEST['license']}\n"
        ).encode(),
        f"{info}/WHEEL": (
            f"Wheel-Version: 1.0\nGenerator: jostle\nRoot-Is-Purelib: false\nTag: {tag}\n"
        ).encode(),
    }
    record = "".join(record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    path = folder / f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content is program else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def write_npm(staged: Path, folder: Path) -> Path:
    """The clone's own package, but ready built, and so for one kind of machine."""
    manifest = {key: value for key, value in MANIFEST.items() if key != "scripts"}
    manifest.update(cpu=[run("node", "-p", "process.arch").strip()], libc=["glibc"])
    with TemporaryDirectory() as scratch:
        package = Path(scratch)
        shutil.copytree(staged, package / manifest["files"][0])
        shutil.copy(ROOT / "LICENSE", package)
        (package / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        run("npm", "pack", "--loglevel=error", "--pack-destination", folder, cwd=package)
    return folder / f"{NAME}.tgz"


def write_with_cpack(build: Path, generator: str, folder: Path) -> Path:
    with TemporaryDirectory() as scratch:
        run("cpack", "--config", build / "CPackConfig.cmake", "-G", generator, "-B", scratch)
        (package,) = Path(scratch).glob("jostle*")
        return Path(shutil.copy(package, folder))


def write_relink_kit(build: Path, folder: Path) -> Path:
    name = f"{NAME}-relink-{MACHINE}"
    path = folder / f"{name}.tar.gz"
    with TemporaryDirectory() as scratch, tarfile.open(path, "w:gz", compresslevel=6) as kit:
        run("cmake", "--install", build, "--component", "relink", "--prefix", f"{scratch}/kit")
        kit.add(f"{scratch}/kit", name)
    return path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with TemporaryDirectory() as staged:
        run(ROOT / "packaging/stage.sh", staged)
        return write_wheel(Path(staged), Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    run("git", "archive", f"--prefix={NAME}/", "--output", path, "HEAD", cwd=ROOT)
    return path.name


def main(build: Path, folder: Path) -> None:
    os.umask(0o022)  # Other users must be able to read what a package installs.
    os.environ["JOSTLE_BUILD"] = str(build)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        staged = Path(scratch, "program")
        run(ROOT / "packaging/stage.sh", staged)
        notices = (staged / "share/doc/jostle/NOTICES").read_text(encoding="utf-8")
        if missing := re.findall("^MISSING: (.*)", notices, re.M):
            sys.exit("Cannot package jostle: " + " ".join(missing))
        for job in [
            pool.submit(write_with_cpack, build, "DEB", folder),
            pool.submit(write_with_cpack, build, "TGZ", folder),
            pool.submit(write_npm, staged, folder),
            pool.submit(write_wheel, staged, folder),
            pool.submit(write_relink_kit, build, folder),
        ]:
            print(os.path.relpath(job.result()))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
