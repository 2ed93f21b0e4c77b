module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-conda-linux-gnu", "onnx-mlir.symbol-postfix" = "hf-new.d"} {
  func.func @main_graph(%arg0: tensor<2x3x7xf32> {onnx.name = "x"}) -> (tensor<2x3x7xf32> {onnx.name = "y"}) {
    %0 = onnx.Constant dense<5.000000e-01> : tensor<f32>
    %1 = onnx.Constant dense<1.000000e+00> : tensor<f32>
    %2 = onnx.Constant dense<0.797884583> : tensor<f32>
    %3 = onnx.Constant dense<4.471500e-02> : tensor<f32>
    %4 = "onnx.Mul"(%arg0, %arg0) {onnx_node_name = "onnx.Mul_0"} : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %5 = "onnx.Mul"(%arg0, %4) {onnx_node_name = "onnx.Mul_1"} : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %6 = "onnx.Mul"(%5, %3) {onnx_node_name = "onnx.Mul_2"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %7 = "onnx.Add"(%arg0, %6) {onnx_node_name = "onnx.Add_3"} : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %8 = "onnx.Mul"(%7, %2) {onnx_node_name = "onnx.Mul_4"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %9 = "onnx.Tanh"(%8) {onnx_node_name = "onnx.Tanh_5"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %10 = "onnx.Mul"(%arg0, %0) {onnx_node_name = "onnx.Mul_6"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %11 = "onnx.Add"(%9, %1) {onnx_node_name = "onnx.Add_7"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %12 = "onnx.Mul"(%10, %11) {onnx_node_name = "onnx.Mul_8"} : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %13 = "onnx.Neg"(%12) {onnx_node_name = "onnx.Neg_9"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    return %13 : tensor<2x3x7xf32>
  }
  "onnx.EntryPoint"() {func = @main_graph} : () -> ()
}
