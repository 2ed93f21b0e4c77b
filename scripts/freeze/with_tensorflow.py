"""Exports our channels-last decoder. usage: with_tensorflow.py OUT

Frozen with tensorflow 2.22.0 and tf2onnx 1.17.0.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
import tf2onnx

random = np.random.RandomState(0)


def convolution(size, inputs, outputs):
    weights = (random.uniform(-1, 1, (size, size, inputs, outputs)) / np.sqrt(size * size * inputs / 3)).astype("f")
    bias = random.uniform(-0.5, 0.5, outputs).astype("f")
    return lambda x: tf.nn.bias_add(tf.nn.conv2d(x, weights, 1, "SAME"), bias)


def main(out):
    first, second, last = convolution(3, 4, 16), convolution(1, 18, 16), convolution(3, 16, 1)

    @tf.function
    def decoder(code, skip):
        x = tf.nn.relu(first(code))
        x = tf.image.resize(x, tf.shape(skip)[1:3], "bilinear")
        x = tf.nn.relu6(second(tf.concat([x, skip], 3)))
        x = tf.image.resize(x, 2 * tf.shape(x)[1:3], "nearest")
        return {"y": tf.tanh(last(x))}

    signature = [tf.TensorSpec([1, None, None, n], tf.float32, name) for name, n in (("code", 4), ("skip", 2))]
    # The converter writes tf_half_pixel_for_nn, which the spec drops at opset 13.
    tf2onnx.convert.from_function(decoder, signature, opset=12, output_path=str(out / "decoder.onnx"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
