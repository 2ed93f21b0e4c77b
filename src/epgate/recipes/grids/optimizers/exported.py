"""Each graph that has a contract, again with an exporter's names. The text of a recipe gives its nodes none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from epgate.recipes.families.dql import fusion as dql_fusion
from epgate.recipes.families.dql import linear
from epgate.recipes.families.fusion import batch_norm, conv, elementwise, gemm, matmul, pad
from epgate.recipes.families.gelu import bias, spellings
from epgate.recipes.families.layernorm import residual, spelled, spelled_rms
from epgate.recipes.families.qdq import conv as qdq_conv
from epgate.recipes.families.qdq import operators, pairs, products, propagation, transposes, weight_only
from epgate.recipes.families.resize import convs
from epgate.recipes.families.shape import chains, folding, gather_split, inlining, no_ops, range_gather
from epgate.recipes.grids.optimizers import decoders, encoders, fusions, layouts, quantized, rules
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import as_exported

_WITH_CONTRACTS = (
    *(dql_fusion, linear, batch_norm, conv, elementwise, gemm, matmul, pad, bias, spellings),
    *(residual, spelled, spelled_rms, qdq_conv, operators, pairs, products, propagation, transposes, weight_only),
    *(convs, chains, folding, gather_split, inlining, no_ops, range_gather, decoders, encoders, fusions, rules),
)


def _again(family: str, cases: Iterable[Recipe]) -> Iterator[Recipe]:
    for case in cases:
        named = case.vary(as_exported()).stating(upstream=(), fixed_by=(), guards=())
        yield replace(named, name=f"{family}-{named.name}".removeprefix("optimizers-"), feeds=named.feeds[:1])


def recipes() -> Iterator[Recipe]:
    for module in _WITH_CONTRACTS:
        yield from _again(module.__name__.split(".")[-2], (case for case in module.recipes() if case.metadata.rewrites))
    yield from _again("optimizers", (case for case in layouts.recipes() if "tapped" not in case.name))
    yield from _again("optimizers", (case for case in quantized.recipes() if "uint8" in case.name))
