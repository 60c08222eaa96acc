// RUN: whorl convert %s --split-input-file --verify-diagnostics --to mlir -o /dev/null

!plain = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!rect = !spirv.image<f32, Rect, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!multi = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, MultiSampled, NeedSampler, Unknown>
!volume = !spirv.image<f32, Dim3D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>

spirv.func @f(%plain: !spirv.sampled_image<!plain>, %rect: !spirv.sampled_image<!rect>, %multi: !spirv.sampled_image<!multi>, %volume: !spirv.sampled_image<!volume>,
              %uv: vector<2xf32>, %x: f32, %i: i32) "None" {
  %0 = spirv.ImageSampleImplicitLod %plain, %uv ["Bias"], %x : !spirv.sampled_image<!plain>, vector<2xf32>, f32 -> vector<4xf32>
  %1 = spirv.ImageSampleExplicitLod %plain, %uv ["Lod"], %x : !spirv.sampled_image<!plain>, vector<2xf32>, f32 -> vector<4xf32>
  %2 = spirv.ImageSampleExplicitLod %plain, %uv ["Grad"], %uv, %uv : !spirv.sampled_image<!plain>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
  // expected-error @+1 {{must be SingleSampled}}
  %3 = spirv.ImageSampleImplicitLod %multi, %uv : !spirv.sampled_image<!multi>, vector<2xf32> -> vector<4xf32>
  // expected-error @+1 {{on an image of Rect}}
  %4 = spirv.ImageSampleImplicitLod %rect, %uv ["Bias"], %x : !spirv.sampled_image<!rect>, vector<2xf32>, f32 -> vector<4xf32>
  // expected-error @+1 {{its Bias or Lod must be a float}}
  %5 = spirv.ImageSampleImplicitLod %plain, %uv ["Bias"], %i : !spirv.sampled_image<!plain>, vector<2xf32>, i32 -> vector<4xf32>
  // expected-error @+1 {{is 0, but must be 1}}
  %6 = spirv.ImageSampleImplicitLod %plain, %uv ["Bias"] : !spirv.sampled_image<!plain>, vector<2xf32> -> vector<4xf32>
  // expected-error @+1 {{it takes no Grad}}
  %7 = spirv.ImageSampleImplicitLod %plain, %uv ["Grad"], %uv, %uv : !spirv.sampled_image<!plain>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
  // expected-error @+1 {{one of Lod and Grad}}
  %8 = spirv.ImageSampleExplicitLod %plain, %uv ["None"] : !spirv.sampled_image<!plain>, vector<2xf32> -> vector<4xf32>
  // expected-error @+1 {{takes a Bias}}
  %9 = spirv.ImageSampleExplicitLod %plain, %uv ["Bias|Lod"], %x, %x : !spirv.sampled_image<!plain>, vector<2xf32>, f32, f32 -> vector<4xf32>
  // expected-error @+1 {{must have 2 float components}}
  %10 = spirv.ImageSampleExplicitLod %plain, %uv ["Grad"], %x, %x : !spirv.sampled_image<!plain>, vector<2xf32>, f32, f32 -> vector<4xf32>
  %11 = spirv.ImageDrefGather %plain, %uv, %x : !spirv.sampled_image<!plain>, vector<2xf32>, f32 -> vector<4xf32>
  // expected-error @+1 {{on an image of Dim3D}}
  %12 = spirv.ImageDrefGather %volume, %uv, %x : !spirv.sampled_image<!volume>, vector<2xf32>, f32 -> vector<4xf32>
  spirv.Return
}

// -----

!plain = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!cube = !spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!storage = !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NoSampler, Unknown>
!input = !spirv.image<f32, SubpassData, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>

spirv.func @f(%plain: !plain, %cube: !cube, %storage: !storage, %input: !input, %at: vector<2xi32>, %texel: vector<4xf32>) "None" {
  %0 = spirv.ImageFetch %plain, %at : !plain, vector<2xi32> -> vector<4xf32>
  // expected-error @+1 {{on an image of Cube}}
  %1 = spirv.ImageFetch %cube, %at : !cube, vector<2xi32> -> vector<4xf32>
  // expected-error @+1 {{must be of NeedSampler}}
  %2 = spirv.ImageFetch %storage, %at : !storage, vector<2xi32> -> vector<4xf32>
  // expected-error @+1 {{cannot be of NeedSampler}}
  %3 = spirv.ImageRead %plain, %at : !plain, vector<2xi32> -> vector<4xf32>
  // expected-error @+1 {{the texel's component has type i32}}
  %4 = spirv.ImageRead %storage, %at : !storage, vector<2xi32> -> vector<4xi32>
  spirv.ImageWrite %storage, %at, %texel : !storage, vector<2xi32>, vector<4xf32>
  // expected-error @+1 {{on an image of SubpassData}}
  spirv.ImageWrite %input, %at, %texel : !input, vector<2xi32>, vector<4xf32>
  %7 = spirv.ImageQuerySize %storage : !storage -> vector<3xi32>
  // expected-error @+1 {{must have 3 components}}
  %8 = spirv.ImageQuerySize %storage : !storage -> vector<2xi32>
  // expected-error @+1 {{depends on the level}}
  %9 = spirv.ImageQuerySize %plain : !plain -> vector<2xi32>
  // expected-error @+1 {{on an image of SubpassData}}
  %10 = spirv.ImageQuerySize %input : !input -> vector<2xi32>
  spirv.Return
}
