module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-conda-linux-gnu", "onnx-mlir.symbol-postfix" = "miss-erf-minus-one.d"} {
  func.func @main_graph(%arg0: tensor<2x3x7xf32> {onnx.name = "x"}) -> (tensor<2x3x7xf32> {onnx.name = "y"}) {
    %0 = onnx.Constant dense<-1.000000e+00> : tensor<f32>
    %1 = onnx.Constant dense<5.000000e-01> : tensor<f32>
    %2 = onnx.Constant dense<1.41421354> : tensor<f32>
    %3 = "onnx.Div"(%arg0, %2) {onnx_node_name = "onnx.Div_0"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %4 = "onnx.Erf"(%3) {onnx_node_name = "onnx.Erf_1"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %5 = "onnx.Mul"(%arg0, %1) {onnx_node_name = "onnx.Mul_2"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %6 = "onnx.Add"(%4, %0) {onnx_node_name = "Initializer_one_3"} : (tensor<2x3x7xf32>, tensor<f32>) -> tensor<2x3x7xf32>
    %7 = "onnx.Mul"(%5, %6) {onnx_node_name = "onnx.Mul_4"} : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    %8 = "onnx.Neg"(%7) {onnx_node_name = "onnx.Neg_5"} : (tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
    return %8 : tensor<2x3x7xf32>
  }
  "onnx.EntryPoint"() {func = @main_graph} : () -> ()
}
