"""BatchNormalization, against values worked out from the spec's formula."""

import numpy as np
import pytest

from epgate.reference.ops.batch_norm import batch_normalization

STATISTICS = [np.float32(pair) for pair in ([2, -1], [1, 0], [3, 5], [3, 15])]


def test_each_channel_takes_the_given_statistics_and_not_those_of_the_batch():
    x = np.float32([[[3, 7], [1, 13]]])
    y = batch_normalization(x, *STATISTICS, epsilon=1.0, momentum=0.5)
    assert y.dtype == np.float32
    assert y.tolist() == [[[1, 5], [1, -2]]]


def test_training_mode_is_refused_rather_than_taken_for_inference():
    with pytest.raises(NotImplementedError):
        batch_normalization(np.ones((1, 2), np.float32), *STATISTICS, training_mode=1)
