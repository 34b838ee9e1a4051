"""Whether a world's state has the types that modules will meet in the real tasks."""

from collections.abc import Iterable, Iterator, Sequence

from ch_ray.values import Json, JsonObject

_KINDS = {str: "string", int: "number", float: "number", bool: "boolean", dict: "object", list: "list"}


def misshapen(key: str, own: Iterable[JsonObject], real: Sequence[JsonObject]) -> str | None:
    """The words name only JSON types, so they tell nothing of a real instance."""
    wanted = {shape for state in real for shape in _shapes(state.get(key))}
    for shape in (shape for state in own for shape in _shapes(state.get(key))):
        # Of a list that was seen empty, the items may be anything.
        if wanted and not any(shape[: len(each)] == each[: len(shape)] for each in wanted):
            return f"{key} is {_said(shape)}, where real tasks give {' or '.join(sorted(map(_said, wanted)))}"
    return None


def _shapes(value: Json) -> Iterator[tuple[str, ...]]:
    """Such as `("list", "string")`, for each item. Null has none, and an object's insides are its own."""
    if isinstance(value, list):
        inner = dict.fromkeys(shape for each in value for shape in _shapes(each))
        yield from (("list", *shape) for shape in inner or [()])
    elif value is not None:
        yield (_KINDS[type(value)],)


def _said(shape: tuple[str, ...]) -> str:
    """Such as `a list of strings`."""
    first, *inner = shape
    return f"{'an' if first == 'object' else 'a'} {first}" + "".join(f" of {each}s" for each in inner)
