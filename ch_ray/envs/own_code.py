"""Runs the user's own Python that a setting names: a file, or a module that can be imported."""

import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from types import ModuleType

from ch_ray.envs.files import is_there, read_file
from ch_ray.envs.settings import EnvSettings, source_and_name
from ch_ray.errors import UsageError
from ch_ray.paths import locate
from ch_ray.values import shorten


def load_code(setting: str, value: str, source: str) -> ModuleType:
    """`source` is the file or module within `setting=value`. Raises `UsageError`."""
    try:
        return _run_file(setting, source) if source.endswith(".py") else import_module(source)
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        way = " A module of your own must be on PYTHONPATH." * isinstance(error, ModuleNotFoundError)
        raise UsageError(f"{setting}={value} failed to load{fault_in(source, error)}.{way}") from None


def own_code_version(settings: EnvSettings) -> str:
    """Such as `dial.py 3fa9c1d2`. Empty unless the game or task is a file of the user's."""
    file = source_and_name(settings.game if settings.task is None else settings.task)[0]
    if not (file.endswith(".py") and is_there(file)):
        return ""
    lines = locate(file).read_bytes().removeprefix(BOM_UTF8).splitlines()
    return f"{Path(file).name} {sha256(repr(lines).encode()).hexdigest()[:8]}"


def fault_in(file: str, error: BaseException) -> str:
    """Such as ` at line 3: KeyError: 'x'`, with the last line of that file that was running."""
    lines = [f" at line {at.lineno}" for at in extract_tb(error.__traceback__) if at.filename == file]
    return f"{''.join(lines[-1:])}: {shorten(f'{type(error).__name__}: {error}', 200)}"


def _run_file(setting: str, file: str) -> ModuleType:
    code = read_file(setting, file)
    if code.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        code = code.decode("utf-16").encode()
    name = f"ch_ray_{setting}_{sha256(code).hexdigest()[:16]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(locate(file))
    exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    return module
