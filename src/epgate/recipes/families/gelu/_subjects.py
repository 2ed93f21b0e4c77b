"""One recipe for each pattern that ONNX Runtime fuses. The other modules vary them."""

from epgate.recipes.families.gelu._forms import ERF_DIV, HALF_LAST, HALF_X, QUICK, SILU, TANH_FACTORED, TANH_POW, form

TORCH_ERF = form("torch-erf", "PyTorch's Gelu before opset 20 is x * (1 + erf) * 0.5.", ERF_DIV, HALF_LAST)
HF_ERF = form("hf-erf", "Hugging Face's `gelu_python` halves x first.", ERF_DIV, HALF_X)
HF_NEW = form("hf-new", "Hugging Face's `gelu_new`, of GPT-2, cubes x with Pow.", TANH_POW, HALF_X)
HF_FAST = form("hf-fast", "Hugging Face's `gelu_fast` factors x out of the cubic.", TANH_FACTORED, HALF_X)
HF_QUICK = form("hf-quick", "Hugging Face's `quick_gelu`, of CLIP, is x * sigmoid(1.702 * x).", QUICK)
TORCH_SILU = form("torch-silu", "SiLU is the sigmoid form without a factor.", SILU)
