module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-conda-linux-gnu", "onnx-mlir.symbol-postfix" = "hf-new"} {
  func.func @main_graph(%arg0: tensor<2x3x7xf32> {onnx.name = "x"}) -> (tensor<2x3x7xf32> {onnx.name = "y"}) {
    %0 = "onnx.Gelu"(%arg0) {approximate = "tanh", onnx_node_name = "onnx.Gelu_0"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %1 = "onnx.Neg"(%0) {onnx_node_name = "onnx.Neg_1"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    return %1 : tensor<2x3x7xf32>
  }
  "onnx.EntryPoint"() {func = @main_graph} : () -> ()
}
