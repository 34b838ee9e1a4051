"""Model-played runs that come with ch_ray. Wherever a command takes a run's folder, their names open them."""

import shutil
import tempfile
import zipfile
from pathlib import Path

from ch_ray.errors import UsageError

_HERE = Path(__file__).parent


def is_example(text: str) -> bool:
    """A path of that name comes first."""
    return text in (archive.stem for archive in _HERE.glob("*.zip")) and not Path(text).exists()


def unpack(name: str, folder: Path) -> Path:
    with zipfile.ZipFile(_HERE / f"{name}.zip") as archive:
        archive.extractall(folder)
    return folder


def find_run(text: str, home: str | Path = "runs") -> Path:
    """The path as given, unless there is none and it names an example. That is unpacked into `home`, once."""
    if not is_example(text):
        return Path(text).absolute()
    folder = Path(home, text).absolute()
    try:
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                shutil.move(unpack(text, Path(scratch, text)), folder)
    except OSError as error:
        raise UsageError(f"{text} cannot be unpacked into {folder}: {error.strerror}.") from None
    return folder
