/* The llvm.spv.* intrinsics that compute, by one table. Most are one instruction. Where a shader or a kernel lacks that
 * instruction, or has it only for other types, its formula in spirv/semantics takes its place. */
#include "spirv/semantics/meaning.h"
#include "llvm/lift/backend/passes.h"
#include "llvm/lift/builtins/call.h"

typedef struct IntrinsicCall IntrinsicCall;

typedef struct Row {
    char name[40];
    LirValue *(*translate)(IntrinsicCall *call);
    uint16_t opcode, other; /* What these are is up to `translate`. */
    uint8_t widest;         /* Of the components that GLSL.std.450's instruction takes, or 0 for any. */
} Row;

struct IntrinsicCall {
    LirLegalizer *l;
    LirBuilder b;
    const LirValue *inst;
    const Row *row;
    LirValue *x[MOST_MEANING_OPERANDS];
    uint32_t count;
};

static LirValue *number(const IntrinsicCall *call, uint32_t value)
{
    return lir_i32(call->l->module, value);
}

static LirValue *formula(IntrinsicCall *call, Kind set, uint32_t opcode, LirType type)
{
    return legal_formula(call->l, &call->b, set, opcode, type, call->x, call->count);
}

/* `opcode` is of GLSL.std.450, and `other` is of OpenCL.std or 0. */
static LirValue *extended(IntrinsicCall *call)
{
    const Row *row = call->row;
    LirType type = call->x[0]->type;
    bool is_shader = call->l->is_shader, fits = !legal_is_odd_vector(call->l, type) && lir_lanes_of(type) <= 4;
    if (fits && is_shader && (!row->widest || lir_scalar_of(type)->width <= row->widest))
        return lir_spirv(&call->b, KindGLSL, row->opcode, call->inst->type, call->x, call->count);
    if (fits && !is_shader && row->other)
        return lir_spirv(&call->b, KindOpenCL, row->other, call->inst->type, call->x, call->count);
    return formula(call, KindGLSL, row->opcode, call->inst->type);
}

static LirValue *core(IntrinsicCall *call)
{
    LirType type = call->x[0]->type;
    if (legal_is_odd_vector(call->l, type))
        return formula(call, KindOp, call->row->opcode, call->inst->type);
    return lir_spirv(&call->b, KindOp, call->row->opcode, call->inst->type, call->x, call->count);
}

static LirValue *saturate(IntrinsicCall *call)
{
    call->x[call->count++] = lir_float(call->l->module, call->inst->type, 0);
    call->x[call->count++] = lir_float(call->l->module, call->inst->type, 1);
    return extended(call);
}

/* The result has 32 bits whatever the argument has, and is -1 if there is no such bit. */
static LirValue *find_bit(IntrinsicCall *call)
{
    LirType type = call->x[0]->type;
    if (type == call->inst->type)
        return extended(call);
    LirValue *place = formula(call, KindGLSL, call->row->opcode, type);
    return place ? lir_resize(&call->b, place, call->inst->type, true) : NULL;
}

/* NULL for what is no number. */
static LirValue *compare_with_zero(IntrinsicCall *call, LirPredicate of_floats, LirPredicate of_integers)
{
    LirType type = call->x[0]->type;
    if (!is_floating(type) && !is_integral(type))
        return NULL;
    return lir_compare(&call->b, is_floating(type) ? of_floats : of_integers, call->x[0],
                       lir_zero(call->l->module, type));
}

static LirValue *sign(IntrinsicCall *call)
{
    LirValue *above = compare_with_zero(call, LIR_OGT, LIR_SGT), *below = compare_with_zero(call, LIR_OLT, LIR_SLT);
    LirType type = call->inst->type;
    if (!above)
        return NULL;
    return lir_select(&call->b, below, lir_int(call->l->module, type, UINT64_MAX),
                      lir_resize(&call->b, above, type, false));
}

static LirValue *all_or_any(IntrinsicCall *call)
{
    if (!lir_is_boolean(call->x[0]->type))
        call->x[0] = compare_with_zero(call, LIR_FUNE, LIR_NE);
    return call->x[0] && lir_is_vector(call->x[0]->type) ? core(call) : call->x[0];
}

static LirValue *float_dot(IntrinsicCall *call)
{
    return lir_is_vector(call->x[0]->type) ? core(call) : lir_binary(&call->b, LIR_FMUL, call->x[0], call->x[1]);
}

/* OpSDot would need a feature of the device. The result has the components' width, so their sign does not matter. */
static LirValue *integer_dot(IntrinsicCall *call)
{
    LirValue *products = lir_binary(&call->b, LIR_MUL, call->x[0], call->x[1]);
    if (!lir_is_vector(products->type))
        return products;
    return legal_intrinsic(call->l, &call->b, "vector.reduce.add", call->inst->type, &products, 1);
}

/* clang passes the accumulator first. `opcode` is the shift that extends a byte. */
static LirValue *packed_dot(IntrinsicCall *call)
{
    LirBuilder *b = &call->b;
    LirValue *sum = call->x[0];
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        LirValue *left = lir_binary_int(b, call->row->opcode, lir_binary_int(b, LIR_SHL, call->x[1], shift), 24);
        LirValue *right = lir_binary_int(b, call->row->opcode, lir_binary_int(b, LIR_SHL, call->x[2], shift), 24);
        sum = lir_binary(b, LIR_ADD, sum, lir_binary(b, LIR_MUL, left, right));
    }
    return sum;
}

/* SPIR-V has derivatives only of 32 bits. */
static LirValue *derivative(IntrinsicCall *call)
{
    LirType type = call->inst->type, wide = lir_type_like(call->l->module, type, call->l->module->f32);
    if (lir_scalar_of(type)->width > 32)
        return NULL;
    LirValue *argument = lir_resize(&call->b, call->x[0], wide, false);
    return lir_resize(&call->b, LEGAL_OP(&call->b, call->row->opcode, wide, argument), type, false);
}

static LirValue *subgroup(IntrinsicCall *call)
{
    LirValue *operands[] = {number(call, ScopeSubgroup), call->x[0], call->x[1]};
    return lir_spirv(&call->b, KindOp, call->row->opcode, call->inst->type, operands, 1 + call->count);
}

/* `opcode` is for integers, and `other` for floats. */
static LirValue *reduction(IntrinsicCall *call)
{
    return LEGAL_OP(&call->b, is_floating(call->inst->type) ? call->row->other : call->row->opcode, call->inst->type,
                    number(call, ScopeSubgroup), number(call, GroupOperationReduce), call->x[0]);
}

static LirValue *count_lanes(IntrinsicCall *call)
{
    LirType mask = lir_vector_type(call->l->module, call->l->module->i32, 4);
    call->x[0] = LEGAL_OP(&call->b, OpGroupNonUniformBallot, mask, number(call, ScopeSubgroup), call->x[0]);
    return reduction(call);
}

static LirValue *barrier(IntrinsicCall *call)
{
    return LEGAL_OP(&call->b, OpControlBarrier, call->inst->type, number(call, ScopeWorkgroup),
                    number(call, ScopeWorkgroup),
                    number(call, MemorySemanticsAcquireRelease | MemorySemanticsWorkgroupMemory));
}

/* In HLSL the invocation goes on as a helper, so that its neighbours keep their derivatives. */
static LirValue *discard(IntrinsicCall *call)
{
    bool demotes = call->l->least_minor_version >= 6 || legalize_allows(call->l, SPV_EXT_demote_to_helper_invocation);
    return lir_spirv(&call->b, KindOp, demotes ? OpDemoteToHelperInvocation : OpKill, call->inst->type, NULL, 0);
}

static LirValue *cast_generic(IntrinsicCall *call)
{
    BuiltinCall cast = {call->l, call->l->module, &call->b, call->inst, STR(SPIR_PREFIX "GenericCastToPtrExplicit")};
    cast.mangled = (MangledType[MOST_MANGLED_PARAMETERS]){0};
    cast.arguments = call->x;
    cast.count = call->count;
    cast.type = call->inst->type;
    return lir_cast(&call->b, LIR_BITCAST, translate_spirv_call(&cast), cast.type);
}

static const Row ROWS[] = {
    {"cross", extended, GLSL_Cross, OpenCL_cross},
    {"degrees", extended, GLSL_Degrees, OpenCL_degrees, .widest = 32},
    {"radians", extended, GLSL_Radians, OpenCL_radians, .widest = 32},
    {"distance", extended, GLSL_Distance, OpenCL_distance},
    {"length", extended, GLSL_Length, OpenCL_length},
    {"normalize", extended, GLSL_Normalize, OpenCL_normalize},
    {"faceforward", extended, GLSL_FaceForward},
    {"reflect", extended, GLSL_Reflect},
    {"refract", extended, GLSL_Refract},
    {"frac", extended, GLSL_Fract},
    {"lerp", extended, GLSL_FMix}, /* OpenCL.std's `mix` is undefined outside 0 to 1. */
    {"rsqrt", extended, GLSL_InverseSqrt, OpenCL_rsqrt},
    {"smoothstep", extended, GLSL_SmoothStep, OpenCL_smoothstep},
    {"step", extended, GLSL_Step, OpenCL_step},
    {"nclamp", extended, GLSL_NClamp, OpenCL_fclamp},
    {"sclamp", extended, GLSL_SClamp, OpenCL_s_clamp},
    {"uclamp", extended, GLSL_UClamp, OpenCL_u_clamp},
    {"saturate", saturate, GLSL_NClamp, OpenCL_fclamp},
    {"unpackhalf2x16", extended, GLSL_UnpackHalf2x16},
    {"firstbituhigh", find_bit, GLSL_FindUMsb},
    {"firstbitshigh", find_bit, GLSL_FindSMsb},
    {"firstbitlow", find_bit, GLSL_FindILsb},
    {"isinf", core, OpIsInf},
    {"isnan", core, OpIsNan},
    {"sign", sign},
    {"all", all_or_any, OpAll},
    {"any", all_or_any, OpAny},
    {"fdot", float_dot, OpDot},
    {"sdot", integer_dot},
    {"udot", integer_dot},
    {"dot4add.i8packed", packed_dot, LIR_ASHR},
    {"dot4add.u8packed", packed_dot, LIR_LSHR},
    {"ddx", derivative, OpDPdx},
    {"ddy", derivative, OpDPdy},
    {"ddx.coarse", derivative, OpDPdxCoarse},
    {"ddy.coarse", derivative, OpDPdyCoarse},
    {"ddx.fine", derivative, OpDPdxFine},
    {"ddy.fine", derivative, OpDPdyFine},
    {"fwidth", derivative, OpFwidth},
    {"wave.all", subgroup, OpGroupNonUniformAll},
    {"wave.any", subgroup, OpGroupNonUniformAny},
    {"wave.ballot", subgroup, OpGroupNonUniformBallot},
    {"wave.is.first.lane", subgroup, OpGroupNonUniformElect},
    {"wave.readlane", subgroup, OpGroupNonUniformShuffle},
    {"wave.active.countbits", count_lanes, OpGroupNonUniformBallotBitCount},
    {"wave.reduce.sum", reduction, OpGroupNonUniformIAdd, OpGroupNonUniformFAdd},
    {"wave.reduce.max", reduction, OpGroupNonUniformSMax, OpGroupNonUniformFMax},
    {"wave.reduce.min", reduction, OpGroupNonUniformSMin, OpGroupNonUniformFMin},
    {"wave.reduce.umax", reduction, OpGroupNonUniformUMax, OpGroupNonUniformFMax},
    {"wave.reduce.umin", reduction, OpGroupNonUniformUMin, OpGroupNonUniformFMin},
    {"group.memory.barrier.with.group.sync", barrier},
    {"discard", discard},
    {"generic.cast.to.ptr.explicit", cast_generic},
};

/* LLVM has checked the arguments against the intrinsic's declaration. NULL if there is no translation. */
static LirValue *translate(Backend *c, LirValue *inst, Str name)
{
    IntrinsicCall call = {c->l, lir_before(inst), inst, ROWS};
    while (call.row < ROWS + COUNT_OF(ROWS) && !str_is(name, call.row->name))
        call.row++;
    if (call.row == ROWS + COUNT_OF(ROWS))
        return backend_read_built_in(c, &call.b, inst, name);
    for (; call.count < inst->count; call.count++)
        call.x[call.count] = lir_operand(inst, call.count);
    return call.row->translate(&call);
}

/* The one that clang calls as a function. */
static bool reads_lane_index(const LirFunction *function)
{
    return function && !function->first && !function->signature->count &&
           str_is(function->value.name, "__hlsl_wave_get_lane_index");
}

/* What has no translation stays, for legalize_intrinsics to refuse or to import. */
void backend_translate_intrinsics(Backend *c)
{
    LEGAL_EACH_INST(inst, c->module) {
        LirValue *result = NULL;
        if (backend_is_intrinsic(inst, BACKEND_PREFIX))
            result = translate(c, inst, str_skip(*inst->text, strlen(BACKEND_PREFIX)));
        else if (reads_lane_index(lir_callee(inst)))
            result = translate(c, inst, STR("subgroup.local.invocation.id"));
        if (result)
            lir_replace(inst, result);
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &c->module->functions)
        if (!reads_lane_index(*function))
            c->module->functions.items[kept++] = *function;
    c->module->functions.count = kept;
}
