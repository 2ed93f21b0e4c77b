"""`epgate corpus export`."""

from pathlib import Path

from support.command import epgate, judged


def test_an_export_is_judged_by_its_config_txt_alone_and_replaces_only_an_export(real_grids):
    cases = (
        "layernorm/skip-gamma",
        "kernels/abs-v13-float16",
        "fusion/pad-maxpool-zeros-win",
        "shape/gather-nd-refused-smaller-batch",
    )
    done = epgate("corpus", "export", *cases, "--passing-on", "1.20.1", "--out", "out")
    assert "Left out" in done.stdout
    assert Path("out/layernorm_skip-gamma/config.txt").read_text().splitlines() == [
        "per_sample_tolerance: 1e-05",
        "relative_per_sample_tolerance: 1e-05",
    ]
    run = judged("run", "out", "--build", "1.20.1", "--level", "all")
    assert (run.code, len(run.rows), list(Path("out").rglob("data.json"))) == (0, 2, [])

    assert epgate("corpus", "export", cases[0], "--out", "out").code == 0
    assert len(list(Path("out").glob("*/model.onnx"))) == 1
    refused = epgate("corpus", "export", cases[0], "--out", ".")
    assert (refused.code, "is no earlier export" in refused.stderr) == (2, True)
