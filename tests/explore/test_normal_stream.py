"""The cached stream of normal draws, against numpy's own."""

from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from slrlab.explore.core.normal_stream import CACHED_COUNT, NormalStream
from slrlab.inputs.arguments import create_random_state

SHAPES = st.lists(st.tuples(st.integers(1, 700), st.integers(1, 405)), max_size=4)


@given(st.integers(0, 1), SHAPES)
@example(0, [(1, CACHED_COUNT - 1), (1, 3), (2, 2)])
def test_stream_matches_random_state_however_it_is_divided(seed, shapes):
    stream, rng = NormalStream(seed), create_random_state(seed)
    for shape in shapes:
        assert_array_equal(stream.standard_normal(shape), rng.standard_normal(shape))
