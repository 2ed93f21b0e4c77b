"""Asks TensorRT-RTX about a model, as ORT's provider would: `python ask_tensorrt.py MODEL MIN OPT MAX`.

The three texts are the values of `trt_profile_*_shapes`. It prints a line of JSON after each step, since the next
may end the process.
"""

import importlib
import json
import sys
from pathlib import Path


def tell(**facts):
    print(json.dumps(facts), flush=True)


def numbers_by_name(text):
    entries = (entry.split(":") for entry in text.split(","))
    return {name: [int(number) for number in numbers.split("x")] for name, numbers in entries}


def main(model, *texts):
    importlib.import_module("tensorrt_rtx_libs")  # loads the libraries that the bindings link to
    trt = importlib.import_module("tensorrt_rtx_bindings")
    log = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(log)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, log)
    if not parser.parse(Path(model).read_bytes()):
        tell(refusal=parser.get_error(0).desc())
        return
    inputs = [network.get_input(number) for number in range(network.num_inputs)]
    varying = [each for each in inputs if each.is_shape_tensor or -1 in tuple(each.shape)]
    tell(is_shape_tensor={each.name: each.is_shape_tensor for each in varying})

    points = [numbers_by_name(text) for text in texts]
    profile = builder.create_optimization_profile()
    for each in varying:
        setter = profile.set_shape_input if each.is_shape_tensor else profile.set_shape
        setter(each.name, *(point[each.name] for point in points))
    config = builder.create_builder_config()
    config.builder_optimization_level = 0
    config.add_optimization_profile(profile)
    tell(is_built=builder.build_serialized_network(network, config) is not None)


if __name__ == "__main__":
    main(*sys.argv[1:])
