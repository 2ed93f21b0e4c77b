"""`epgate add`."""

from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.common.vocabulary import DEFAULT_TIMEOUT

_Texts = list[str] | None


def add(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="An .onnx file. Its external data comes along.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the new case.")],
    inputs: Annotated[
        _Texts,
        typer.Option(
            metavar="[NAME=]FILE",
            help="An .npz, .npy or .pb file, or a folder of input_K.pb. Repeat it for more inputs, and then for more "
            "data sets. Default: generated inputs.",
        ),
    ] = None,
    prs: Annotated[
        _Texts, typer.Option("--pr", metavar="N", help="The pull request that fixes what the case shows. Repeatable.")
    ] = None,
    purpose: Annotated[str, typer.Option(metavar="TEXT", help="One sentence on what the case guards.")] = "",
    dims: Annotated[
        _Texts,
        typer.Option("--dim", metavar="NAME=N", help="The size of a symbolic dimension. NAME=1,4 makes two data sets."),
    ] = None,
    shapes: Annotated[_Texts, typer.Option("--shape", metavar="INPUT=AxB", help="An input's whole shape.")] = None,
    ranges: Annotated[
        _Texts, typer.Option("--range", metavar="INPUT=LOW:HIGH", help="Draw an input between these, ends included.")
    ] = None,
    values: Annotated[
        _Texts, typer.Option("--value", metavar="INPUT=A,B", help="An input's values, or one for all its elements.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The seed of generated inputs.")] = 0,
    data_sets: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many data sets to generate. Default: 2.")
    ] = None,
    fill: Annotated[bool, typer.Option("--fill", help="Generate the inputs that --inputs leaves out.")] = False,
    allow_constant: Annotated[
        bool, typer.Option("--allow-constant", help="Keep goldens that the generated inputs leave constant.")
    ] = False,
    refused: Annotated[
        bool, typer.Option("--refused", help="The model or its inputs are invalid, and a clean error is the pass.")
    ] = False,
    session: Annotated[
        _Texts, typer.Option(metavar="KEY=VALUE", help="A session configuration entry that the case needs. Repeatable.")
    ] = None,
    goldens_from: Annotated[
        str | None,
        typer.Option(
            metavar="SPEC",
            help="Trust this build: for the nodes that the reference lacks, or for all if it lacks none.",
        ),
    ] = None,
    build: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="Try the case on this build. Default: the trusted build, or the pinned one."),
    ] = None,
    rtol: Annotated[float | None, typer.Option(metavar="X", help="The relative tolerance.")] = None,
    atol: Annotated[
        float | None, typer.Option(metavar="X", help="The absolute tolerance. Default: measured in the reference.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the case that is in DIR.")] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    python: options.Python = None,
    config: options.Config = None,
) -> None:
    """Turn a model into a case.

    \b
    Examples:
      epgate add model.onnx --out cases/mine
      epgate add model.onnx --inputs first.npz --inputs second.npz --pr 22862 --out cases/mine
      epgate add model.onnx --dim batch=1,4 --range pixels=0:1 --goldens-from 1.22.1 --out cases/mine
      epgate add model.onnx --refused --value indices=99 --pr 27090 --out cases/bad-index
    """
    given = {name: value for name, value in locals().items() if value is not None}

    from epgate.adding.add import add_case
    from epgate.adding.options import AddOptions
    from epgate.adding.summary import added_report
    from epgate.cli.terminal import notify, progress, show

    show(added_report(add_case(AddOptions(**given), notify, progress)))
