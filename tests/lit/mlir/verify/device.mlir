// The rules of the dialects of GPU pipelines.
// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{one index for each of the 2 dimensions}}
  %0 = memref.load %m[%i] : memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the number of offsets is 1, but must be 2}}
  %0 = memref.subview %m[0] [1, 1] [1, 1] : memref<4x4xf32> to memref<1x1xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{its reassociation must group}}
  %0 = memref.collapse_shape %m [[1, 0]] : memref<4x4xf32> into memref<16xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{position 4 is outside dimension 0}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{has no i32 at a position}}
  %0 = vector.extract %v[0] : i32 from vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the number of elements is 5, but must be 4}}
  %0 = vector.shape_cast %v : vector<4xf32> to vector<5xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{its permutation_map must pick}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (a + b)>} : vector<4xf32>, memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{its indexing_maps must pick}}
  %0 = vector.contract {indexing_maps = []} %v, %v, %v : vector<4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{its region must be one block that takes 2}}
  %0 = gpu.all_reduce %i {} : (index) -> index
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the number of operands is 1, but must be 2}}
  %0 = affine.apply affine_map<(a, b) -> (a)>(%i)
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the map has no dimension or symbol b}}
  %0 = affine.apply affine_map<(a) -> (b)>(%i)
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{a step above zero}}
  affine.for %j = 0 to 4 step 0 {}
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{its condition must be an affine set}}
  affine.if affine_map<(a) -> (a)>(%i) {}
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the layout needs a stride for each}}
  %0 = memref.alloca() : memref<4xf32, strided<[1, 1]>>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{the module has no @nowhere}}
  %0 = memref.get_global @nowhere : memref<f32>
  return
}
