module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.target_triple = "x86_64-conda-linux-gnu", "onnx-mlir.symbol-postfix" = "layouts-erf-half-x.d"} {
  func.func @main_graph(%arg0: tensor<2x7xf32> {onnx.name = "x0"}, %arg1: tensor<2x7xf32> {onnx.name = "x1"}, %arg2: tensor<2x7xf32> {onnx.name = "x2"}, %arg3: tensor<2x7xf32> {onnx.name = "x3"}, %arg4: tensor<2x7xf32> {onnx.name = "x4"}, %arg5: tensor<2x7xf32> {onnx.name = "x5"}, %arg6: tensor<2x7xf32> {onnx.name = "x6"}, %arg7: tensor<2x7xf32> {onnx.name = "x7"}) -> (tensor<2x7xf32> {onnx.name = "y0"}, tensor<2x7xf32> {onnx.name = "y1"}, tensor<2x7xf32> {onnx.name = "y2"}, tensor<2x7xf32> {onnx.name = "y3"}, tensor<2x7xf32> {onnx.name = "y4"}, tensor<2x7xf32> {onnx.name = "y5"}, tensor<2x7xf32> {onnx.name = "y6"}, tensor<2x7xf32> {onnx.name = "y7"}) {
    %0 = onnx.Constant dense<5.000000e-01> : tensor<f32>
    %1 = onnx.Constant dense<1.000000e+00> : tensor<f32>
    %2 = onnx.Constant dense<1.41421354> : tensor<f32>
    %3 = "onnx.Div"(%arg0, %2) {onnx_node_name = "onnx.Div_20"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %4 = "onnx.Erf"(%3) {onnx_node_name = "onnx.Erf_23"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %5 = "onnx.Mul"(%arg0, %0) {onnx_node_name = "onnx.Mul_31"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %6 = "onnx.Add"(%4, %1) {onnx_node_name = "onnx.Add_26"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %7 = "onnx.Mul"(%5, %6) {onnx_node_name = "onnx.Mul_17"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %8 = "onnx.Neg"(%7) {onnx_node_name = "onnx.Neg_28"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %9 = "onnx.Div"(%arg1, %2) {onnx_node_name = "onnx.Div_10"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %10 = "onnx.Erf"(%9) {onnx_node_name = "onnx.Erf_4"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %11 = "onnx.Mul"(%arg1, %0) {onnx_node_name = "onnx.Mul_0"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %12 = "onnx.Add"(%10, %1) {onnx_node_name = "onnx.Add_15"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %13 = "onnx.Mul"(%11, %12) {onnx_node_name = "onnx.Mul_40"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %14 = "onnx.Neg"(%13) {onnx_node_name = "onnx.Neg_35"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %15 = "onnx.Div"(%arg2, %2) {onnx_node_name = "onnx.Div_30"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %16 = "onnx.Erf"(%15) {onnx_node_name = "onnx.Erf_29"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %17 = "onnx.Mul"(%arg2, %0) {onnx_node_name = "onnx.Mul_45"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %18 = "onnx.Add"(%16, %1) {onnx_node_name = "onnx.Add_39"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %19 = "onnx.Mul"(%17, %18) {onnx_node_name = "onnx.Mul_43"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %20 = "onnx.Neg"(%19) {onnx_node_name = "onnx.Neg_1"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %21 = "onnx.Div"(%arg3, %2) {onnx_node_name = "onnx.Div_6"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %22 = "onnx.Erf"(%21) {onnx_node_name = "onnx.Erf_21"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %23 = "onnx.Mul"(%arg3, %0) {onnx_node_name = "onnx.Mul_25"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %24 = "onnx.Add"(%22, %1) {onnx_node_name = "onnx.Add_32"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %25 = "onnx.Mul"(%24, %23) {onnx_node_name = "onnx.Mul_38"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %26 = "onnx.Neg"(%25) {onnx_node_name = "onnx.Neg_44"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %27 = "onnx.Div"(%arg4, %2) {onnx_node_name = "onnx.Div_2"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %28 = "onnx.Erf"(%27) {onnx_node_name = "onnx.Erf_8"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %29 = "onnx.Mul"(%arg4, %0) {onnx_node_name = "onnx.Mul_33"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %30 = "onnx.Add"(%28, %1) {onnx_node_name = "onnx.Add_9"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %31 = "onnx.Mul"(%29, %30) {onnx_node_name = "onnx.Mul_22"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %32 = "onnx.Neg"(%31) {onnx_node_name = "onnx.Neg_24"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %33 = "onnx.Div"(%arg5, %2) {onnx_node_name = "onnx.Div_37"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %34 = "onnx.Erf"(%33) {onnx_node_name = "onnx.Erf_42"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %35 = "onnx.Mul"(%arg5, %0) {onnx_node_name = "onnx.Mul_46"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %36 = "onnx.Add"(%34, %1) {onnx_node_name = "onnx.Add_14"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %37 = "onnx.Mul"(%36, %35) {onnx_node_name = "onnx.Mul_12"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %38 = "onnx.Neg"(%37) {onnx_node_name = "onnx.Neg_16"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %39 = "onnx.Div"(%arg6, %2) {onnx_node_name = "onnx.Div_13"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %40 = "onnx.Erf"(%39) {onnx_node_name = "onnx.Erf_19"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %41 = "onnx.Mul"(%arg6, %0) {onnx_node_name = "onnx.Mul_3"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %42 = "onnx.Add"(%40, %1) {onnx_node_name = "onnx.Add_34"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %43 = "onnx.Mul"(%42, %41) {onnx_node_name = "onnx.Mul_41"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %44 = "onnx.Neg"(%43) {onnx_node_name = "onnx.Neg_47"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %45 = "onnx.Div"(%arg7, %2) {onnx_node_name = "onnx.Div_5"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %46 = "onnx.Erf"(%45) {onnx_node_name = "onnx.Erf_11"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    %47 = "onnx.Mul"(%arg7, %0) {onnx_node_name = "onnx.Mul_27"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %48 = "onnx.Add"(%46, %1) {onnx_node_name = "onnx.Add_7"} : (tensor<2x7xf32>, tensor<f32>) -> tensor<2x7xf32>
    %49 = "onnx.Mul"(%48, %47) {onnx_node_name = "onnx.Mul_18"} : (tensor<2x7xf32>, tensor<2x7xf32>) -> tensor<2x7xf32>
    %50 = "onnx.Neg"(%49) {onnx_node_name = "onnx.Neg_36"} : (tensor<2x7xf32>) -> tensor<2x7xf32>
    return %8, %14, %20, %26, %32, %38, %44, %50 : tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>, tensor<2x7xf32>
  }
  "onnx.EntryPoint"() {func = @main_graph} : () -> ()
}
