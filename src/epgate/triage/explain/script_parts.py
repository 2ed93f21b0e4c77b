"""The passages of a script that are the same for every case. Most scripts need only the first two."""

CHECK = """
def check(name, actual, expected):
    if isinstance(expected, (list, dict)):
        assert len(actual) == len(expected), f"{name} has {len(actual)} elements, expected {len(expected)}"
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            check(name, actual[key], expected[key])
    elif expected is None:
        assert actual is None, f"{name} should be empty"
    else:
        actual = np.asarray(actual, np.float32 if type(actual) is float else None)
        assert actual.shape == expected.shape, f"{name} has the shape {actual.shape}, expected {expected.shape}"
        if expected.dtype.kind not in "OU":
            assert actual.dtype == expected.dtype, f"{name} has the type {actual.dtype}, expected {expected.dtype}"
        if expected.dtype.name in TOLERANCE:
            wide, bounds = complex if expected.dtype.kind == "c" else float, TOLERANCE[expected.dtype.name]
            np.testing.assert_allclose({actual}.astype(wide), expected.astype(wide), *bounds, err_msg=name)
        else:
            np.testing.assert_array_equal(actual, expected, err_msg=name)

"""

LOOP = """for inputs, goldens in DATA_SETS:
    for (name, expected), actual in zip(goldens.items(), {run}(list(goldens), inputs)):
        check(name, actual, expected)
print("passed")"""

FROM_FILES = """# Run this in the folder of the case, which must go with the report.
model = MODEL_FILE


def read(file, kind="Tensor", convert="to_array"):
    with open(file, "rb") as opened:
        return getattr(onnx.numpy_helper, convert)(getattr(onnx, f"{kind}Proto").FromString(opened.read()))

"""

WITHOUT_LINKS = """plain = tempfile.TemporaryDirectory()  # newer releases follow no link to external data
for name, file in {files}.items():
    os.makedirs(os.path.dirname(os.path.join(plain.name, name)), exist_ok=True)
    shutil.copyfile(file, os.path.join(plain.name, name))
model = os.path.join(plain.name, model)
"""

RUN_WITH_MAPS = """def run(names, inputs):
    maps = {n: {k: v.item() for k, v in value.items()} for n, value in inputs.items() if isinstance(value, dict)}
    return session.run(names, {**inputs, **maps})

"""

RUN_WITH_NARROW_TYPES = """def to_runtime(array):
    # The Python API takes only NumPy's own types, so a model with no nodes hands the tensor over.
    tensor = onnx.numpy_helper.from_array(array, "value")
    output = onnx.helper.make_tensor_value_info("value", tensor.data_type, None)
    graph = onnx.helper.make_graph([], "carrier", [], [output], [tensor])
    carrier = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 16)])
    carrier = ort.InferenceSession(carrier.SerializeToString(), providers=["CPUExecutionProvider"])
    value = carrier.run_with_ort_values(None, {})[0]
    value.owner = carrier
    return value


def from_runtime(value):
    dtype = onnx.helper.tensor_dtype_to_np_dtype(value.element_type())
    if dtype.isbuiltin != 2:  # one of NumPy's own
        return value.numpy().copy()
    tensor = onnx.numpy_helper.from_array(np.zeros(value.shape(), dtype))
    tensor.raw_data = ctypes.string_at(value.data_ptr(), len(tensor.raw_data))
    return onnx.numpy_helper.to_array(tensor)


def run(names, inputs):
    fed = {name: to_runtime(array) for name, array in inputs.items()}
    return [from_runtime(value) for value in session.run_with_ort_values(names, fed)]

"""
