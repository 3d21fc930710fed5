import numpy as np
import pytest

from optarium.core import (
    InputError,
    MissingExtraError,
    checks,
    generator,
    loglog_slope,
    on_device,
    require,
)
from optarium.core.columns import standardised
from optarium.core.files import to_json, write_whole
from optarium.core.rates import recorded_steps
from optarium.core.seeds import seeded_torch


def test_a_slope_is_the_exponent():
    t = np.geomspace(1, 1e4, 9)
    assert loglog_slope(t, 3 * t**-0.7) == pytest.approx(-0.7)
    with pytest.raises(InputError, match="positive"):
        loglog_slope(t, t - 1)


def test_seeds_repeat_and_streams_differ():
    draws = [generator(*seed).random() for seed in [(0,), (1,), (0, 0), ((0, 1),), ((1, 0),)]]
    assert len(set(draws)) == 5 and generator(0).random() == draws[0]


def test_json_has_null_for_what_is_not_finite():
    assert (
        to_json({"a": np.array([1, np.nan]), "b": np.float32("inf")}) == '{"a":[1.0,null],"b":null}'
    )


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        write_whole(tmp_path / "taken", "text")
    assert [each.name for each in tmp_path.iterdir()] == ["taken"]


def test_a_missing_extra_and_a_missing_device_are_named():
    with pytest.raises(MissingExtraError, match=r"Run: .* (setup app|\"optarium\[app\]\")$"):
        require("no_such_module", "app")
    with pytest.raises(InputError, match="cuda:99"):
        on_device(np.ones(2), "cuda:99")


def test_columns_are_standardised_on_the_known_rows_whatever_their_size():
    values = np.array([[1e300, 5, 0.1], [3e300, 5, 0.1], [2e300, 5, 0.1], [5e300, 9, 0.1]])
    expected = np.array([[-1, 0, 0], [1, 0, 0], [0, 0, 0], [3, 0, 0]]) * 1.5**0.5
    np.testing.assert_allclose(standardised(values, slice(3)), expected, atol=1e-14)


@pytest.mark.parametrize("labels", [[10, 9, 10], ["b", "a", "b"], np.array([10, 9.0, 10], object)])
def test_the_later_of_two_classes_is_positive(labels):
    assert checks.two_classes("y", labels, 3).tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([0, 1], "3 entries"),
        ([0, 1, 2], "2 classes, not 3"),
        ([1, 1, np.nan], "finite"),
        (["a", "a", None], "missing"),
    ],
)
def test_labels_that_are_not_two_classes_are_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        checks.two_classes("y", labels, 3)


def test_recorded_steps_are_sorted_and_end_at_the_last():
    assert recorded_steps([5, 0, 5.0], 9).tolist() == [0, 5, 9]
    for wrong in ([0], [10], [1.5], [np.nan], 3, ["a"]):
        with pytest.raises(InputError, match="record_at"):
            recorded_steps(wrong, 9, first=1)


def test_seeded_draws_repeat_and_leave_the_callers_stream_alone():
    torch = pytest.importorskip("torch")
    before, draws = torch.get_rng_state(), []
    for seed in (3, 3, 4):
        with seeded_torch(seed):
            draws.append(torch.rand(1).item())
    assert draws[0] == draws[1] != draws[2] and torch.equal(torch.get_rng_state(), before)
