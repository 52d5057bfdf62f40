"""Each way of ordering keys, against Python's own stable sort."""

import numpy as np
import pytest

from cardrank.columnar.ordering import stable_order


@pytest.mark.parametrize("lowest", [0, 70_000])
@pytest.mark.parametrize("bits", [1, 8, 16, 17, 19, 32, 33, 50, 62])
def test_the_order_is_stable_for_keys_of_any_width(bits, lowest):
    random = np.random.default_rng(bits)
    distinct = [0, 2**bits - 1, *random.integers(2**bits, size=300).tolist()]
    keys = random.choice(distinct, 3000) + lowest
    assert stable_order(keys).tolist() == sorted(range(len(keys)), key=keys.__getitem__)
