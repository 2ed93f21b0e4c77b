"""Cases on disk, in ONNX's test layout: finding, reading and writing them."""
