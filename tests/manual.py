"""The examples in docs/, for the tests that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def example(name, holding):
    """The one block of Python on a page that holds some text."""
    (block,) = [code for code in re.findall(r"(?s)```python\n(.*?)```", page(name)) if holding in code]
    return block
