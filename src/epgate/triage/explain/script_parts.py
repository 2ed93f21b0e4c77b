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
        if name in TOLERANCE:
            wide, bounds = complex if expected.dtype.kind == "c" else float, TOLERANCE[name]
            np.testing.assert_allclose({actual}.astype(wide), expected.astype(wide), *bounds, err_msg=name)
        else:
            np.testing.assert_array_equal(actual, expected, err_msg=name)

"""

CHECK_RMS = """            error = np.sqrt(np.mean(abs(actual.astype(wide) - expected.astype(wide)) ** 2))
            assert not error > RMS.get(name, np.inf), f"{name} has an RMS error of {error}"
        else:
"""

LOOP = """for inputs, goldens in DATA_SETS{times}:
    fed = copy.deepcopy(inputs)
    for (name, expected), actual in zip(goldens.items(), {run}(list(goldens), fed)):
        check(name, actual, expected)
    for name, value in inputs.items():
        if isinstance(value, np.ndarray) and value.dtype != object:
            assert fed[name].tobytes() == value.tobytes(), f"the input {{name}} was changed"
print("passed")"""

REFILL = """results = []
for inputs, goldens in DATA_SETS:
    fed = copy.deepcopy(inputs)
    results.append((fed, {run}(list(goldens), fed)))
    for value in fed.values():  # as a caller does who uses its buffers again
        if isinstance(value, np.ndarray) and value.dtype != object:
            value.reshape(-1).view(np.uint8)[:] ^= 0x55
for (_, goldens), (_, outputs) in zip(DATA_SETS, results):
    for (name, expected), actual in zip(goldens.items(), outputs):
        check(name, actual, expected)
print("passed")"""

REFUSE_AT_LOAD = """try:
{}
except Exception as error:
    print("passed, since it is refused:", error)
    raise SystemExit"""

REFUSE_EACH = """for inputs, _ in DATA_SETS:
    try:
        outputs = {run}(None, inputs)
    except Exception as error:
        print("refused:", error)
    else:
        raise AssertionError(f"these inputs are invalid, but the runtime gave {{outputs}}")
print("passed")"""

AS_BYTES = """if not isinstance(model, bytes):
    model = open(model, "rb").read() if model.endswith(".ort") else onnx.load(model).SerializeToString()"""

AS_A_FILE = """folder = tempfile.TemporaryDirectory()
if isinstance(model, bytes):
    onnx.save(onnx.load_from_string(model), model := os.path.join(folder.name, "model.onnx"))"""

BEHIND_LINKS = """whole = onnx.load_from_string(model) if isinstance(model, bytes) else onnx.load(model)
folder = tempfile.TemporaryDirectory()  # laid out as a model hub's cache is
for name in ("blobs", "snapshot"):
    os.mkdir(os.path.join(folder.name, name))
for tensor in onnx.external_data_helper._get_initializer_tensors(whole):
    array = onnx.numpy_helper.to_array(tensor)
    if array.nbytes >= {smallest} and array.dtype != object and (array.dtype, array.ndim) != (np.int64, 1):
        tensor.CopyFrom(onnx.numpy_helper.from_array(array, tensor.name))
        onnx.external_data_helper.set_external_data(tensor, "model.onnx_data")
onnx.save(whole, os.path.join(folder.name, "blobs", "model.onnx"))
for blob, name in enumerate(os.listdir(os.path.join(folder.name, "blobs"))):
    os.rename(os.path.join(folder.name, "blobs", name), os.path.join(folder.name, "blobs", str(blob)))
    os.symlink(os.path.join("..", "blobs", str(blob)), os.path.join(folder.name, "snapshot", name))
model = os.path.join(folder.name, "snapshot", "model.onnx")"""

RUN_BOUND = """def run(names, inputs, binding=session.io_binding()):
    binding.clear_binding_inputs()
    binding.clear_binding_outputs()
    for name, value in inputs.items():
        binding.bind_cpu_input(name, value)
    for name in names:
        binding.bind_output(name)
    session.run_with_iobinding(binding)
    return binding.copy_outputs_to_cpu()

"""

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
