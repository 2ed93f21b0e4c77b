"""BatchNormalization, against values worked out from the spec's formula."""

import numpy as np

from epgate.reference.ops.batch_norm import batch_normalization

STATISTICS = [np.float32(pair) for pair in ([2, -1], [1, 0], [3, 5], [3, 15])]


def test_each_channel_takes_the_given_statistics_and_not_those_of_the_batch():
    x = np.float32([[[3, 7], [1, 13]]])
    y, *_ = batch_normalization(x, *STATISTICS, epsilon=1.0, momentum=0.5)
    assert y.dtype == np.float32
    assert y.tolist() == [[[1, 5], [1, -2]]]


def test_training_takes_the_statistics_of_the_batch_and_blends_them_into_the_running_ones():
    x = np.float32([[0, 1], [2, 5]])
    y, mean, variance = batch_normalization(x, *STATISTICS, epsilon=0.0, momentum=0.5, training_mode=1)
    assert (y.tolist(), mean.tolist(), variance.tolist()) == ([[-1, 1], [3, -1]], [2, 4], [2, 9.5])
