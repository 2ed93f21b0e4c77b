"""The blocked layout of x86, and what NchwcTransformer takes into it around a Conv."""

from collections.abc import Iterator

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import tapped

_CHANNELS = 32
_CONVS = "a = Conv(x, w, b)  c = Conv(x, v)"
_GRAPHS = {
    "from-channels-last": "turned = Transpose <perm = [0, 3, 1, 2]> (last)  y = Conv(turned, w, b)",
    "from-and-to-channels-last": """turned = Transpose <perm = [0, 3, 1, 2]> (last)  a = Conv(turned, w, b)
                                    y = Transpose <perm = [0, 2, 3, 1]> (a)""",
    "channels-last-twice": """turned = Transpose <perm = [0, 3, 1, 2]> (last)  a = Conv(turned, w, b)
                              c = Conv(turned, v)  y = Sub(a, c)""",
    "sum-of-three": f"{_CONVS}  d = Conv(x, u)  y = Sum(a, c, d)",
    "product": f"{_CONVS}  y = Mul(a, c)",
    "residual-relu": f"{_CONVS}  total = Add(a, c)  y = Relu(total)",
    "scale-by-channel": "a = Conv(x, w, b)  r = Relu(a)  scaled = Mul(r, gains)  y = Conv(scaled, v)",
    "scale-first": "a = Conv(x, w, b)  r = Relu(a)  scaled = Mul(batch_of_gains, r)  y = Conv(scaled, v)",
    "excite": "a = Conv(x, w, b)  mean = GlobalAveragePool(a)  gate = Conv(mean, v)  y = Mul(a, gate)",
    "add-pooled": "a = Conv(x, w, b)  peak = GlobalMaxPool(a)  y = Add(a, peak)",
    "pool-of-input": "pooled = MaxPool <kernel_shape = [2, 2]> (x)  y = Conv(pooled, w, b)",
    "global-pool-of-input": "pooled = GlobalAveragePool(x)  y = Conv(pooled, w, b)",
    "batch-norm": """a = Conv(x, w, b)  r = Relu(a)  normal = BatchNormalization(r, b, b, b, variance)
                     y = Relu(normal)""",
    "concat": f"{_CONVS}  both = Concat <axis = 1> (a, c)  y = Relu(both)",
    "hard-swish": "a = Conv(x, w, b)  gate = HardSigmoid <alpha = 0.16666667> (a)  y = Mul(a, gate)",
    "silu": "a = Conv(x, w, b)  gate = Sigmoid(a)  both = Mul(a, gate)  y = Conv(both, v)",
    "gelu": "a = Conv(x, w, b)  g = com.microsoft.Gelu(a)  y = Conv(g, v)",
    **{
        f"residual-{op.lower()}": f"{_CONVS}  total = Add(a, c)  y = {op}(total)"
        for op in ("Tanh", "Sigmoid", "HardSigmoid", "LeakyRelu")
    },
    "upsample": 'a = Conv(x, w, b)  y = Resize <mode = "linear"> (a, "", twice)',
}


def recipes() -> Iterator[Recipe]:
    values: dict[str, Data] = {name: steps(_CHANNELS, _CHANNELS, 1, 1, most=4, step=2**-4) for name in "wvu"}
    values |= {"x": floats(1, _CHANNELS, 3, 4), "last": floats(1, 3, 4, _CHANNELS), "b": floats(_CHANNELS)}
    values |= {"gains": floats(_CHANNELS, 1, 1), "batch_of_gains": floats(1, _CHANNELS, 1, 1)}
    values |= {"variance": floats(_CHANNELS, low=0.5, high=2.5), "twice": [1.0, 1.0, 2.0, 2.0]}
    for name, nodes in _GRAPHS.items():
        graph = f"({'last' if '(last)' in nodes else 'x'}) => (y) {{ {nodes} }}"
        case = small(
            f"blocked-{name}", f"Convs of {_CHANNELS} channels are right in the pattern `{name}`.", graph, 13, **values
        )
        yield case.stating(about=("Conv",))
        if "a = " in nodes:
            yield case.stating(about=("Conv",)).vary(tapped("a"))
