// Pictures and arrays, in and out, and what is wrong with them or with the flags.
// RUN: rm -rf %t && mkdir %t && cd %t && %glsl %s -o copy.spv
// DEFINE: %{copy} = whorl run copy.spv --groups 1
// DEFINE: %{save} = bash %S/../runtime/Inputs/save-npy.sh

// RUN: %{copy} --image from=rgba8,2x1 --in from=u8:1,2,3,4,250,251,252,253 --out to=a.png
// RUN: %{copy} --in from=a.png --image to=rgba8 --print to | FileCheck %s --check-prefix=BYTES
// RUN: %{copy} --in from=a.png --image from=rgba16f --out to=b.png && cmp a.png b.png
// BYTES: 1 2 3 4 250 251 252 253

// RUN: %{copy} --image from=r16,2x1 --in from=u16:258,65535 --out from=gray.png --out to=b.npy
// RUN: %{copy} --in from=gray.png --image to=rgba16 --print to | FileCheck %s --check-prefix=GRAY
// GRAY: 258 258 258 65535 65535 65535 65535 65535
// RUN: head -c 128 b.npy | tail -c 118 | FileCheck %s --check-prefix=SHAPE
// SHAPE: '<f4', 'fortran_order': False, 'shape': (1, 2, 4)

// RUN: %{save} '|u1' '1, 1, 3' 'ff0033' > rgb.npy
// RUN: %{copy} --in from=rgb.npy --image to=rgba8 --print to | FileCheck %s --check-prefix=RGB
// RGB: 255 0 51 255
// RUN: %{save} '>f8' '1, 2' '3ff8000000000000 bff0000000000000' > doubles.npy
// RUN: %{copy} --in from=doubles.npy --image from=r11f_g11f_b10f --out from=c.npy --image to=r32f
// RUN: %{copy} --in from=c.npy --image to=r32f --print to | FileCheck %s --check-prefix=PACKED
// PACKED: 1.5 0{{$}}

// RUN: head -c 50 a.png > cut.png && echo text > text.png
// RUN: basenc -d --base16 <<<89504E470D0A1A0A0000000D49484452000186A0000186A00806000000A8520BC8000000004944415435AF061E > huge.png
// RUN: %{save} '|u1' '1, 1, 5' '0000000000' > five.npy
// RUN: for flags in "--in from=cut.png" "--in from=text.png" "--in from=huge.png" "--in from=five.npy" \
// RUN:     "--in from=a.png --image from=rgba8,3x1" "--in from=rgb.npy --image from=rgba8,3x1" \
// RUN:     "--in from=doubles.npy --image from=r8ui" "--out to=x.png" "--image from=rgb" "--image from=r8,0x4" \
// RUN:     "--image from=r8,1 --image from=r8,1" "--sampler from=cubic" "--image from=r8i,1" "--image from=r8,1x1x2" \
// RUN:     "--image from=r8,2,layers=2" "--image from=r8,2,levels=3" "--image from=r8,70000" "--image from=r8,65536x65536" \
// RUN:     "--image from=r8,2 --in from=u8:1" "--image 0.7=r8,1 --sampler to=linear"; \
// RUN:   do not %{copy} $flags $([[ $flags = *to=* ]] || echo --image to=r8,1) 2>&1; done | FileCheck %s
// CHECK: cut.png: error: the picture is damaged: it ends too soon
// CHECK: text.png: error: it is no PNG picture
// CHECK: huge.png: error: the picture is too large: it is 100000x100000
// CHECK: five.npy: error: from needs an array of 2 dimensions
// CHECK: a.png: error: the picture is 2x1, but from needs 3x1
// CHECK: rgb.npy: error: the array's dimension 1 is 1 long, but from needs 3
// CHECK: error: a channel has the value 1.5, which does not fit r8ui
// CHECK: error: the size of to is not known
// CHECK: error: 'rgb' is no format of texels; these are: rgba32f
// CHECK: not '0x4'
// CHECK: error: from has --image twice
// CHECK: error: --sampler does not know 'cubic'
// CHECK: error: image 0.0 (from) holds 32-bit floats, so its format cannot be r8i
// CHECK: error: image 0.0 (from) has two dimensions, so it cannot be 1x1x2
// CHECK: error: image 0.0 (from) is no array, so it cannot be 2x1, 2 layers
// CHECK: has 3 levels, but its size allows at most 2
// CHECK: no side may be longer than 65536
// CHECK: takes 2 GiB or more
// CHECK: error: from takes 2 bytes of texels, but its --in has 1
// CHECK: warning: it has no image 0.7
// CHECK: warning: it has no sampler to

// The example gives the picture that the README shows. CPUs round differently, so only its flat corner is compared.
// RUN: %glsl %root/examples/shaders/ink.comp -o ink.spv
// RUN: whorl run ink.spv --groups 20,12 --in photo=%root/examples/pictures/before.png --sampler photo=linear --out drawing=ink.png
// RUN: %{copy} --in from=ink.png --image to=rgba8,2x1 --print to > made
// RUN: %{copy} --in from=%root/examples/pictures/after.png --image to=rgba8,2x1 --print to | diff - made
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) uniform sampler2D from;
layout(binding = 1) writeonly uniform image2D to;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(to, at, texelFetch(from, at, 0));
}
