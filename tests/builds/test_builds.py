"""Every kind of build spec, on real wheels."""

import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.tags import parse_tag, platform_tags
from packaging.version import Version

from epgate.builds import pythons
from epgate.builds.lane_files import load_lanes
from epgate.builds.spec import Release, Wheel, parse_spec
from epgate.common.errors import BuildError
from epgate.common.versions import Range
from support.command import epgate, judged
from support.wheels import relabelled_wheel

PINNED = load_lanes()["cpu"].version
OFFLINE = {"UV_OFFLINE": "1"}


@pytest.fixture
def plain(brought):
    return brought / "passes/plain"


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EPGATE_CACHE", str(tmp_path / "a cache"))
    return tmp_path / "a cache"


def versions(done):
    return {build["build"]: build["version"] for build in done.data["builds"]}


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("cpu", Release(Version(PINNED))),
        (" 1.20.1 ", Release(Version("1.20.1"))),
        ("v1.20.1", Release(Version("1.20.1"))),
        ("ort1.20.1", Release(Version("1.20.1"))),
        ("CPU@1.20.1", Release(Version("1.20.1"))),
        ("Latest", Release(None)),
        ("1.20.0..1.21.1", Range(Version("1.20.0"), Version("1.21.1"))),
        ("onnxruntime @ file:///my%20dist/x.whl", Wheel(Path("/my dist/x.whl"))),
        ("1.30.0..latest", Range(Version("1.30.0"), None)),
        ("onnxruntime-openvino==1.22.0", Requirement("onnxruntime-openvino==1.22.0")),
        ("onnxruntime@https://example.invalid/x.whl", Requirement("onnxruntime @ https://example.invalid/x.whl")),
    ],
)
def test_a_spec_is_read(text, source):
    assert parse_spec(text, load_lanes()).source == source


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), ("1.21.0..1.20.0", "backwards"), ("cpy", "Did you mean cpu"), ("cpy@1.20.1", "no lane 'cpy'")],
)
def test_a_bad_spec_says_why(text, message):
    with pytest.raises(BuildError, match=message):
        parse_spec(text, load_lanes())


def test_releases_ranges_requirements_and_interpreters(plain):
    specs = ["1.20.0..1.20.1", "1.20.1", "onnxruntime>=1.19,<1.20", sys.executable, sys.prefix, "latest"]
    done = judged("run", plain, *(f"--build={spec}" for spec in specs))
    found = versions(done)
    assert list(found)[:5] == ["1.20.0", "1.20.1", *specs[2:5]]
    assert found["onnxruntime>=1.19,<1.20"] == "1.19.2"
    assert Version(list(found.values())[5]) >= Version(PINNED)
    assert (done.code, done.outcomes()) == (0, ["pass"] * 24)


def test_the_oldest_release_gets_the_numpy_that_it_needs(plain):
    done = judged("run", plain, "--build", "1.15.0")
    assert done.code == 0
    assert done.data["builds"][0]["numpy"].startswith("1.")


def test_no_network_and_no_cache_exits_2(plain, own_cache, tmp_path):
    done = epgate("run", plain, env={**OFFLINE, "UV_CACHE_DIR": str(tmp_path / "uv")})
    assert done.code == 2
    assert "cannot install" in done.stderr


def test_a_damaged_build_is_listed_and_mended_and_can_be_pruned(plain, own_cache):
    epgate("run", plain, "--build", "1.20.1", "--build", "1.20.0")
    next(own_cache.glob("builds/*1.20.1/**/onnxruntime_inference_collection.py")).unlink()
    listing = [line.split()[:2] for line in epgate("builds").stdout.splitlines()]
    assert listing[-3:-1] == [["onnxruntime-1.20.0", "ready"], ["onnxruntime-1.20.1", "damaged"]]
    assert epgate("run", plain, "--build", "1.20.1").code == 0
    assert "2 builds left" in epgate("builds", "prune").stdout
    assert "removed onnxruntime-1.20.0\n1 build left" in epgate("builds", "prune", "1.20.0").stdout
    assert epgate("builds", "prune", "1.20.0").code == 2
    assert "0 builds left" in epgate("builds", "prune", "--all").stdout


def test_a_pre_merge_wheel_is_known_by_its_content():
    version = f"{Version(PINNED).major}.{Version(PINNED).minor + 1}.0.dev1"
    wheel = relabelled_wheel(Path("dist"), version)
    same = judged("compare", PINNED, wheel, "resize", "-k", "axes")
    assert same.code == 0
    assert versions(same)[str(wheel)] == version
    assert {change["change"] for change in same.data["changes"]} == {"still-broken"}
    assert not any(row.get("regression") for row in same.rows)

    relabelled_wheel(Path("dist"), version, "\nInferenceSession.run = lambda *_: 1 / 0\n")
    assert epgate("compare", PINNED, "dist", "layernorm/skip-gamma").code == 1


def test_a_cut_wheel_is_named():
    Path("onnxruntime-1.0-py3-none-any.whl").write_bytes(b"PK\3\4")
    done = epgate("run", "--build", "onnxruntime-1.0-py3-none-any.whl")
    assert done.code == 2
    assert "onnxruntime-1.0-py3-none-any.whl: is truncated" in done.stderr


def test_the_python_comes_from_the_wheels_tags(monkeypatch):
    here = next(iter(platform_tags()))
    assert pythons.pythons_for(parse_tag(f"cp39.cp310-none-{here}")) == {9, 10}
    assert pythons.pythons_for(parse_tag("cp311-cp311-some_other_platform")) == set()
    assert pythons.choose_python("x", {8, sys.version_info.minor}, None) == sys.executable
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with pytest.raises(BuildError, match=r"needs Python 3\.98 or 3\.99, and none was found"):
        pythons.choose_python("x", {98, 99}, None)
    with pytest.raises(BuildError, match=r"it needs Python 3\.8"):
        pythons.choose_python("x", {8}, pythons.requested_python(sys.executable))
