/* The operations that rules.def may name. Each becomes its term, followed by those of its arguments. */
#ifndef WHORL_SPIRV_OPTIMIZE_TERMS_H
#define WHORL_SPIRV_OPTIMIZE_TERMS_H

#define TERM(operation, arity) ((operation) | (arity) << ARITY_SHIFT)

#define BitwiseAnd(...) TERM(OpBitwiseAnd, 2), __VA_ARGS__
#define BitwiseOr(...) TERM(OpBitwiseOr, 2), __VA_ARGS__
#define BitwiseXor(...) TERM(OpBitwiseXor, 2), __VA_ARGS__
#define ConvertSToF(...) TERM(OpConvertSToF, 1), __VA_ARGS__
#define ConvertUToF(...) TERM(OpConvertUToF, 1), __VA_ARGS__
#define Dot(...) TERM(OpDot, 2), __VA_ARGS__
#define FAbs(...) TERM(TERM_GLSL + GLSL_FAbs, 1), __VA_ARGS__
#define FAdd(...) TERM(OpFAdd, 2), __VA_ARGS__
#define FClamp(...) TERM(TERM_GLSL + GLSL_FClamp, 3), __VA_ARGS__
#define FDiv(...) TERM(OpFDiv, 2), __VA_ARGS__
#define FMax(...) TERM(TERM_GLSL + GLSL_FMax, 2), __VA_ARGS__
#define FMin(...) TERM(TERM_GLSL + GLSL_FMin, 2), __VA_ARGS__
#define FMix(...) TERM(TERM_GLSL + GLSL_FMix, 3), __VA_ARGS__
#define FMul(...) TERM(OpFMul, 2), __VA_ARGS__
#define FNegate(...) TERM(OpFNegate, 1), __VA_ARGS__
#define FSub(...) TERM(OpFSub, 2), __VA_ARGS__
#define IAdd(...) TERM(OpIAdd, 2), __VA_ARGS__
#define IEqual(...) TERM(OpIEqual, 2), __VA_ARGS__
#define IMul(...) TERM(OpIMul, 2), __VA_ARGS__
#define INotEqual(...) TERM(OpINotEqual, 2), __VA_ARGS__
#define ISub(...) TERM(OpISub, 2), __VA_ARGS__
#define LogicalAnd(...) TERM(OpLogicalAnd, 2), __VA_ARGS__
#define LogicalEqual(...) TERM(OpLogicalEqual, 2), __VA_ARGS__
#define LogicalNot(...) TERM(OpLogicalNot, 1), __VA_ARGS__
#define LogicalNotEqual(...) TERM(OpLogicalNotEqual, 2), __VA_ARGS__
#define LogicalOr(...) TERM(OpLogicalOr, 2), __VA_ARGS__
#define Not(...) TERM(OpNot, 1), __VA_ARGS__
#define SDiv(...) TERM(OpSDiv, 2), __VA_ARGS__
#define SGreaterThan(...) TERM(OpSGreaterThan, 2), __VA_ARGS__
#define SGreaterThanEqual(...) TERM(OpSGreaterThanEqual, 2), __VA_ARGS__
#define SLessThan(...) TERM(OpSLessThan, 2), __VA_ARGS__
#define SLessThanEqual(...) TERM(OpSLessThanEqual, 2), __VA_ARGS__
#define SMod(...) TERM(OpSMod, 2), __VA_ARGS__
#define SNegate(...) TERM(OpSNegate, 1), __VA_ARGS__
#define SRem(...) TERM(OpSRem, 2), __VA_ARGS__
#define Select(...) TERM(OpSelect, 3), __VA_ARGS__
#define ShiftLeftLogical(...) TERM(OpShiftLeftLogical, 2), __VA_ARGS__
#define ShiftRightArithmetic(...) TERM(OpShiftRightArithmetic, 2), __VA_ARGS__
#define ShiftRightLogical(...) TERM(OpShiftRightLogical, 2), __VA_ARGS__
#define UDiv(...) TERM(OpUDiv, 2), __VA_ARGS__
#define UGreaterThan(...) TERM(OpUGreaterThan, 2), __VA_ARGS__
#define UGreaterThanEqual(...) TERM(OpUGreaterThanEqual, 2), __VA_ARGS__
#define ULessThan(...) TERM(OpULessThan, 2), __VA_ARGS__
#define ULessThanEqual(...) TERM(OpULessThanEqual, 2), __VA_ARGS__
#define UMod(...) TERM(OpUMod, 2), __VA_ARGS__
#define VectorTimesScalar(...) TERM(OpVectorTimesScalar, 2), __VA_ARGS__

#endif
