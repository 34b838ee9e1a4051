"""The zip file that Ray unpacks on every node: this code, and the user's files. See `ch_ray.paths`."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ch_ray.errors import UsageError
from ch_ray.journal.status import ROSTER, TREE
from ch_ray.paths import FILES, INDEX, absolute, locate
from ch_ray.settings import CONF

MOST_BYTES = 100 << 20
"""Ray's dashboard takes no larger upload."""
_MOST_UNPACKED = 10 * MOST_BYTES
_PACKAGE = Path(__file__).parents[1]
_SHIPPED = (CONF / "experiment", CONF / "preset", _PACKAGE / "trinity")
_WAY = "Put large files where every node sees them, and say --cluster-files."


def pack(target: Path, names: Iterable[str], modules: Iterable[str]) -> list[str]:
    """Packs those of the names that exist, and the modules' packages. Returns what of the user's went in.

    The same contents give the same bytes, so Ray uploads them once. Raises `UsageError`.
    """
    found = {name: absolute(name) for name in sorted(names) if exists(name)}
    # A shipped experiment, preset or tree is found by another name there.
    found = {name: path for name, path in found.items() if Path(name).parent not in _SHIPPED}
    tops = {module.partition(".")[0] for module in modules} - {"ch_ray"}
    packages = dict(each for top in sorted(tops) for each in _package(top))
    own = {f"{FILES}{path}": path for each in found.values() for path in _needed(Path(each))} | packages
    installed = distribution("ch_ray")
    needs = "".join(f"Requires-Dist: {each}\n" for each in installed.requires or ())
    notes = {
        INDEX: json.dumps({"format": 1, "names": found}),
        f"ch_ray-{installed.version}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: ch_ray\nVersion: {installed.version}\n{needs}"
        ),
    }
    try:
        _write(target, notes, {"ch_ray": _PACKAGE, "ch_ray/conf": CONF} | own)
    except OSError as error:
        raise UsageError(f"{error.filename or target} cannot be sent: {error.strerror}.") from None
    except UnicodeEncodeError as error:
        raise UsageError(f"{error.object!a} cannot be sent: its name is not UTF-8. Rename it.") from None
    return sorted(map(str, own.values()))


def exists(name: str) -> bool:
    try:
        return locate(name).exists()
    except (OSError, RuntimeError):
        return False


def _needed(path: Path) -> list[Path]:
    """All that one run reads of another is its journal."""
    if (path / ROSTER).is_file():
        return [path / ROSTER, *path.glob("runs/*/journal")]
    if (path / TREE).is_file():
        return [path / TREE, *path.glob("rounds"), *path.glob("offers")]
    journal = path / "journal"
    return [journal if journal.is_dir() and not (journal / "__init__.py").exists() else path]


def _write(target: Path, notes: Mapping[str, str], trees: Mapping[str, Path]) -> None:
    members = {name: file for place, root in trees.items() for name, file in _files(place, root)}
    sizes = {file: file.stat().st_size for file in members.values()}
    # Nobody can move ch_ray's own files.
    largest = max(members, key=lambda name: (not name.startswith("ch_ray/"), sizes[members[name]]))
    too_large = UsageError(
        f"The files to send are over Ray's limit of {MOST_BYTES >> 20} MB, zipped; "
        f"the largest is {members[largest]}. {_WAY}"
    )
    if sum(sizes.values()) > _MOST_UNPACKED:
        raise too_large
    with target.open("wb") as stream, ZipFile(stream, "w") as archive:
        for name, text in notes.items():
            archive.writestr(ZipInfo(name), text)
        for name, file in sorted(members.items()):
            archive.writestr(ZipInfo(name), file.read_bytes(), ZIP_DEFLATED)
            if stream.tell() >= MOST_BYTES:
                raise too_large


def _files(place: str, path: Path) -> Iterator[tuple[str, Path]]:
    """Hidden files stay behind: among them are .git and .env."""
    if path.is_file():
        yield place, path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _files(f"{place}/{child.name}", child)


def _package(name: str) -> Iterator[tuple[str, Path]]:
    top = sys.modules[name]
    for path in map(Path, getattr(top, "__path__", None) or [top.__file__ or ""]):
        yield path.name, path
