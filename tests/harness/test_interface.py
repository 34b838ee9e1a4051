import pytest

from ch_ray.harness.interface import misfit, mismatch


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"x": 3}, None),
        ({"x": 3.0, "label": None}, None),
        ({}, "x is missing"),
        ({"x": True}, "x should be of type integer, not true"),
        ({"x": 3.5}, "x should be of type integer, not 3.5"),
        ({"x": 3, "label": 4}, "label should be of type string, not 4"),
    ],
)
def test_values_are_held_to_their_types(values, fault):
    assert misfit({"x": "integer", "label": "string?"}, values) == fault


@pytest.mark.parametrize(
    ("expected", "actual", "fault"),
    [
        ({"path": [1, 2]}, {"path": [1, 2], "cost": 2}, None),
        ({"at": {"x": 1}}, {"at": {"x": 2}}, "result.at.x is 2, not 1"),
        ({"go": True}, {"go": 1}, "result.go is 1, not true"),
        ({"go": True}, "go", 'result is "go", not {"go": true}'),
    ],
)
def test_a_result_must_have_what_its_example_names(expected, actual, fault):
    assert mismatch(expected, actual) == fault
