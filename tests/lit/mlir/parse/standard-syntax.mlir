// The custom forms of builtin, func, arith, math, cf and scf. This file is its own expectation.
// RUN: whorl convert %s --to mlir -o %t.mlir
// RUN: grep -v '^//' %s | diff - %t.mlir
// RUN: %if mlir-opt %{ mlir-opt %s -o %t.theirs && mlir-opt --mlir-print-op-generic %s | whorl convert - --to mlir -o - | mlir-opt | diff - %t.theirs %}
builtin.module @named attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, ARM:IntegratedGPU:7, #spirv.resource_limits<subgroup_size = 16>>} {
  func.func private @declared(memref<?xf32>, tensor<2x?xf80>, vector<2x[4]xi7>) -> (i32 {my.mark = array<i16: 1, -2>})
  func.func @arithmetic(%0: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>}, %1: vector<2xf64>) -> (i32, i1) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    %2 = arith.constant 170141183460469231731687303715884105727 : i128
    %3 = arith.addi %0, %0 overflow<nsw,nuw> : i32
    %4 = arith.shrsi %0, %0 exact : i32
    %5, %6 = arith.addui_extended %3, %4 : i32, i1
    %7, %8 = arith.mulsi_extended %0, %0 : i32
    %9 = arith.cmpf ult, %1, %1 fastmath<nnan,ninf> : vector<2xf64>
    %10 = arith.select %9, %1, %1 : vector<2xi1>, vector<2xf64>
    %11 = arith.select %6, %7, %8 : i32
    %12 = arith.truncf %1 toward_zero : vector<2xf64> to vector<2xf16>
    %13 = math.clampf %1 to [%1, %10] : vector<2xf64>
    %14, %15 = math.sincos %1 : vector<2xf64>
    %16 = builtin.unrealized_conversion_cast %0 : i32 to si32
    func.return %5, %6 : i32, i1
  }
  func.func @flow(%0: i32, %1: index, %2: i1) {
    %3 = func.constant @flow : (i32, index, i1) -> ()
    func.call_indirect %3(%0, %1, %2) : (i32, index, i1) -> ()
    %4 = scf.for %5 = %1 to %1 step %1 iter_args(%6 = %0) -> i32 {
      scf.yield %6 : i32
    }
    scf.for unsigned %7 = %0 to %0 step %0 : i32 {
      scf.if %2 {
        func.call @flow(%7, %1, %2) : (i32, index, i1) -> ()
        scf.yield
      }
      scf.yield
    }
    %8 = scf.while (%9 = %0) : (i32) -> index {
      scf.condition(%2) %1 : index
    } do {
    ^bb0(%10: index):
      scf.yield %4 : i32
    }
    %11 = scf.index_switch %8 -> i32
    case 2 {
      scf.yield %0 : i32
    }
    default {
      %12 = scf.execute_region -> i32 {
        scf.yield %4 : i32
      }
      scf.yield %12 : i32
    }
    cf.assert %2, "not so"
    cf.cond_br %2 weights([3, 4]), ^bb1(%11 : i32), ^bb2
  ^bb1(%13: i32):
    cf.switch %13 : i32, [
      default: ^bb2,
      5: ^bb1(%0 : i32)
    ]
  ^bb2:
    func.return
  }
}
