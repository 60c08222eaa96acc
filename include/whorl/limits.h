/* The sizes past which whorl refuses an input, with WHORL_TOO_LARGE. Later releases may raise them.
 * SPIR-V's own universal limits are rules of the validator, and its options change them.
 *
 * Within these limits a call of libwhorl, built with optimization, needs at most 1 MiB of stack. Only deep nesting
 * comes near that. In libwhorl-llvm, LLVM's own recursion comes on top and has no limit. */
#ifndef WHORL_LIMITS_H
#define WHORL_LIMITS_H

/* Bytes in an input of any form, and in a module that whorl makes. */
#define WHORL_MAX_INPUT_SIZE (1u << 30)

/* Types within types, and constants within constants, in any form. SPIR-V allows structs 255 deep. */
#define WHORL_MAX_TYPE_DEPTH 1024u

/* What a module's shorthands may stand for, for each of its words: decorations applied through groups, and parts of
 * constants that OpSpecConstantOp computes. */
#define WHORL_MAX_EXPANSION 16u

/* In MLIR: regions within regions, and types, attributes and locations within those and their like, all counted
 * together. SPIR-V nests 1,023 selections and 255 structs. */
#define WHORL_MAX_MLIR_DEPTH 1300u
/* Elements in a vector of MLIR that becomes SPIR-V; and the ops and elements that unrolling such vectors, and inlining
 * calls, may add to a file. */
#define WHORL_MAX_VECTOR_LANES 65536u
#define WHORL_MAX_UNROLLED (1u << 23)
/* Bytes in the text of one MLIR type. Only structs that refer to one another in many cycles come near it. */
#define WHORL_MAX_MLIR_TYPE_SIZE (1u << 26)

/* Instructions that the optimizer may add by inlining, unrolling and splitting: so many, and so many more for each of
 * the input's. Legalizing HLSL may add eight times that. Past it the optimizer leaves calls and loops, and still
 * succeeds. */
#define WHORL_OPTIMIZER_ALLOWANCE 40000u
#define WHORL_OPTIMIZER_GROWTH 2u

/* Access chains upon access chains that the structurizer repeats where a logical pointer is used. */
#define WHORL_MAX_REPEAT_DEPTH 256u
/* Loops within loops that the structurizer takes around a barrier, a group operation, an image's access or a call. */
#define WHORL_MAX_CONVERGENT_LOOP_DEPTH 256u

/* Instructions and constants of LLVM IR that a module may become, beyond WHORL_MAX_EXPANSION for each of its words.
 * One load of an array with an explicit layout becomes a load of each element. */
#define WHORL_MAX_LOWERED_VALUES (1u << 20)

/* In LLVM IR: the bits of an integer, and the lanes of a vector or the parts of a value that SPIR-V must take one by
 * one. */
#define WHORL_MAX_INTEGER_WIDTH 4096u
#define WHORL_MAX_SPLIT_ELEMENTS 4096u

/* Constituents of all the constants in a module that MLIR writes as dense<...> with one number for them all. */
#define WHORL_MAX_CONSTITUENTS (1u << 24)

/* In a kernel for the CPU: instructions once calls are inlined and lanes written out, calls within calls, and
 * irreducible loops. */
#define WHORL_MAX_KERNEL_SIZE (1u << 21)
#define WHORL_MAX_CALL_DEPTH 256u
#define WHORL_MAX_IRREDUCIBLE_LOOPS 256u
/* Invocations in a workgroup, and the bytes of its workgroup, private and constant memory. */
#define WHORL_MAX_WORKGROUP_SIZE 16384u
#define WHORL_MAX_WORKGROUP_MEMORY (1u << 30)
/* Descriptors in an array, and buffers that a shader reaches by address alone. */
#define WHORL_MAX_DESCRIPTOR_ARRAY 256u
#define WHORL_MAX_ADDRESSED_BUFFERS 64u
/* Bytes in a buffer, unless the kernel is compiled for large ones: just under 2 GiB. */
#define WHORL_MAX_SMALL_BUFFER 0x7ffffff0u
/* An image's width, height, depth and layers; a texel buffer may be longer. Both must fit a small buffer. */
#define WHORL_MAX_IMAGE_SIDE 65536u
/* Threads in a pool. */
#define WHORL_MAX_THREADS 1024u
/* Dimensions of an array in a .npy file. It sizes a field of WhorlArray, and so will not be raised. */
#define WHORL_MAX_ARRAY_RANK 32

#endif
