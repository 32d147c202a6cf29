"""Files as a zip, a tar or a wheel. The same files always give the same bytes."""

import base64
import hashlib
import io
import tarfile
import zipfile
from importlib import metadata, resources

from autograder.assignment.folder import engine_digest, engine_files

DISTRIBUTION = "ml-autograder"


def stock_file(name: str) -> bytes:
    """With LF line ends, whatever a checkout on Windows did to them."""
    return (resources.files(__package__) / "files" / name).read_text(encoding="utf-8").encode()


def as_zip(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be ignored.
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            is_packed = name.endswith(".whl")
            archive.writestr(
                entry, content, zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
            )
    return buffer.getvalue()


def as_tar(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), 1_000_000_000  # tar warns of a time of 0.
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def engine_package(prefix: str = "") -> dict[str, bytes]:
    return {f"{prefix}autograder/{name}": content for name, content in engine_files().items()}


def engine_wheel(requirements: list[str]) -> dict[str, bytes]:
    """This very engine, with no assignment in it. It needs neither a checkout nor a network."""
    installed = metadata.metadata(DISTRIBUTION)
    # pip replaces last week's engine only if the version differs.
    version = f"{installed['Version'].partition('+')[0]}+e{engine_digest()[:8]}"
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    about = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {DISTRIBUTION}",
            f"Version: {version}",
            f"Requires-Python: {installed['Requires-Python']}",
            *(f"Requires-Dist: {each}" for each in requirements),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "autograder = autograder.__main__:main"],
    }
    files = engine_package() | {f"{stem}.dist-info/{name}": lines(about[name]) for name in about}
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_checksum(content)},{len(content)}" for name, content in files.items()]
    return {f"{stem}-py3-none-any.whl": as_zip(files | {record: lines([*rows, f"{record},,"])})}


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def _checksum(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
