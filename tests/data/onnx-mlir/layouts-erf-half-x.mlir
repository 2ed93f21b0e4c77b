module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-conda-linux-gnu", "onnx-mlir.symbol-postfix" = "layouts-erf-half-x"} {
  func.func @main_graph(%arg0: tensor<2x7xf32> {onnx.name = "x0"}, %arg1: tensor<2x7xf32> {onnx.name = "x1"}, %arg2: tensor<2x7xf32> {onnx.name = "x2"}, %arg3: tensor<2x7xf32> {onnx.name = "x3"}, %arg4: tensor<2x7xf32> {onnx.name = "x4"}, %arg5: tensor<2x7xf32> {onnx.name = "x5"}, %arg6: tensor<2x7xf32> {onnx.name = "x6"}, %arg7: tensor<2x7xf32> {onnx.name = "x7"}) -> (tensor<2x7xf32> {onnx.name = "y0"}, tensor<2x7xf32> {onnx.name = "y1"}, tensor<2x7xf32> {onnx.name = "y2"}, tensor<2x7xf32> {onnx.name = "y3"}, tensor<2x7xf32> {onnx.name = "y4"}, tensor<2x7xf32> {onnx.name = "y5"}, tensor<2x7xf32> {onnx.name = "y6"}, tensor<2x7xf32> {onnx.name = "y7"}) {
    %0 = "onnx.Gelu"(%arg0) {approximate = "none", onnx_node_name = "onnx.Gelu_0"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %1 = "onnx.Neg"(%0) {onnx_node_name = "onnx.Neg_1"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %2 = "onnx.Gelu"(%arg1) {approximate = "none", onnx_node_name = "onnx.Gelu_2"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %3 = "onnx.Neg"(%2) {onnx_node_name = "onnx.Neg_3"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %4 = "onnx.Gelu"(%arg2) {approximate = "none", onnx_node_name = "onnx.Gelu_4"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %5 = "onnx.Neg"(%4) {onnx_node_name = "onnx.Neg_5"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %6 = "onnx.Gelu"(%arg3) {approximate = "none", onnx_node_name = "onnx.Gelu_6"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %7 = "onnx.Neg"(%6) {onnx_node_name = "onnx.Neg_7"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %8 = "onnx.Gelu"(%arg4) {approximate = "none", onnx_node_name = "onnx.Gelu_8"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %9 = "onnx.Neg"(%8) {onnx_node_name = "onnx.Neg_9"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %10 = "onnx.Gelu"(%arg5) {approximate = "none", onnx_node_name = "onnx.Gelu_10"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %11 = "onnx.Neg"(%10) {onnx_node_name = "onnx.Neg_11"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %12 = "onnx.Gelu"(%arg6) {approximate = "none", onnx_node_name = "onnx.Gelu_12"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %13 = "onnx.Neg"(%12) {onnx_node_name = "onnx.Neg_13"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %14 = "onnx.Gelu"(%arg7) {approximate = "none", onnx_node_name = "onnx.Gelu_14"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %15 = "onnx.Neg"(%14) {onnx_node_name = "onnx.Neg_15"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    return %1, %3, %5, %7, %9, %11, %13, %15 : tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>
  }
  "onnx.EntryPoint"() {func = @main_graph} : () -> ()
}
