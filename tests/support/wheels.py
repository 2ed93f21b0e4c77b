"""Makes the wheel that a pre-merge job would: a real release, relabelled as a development build."""

import base64
import hashlib
import importlib.metadata
import re
import zipfile


def relabelled_wheel(folder, version, appended=""):
    """Repacks the onnxruntime of this environment. `appended` is added to its `__init__.py`."""
    source = importlib.metadata.distribution("onnxruntime")
    old, new = f"onnxruntime-{source.version}.dist-info", f"onnxruntime-{version}.dist-info"
    tag = re.search(r"^Tag: (.*)$", source.read_text("WHEEL"), re.MULTILINE)[1]
    folder.mkdir(parents=True, exist_ok=True)
    path, record = folder / f"onnxruntime-{version}-{tag}.whl", []
    with zipfile.ZipFile(path, "w") as wheel:
        for file in source.files:
            if file.parts[0] == ".." or file.suffix == ".pyc" or file.name in ("RECORD", "INSTALLER", "REQUESTED"):
                continue
            name, content = file.as_posix().replace(old, new), file.read_binary()
            if name in (f"{new}/METADATA", "onnxruntime/__init__.py"):
                content = content.replace(source.version.encode(), version.encode())
            if name == "onnxruntime/__init__.py":
                content += appended.encode()
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(content)}\n")
        wheel.writestr(f"{new}/RECORD", "".join(record) + f"{new}/RECORD,,\n")
    return path
