"""The short-time Fourier transform."""

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array


@op("STFT", dissents=[Dissent("The stock op takes no signal of rank 2.", lambda call: call.inputs[0].ndim == 2)])
def stft(
    signal: Array, step: Array, window: Array | None = None, length: Array | None = None, *, onesided: int = 1
) -> Array:
    """The DFT of each windowed frame. PyTorch exports a real signal without its last axis, and ORT takes that."""
    parts = (signal[..., None] if signal.ndim == 2 else signal).astype(np.float64)
    samples = parts[..., 0] + (1j * parts[..., 1] if parts.shape[-1] == 2 else 0)
    size = length.item() if length is not None else samples.shape[1] if window is None else window.size
    frames = np.lib.stride_tricks.sliding_window_view(samples, size, axis=1)[:, :: step.item()]
    bins = np.fft.fft(frames * (1 if window is None else window.astype(np.float64)))
    bins = bins[..., : size // 2 + 1] if onesided else bins
    return np.stack([bins.real, bins.imag], -1).astype(signal.dtype)
