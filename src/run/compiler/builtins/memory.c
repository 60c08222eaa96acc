/* Atomics, fences, OpenCL's vector loads and stores, questions on pointers, and printf. */
#include "run/compiler/builtins/real.h"
#include "run/compiler/check/check.h"

enum { ATOMIC_POINTER, ATOMIC_SCOPE, ATOMIC_SEMANTICS, ATOMIC_VALUE };
enum { EXCHANGE_UNEQUAL = ATOMIC_SEMANTICS + 1, EXCHANGE_VALUE, EXCHANGE_COMPARATOR };

enum {
    ORDERS = MemorySemanticsAcquire | MemorySemanticsRelease | MemorySemanticsAcquireRelease |
             MemorySemanticsSequentiallyConsistent
};

/* Semantics that a kernel computes may be the strongest. */
static uint64_t semantics_at(Call call, uint32_t index)
{
    return argument(call, index)->op == LIR_INT ? literal(call, index) : MemorySemanticsSequentiallyConsistent;
}

/* One thread runs a whole workgroup, so only a wider scope concerns the CPU. */
static void fence(Flattener *f, uint64_t scope, uint64_t semantics)
{
    if (semantics & ORDERS && scope != ScopeWorkgroup && scope != ScopeSubgroup && scope != ScopeInvocation)
        lir_emit(&f->b, LIR_FENCE, f->module->void_type, NULL, 0)->ordering =
            semantics & MemorySemanticsSequentiallyConsistent ? LIR_SEQ_CST : LIR_ACQ_REL;
}

void flat_fence(Flattener *f, Call call, uint32_t scope_at)
{
    fence(f, literal(call, scope_at), semantics_at(call, scope_at + 1));
}

void flat_show_order(Flattener *f, CpuSiteKind kind, Call call, uint32_t scope_at)
{
    if (!f->k->options.check)
        return;
    CpuOrderCases cases = cpu_order_cases(f->k, &f->b, argument(call, scope_at), argument(call, scope_at + 1));
    VEC_EACH(CpuOrderCase, each, &cases)
        cpu_hook(f->k, &f->b, (CpuSite){kind, .semantics = cpu_barrier_semantics(f->k, f->b.word, each->order)},
                 LIR_LIST(each->condition));
}

/* The operands are a pointer, a value, and for CPU_RMW_COMPARE the value that is expected. */
LirValue *flat_update(Flattener *f, uint32_t rmw, LirValue *const *operands, uint32_t count)
{
    if ((rmw == LIR_RMW_FADD || rmw == CPU_RMW_FMUL) && flat_rounding_mode(f, operands[1]->type) != FPRoundingModeRTE)
        flat_refuse(f, f->b.word, "an atomic or workgroup operation that rounds in a direction");
    LirValue *update = lir_emit(&f->b, LIR_ATOMIC_RMW, operands[1]->type, operands, count);
    update->rmw = (uint8_t)rmw;
    return update;
}

static int operation_of(uint32_t opcode)
{
    switch (opcode) {
    case OpAtomicExchange: return LIR_RMW_XCHG;
    case OpAtomicIAdd: return LIR_RMW_ADD;
    case OpAtomicISub: return LIR_RMW_SUB;
    case OpAtomicSMin: return LIR_RMW_MIN;
    case OpAtomicUMin: return LIR_RMW_UMIN;
    case OpAtomicSMax: return LIR_RMW_MAX;
    case OpAtomicUMax: return LIR_RMW_UMAX;
    case OpAtomicAnd: return LIR_RMW_AND;
    case OpAtomicOr: return LIR_RMW_OR;
    case OpAtomicXor: return LIR_RMW_XOR;
    case OpAtomicFAddEXT: return LIR_RMW_FADD;
    case OpAtomicFMinEXT: return LIR_RMW_FMIN;
    case OpAtomicFMaxEXT: return LIR_RMW_FMAX;
    default: return -1;
    }
}

/* A vector of halves is updated a component at a time, as its extension allows. */
static Parts update_each(Flattener *f, Call call)
{
    if (operation_of(call.opcode) < 0)
        flat_refuse(f, f->b.word, opcode_name(call.opcode));
    Parts values = call.arguments[ATOMIC_VALUE], result = flat_new_parts(f, values.count);
    for (uint32_t i = 0; i < values.count; i++) {
        LirValue *address = flat_offset_pointer(f, argument(call, ATOMIC_POINTER), i * values.items[i]->type->size);
        result.items[i] = flat_update(f, (uint32_t)operation_of(call.opcode), LIR_LIST(address, values.items[i]));
    }
    return result;
}

static Parts access_atomically(Flattener *f, Call call)
{
    enum { FLAGS = CPU_ATOMIC | LIR_VOLATILE };
    LirModule *module = f->module;
    LirValue *pointer = argument(call, ATOMIC_POINTER);
    LirType type = call.inst->type;
    switch (call.opcode) {
    case OpAtomicLoad: return flat_load_parts(f, type, pointer, FLAGS);
    case OpAtomicStore:
    case OpAtomicFlagClear:
        lir_store(&f->b, pointer, call.opcode == OpAtomicStore ? argument(call, ATOMIC_VALUE) : lir_i32(module, 0), 0)
            ->flags = FLAGS;
        return (Parts){0};
    case OpAtomicFlagTestAndSet:
        return flat_one_part(
            f, cpu_compare_int(&f->b, LIR_NE, flat_update(f, LIR_RMW_XCHG, LIR_LIST(pointer, lir_i32(module, 1))), 0));
    case OpAtomicIIncrement:
    case OpAtomicIDecrement:
        return flat_one_part(f, flat_update(f, call.opcode == OpAtomicIIncrement ? LIR_RMW_ADD : LIR_RMW_SUB,
                                            LIR_LIST(pointer, lir_int(module, type, 1))));
    case OpAtomicCompareExchange:
    case OpAtomicCompareExchangeWeak:
        return flat_one_part(
            f, flat_update(f, CPU_RMW_COMPARE,
                           LIR_LIST(pointer, argument(call, EXCHANGE_VALUE), argument(call, EXCHANGE_COMPARATOR))));
    default: return update_each(f, call);
    }
}

/* A sequentially consistent order needs the full fence only after a plain store. */
static Parts expand_atomic(Flattener *f, Call call)
{
    uint64_t scope = literal(call, ATOMIC_SCOPE), semantics = semantics_at(call, ATOMIC_SEMANTICS);
    uint64_t lighter = semantics & ORDERS ? MemorySemanticsAcquireRelease : 0;
    bool compares = call.opcode == OpAtomicCompareExchange || call.opcode == OpAtomicCompareExchangeWeak;
    fence(f, scope, lighter);
    if (f->k->options.check)
        cpu_emit(&f->b, CPU_ORDER, f->module->void_type,
                 LIR_LIST(argument(call, ATOMIC_SCOPE), argument(call, ATOMIC_SEMANTICS),
                          argument(call, compares ? EXCHANGE_UNEQUAL : ATOMIC_SEMANTICS)));
    Parts result = access_atomically(f, call);
    fence(f, scope, result.count ? lighter : semantics);
    return result;
}

static LirValue *region_field(Flattener *f, LirValue *address, uint32_t field)
{
    return cpu_emit_indexed(&f->b, CPU_REGION_FIELD, f->module->i64, field,
                            LIR_LIST(cpu_address_region(&f->b, address)));
}

static LirValue *array_length(Flattener *f, Call call)
{
    enum { STRUCTURE, OFFSET, STRIDE };
    LirBuilder *b = &f->b;
    LirValue *address = lir_cast(b, LIR_PTRTOINT, argument(call, STRUCTURE), f->module->i64);
    LirValue *start = lir_binary_int(b, LIR_ADD, cpu_address_offset(b, address), literal(call, OFFSET));
    LirValue *bytes = apply_two(b, "llvm.usub.sat", region_field(f, address, offsetof(CpuSpan, size)), start);
    return lir_resize(b, lir_binary_int(b, LIR_UDIV, bytes, MAX(literal(call, STRIDE), 1)), call.inst->type, false);
}

/* A bit for each CpuRegionKind. */
static uint64_t kinds_of(uint64_t storage_class)
{
    switch (storage_class) {
    case StorageClassFunction: return 1 << CPU_PRIVATE;
    case StorageClassWorkgroup: return 1 << CPU_WORKGROUP | 1 << CPU_SHARED_ARGUMENT;
    default: return 1 << CPU_BUFFER | 1 << CPU_DATA | 1 << CPU_OWN_SUMS;
    }
}

static LirValue *points_into(Flattener *f, LirValue *pointer, uint64_t storage_class)
{
    LirBuilder *b = &f->b;
    if (pointer->type != f->k->pointer_type)
        flat_refuse(f, b->word, "a question on what is no pointer");
    uint64_t kinds = kinds_of(storage_class);
    LirValue *kind = region_field(f, lir_cast(b, LIR_PTRTOINT, pointer, f->module->i64), offsetof(CpuSpan, kind));
    return lir_cast(b, LIR_TRUNC, lir_binary(b, LIR_LSHR, lir_int(f->module, kind->type, kinds), kind), f->module->i1);
}

static bool expand_core(Flattener *f, Call call, Parts *result)
{
    LirBuilder *b = &f->b;
    LirValue *value;
    switch (call.opcode) {
    case OpMemoryBarrier:
        flat_show_order(f, CPU_SEE_FENCE, call, 0);
        flat_fence(f, call, 0);
        return true;
    case OpAccessChain: value = flat_descriptor_pointer(f, call.inst, argument(call, call.inst->count - 1)); break;
    case OpArrayLength: value = array_length(f, call); break;
    case OpGenericCastToPtrExplicit:
        value = lir_select(b, points_into(f, argument(call, 0), literal(call, 1)), argument(call, 0),
                           lir_zero(f->module, f->k->pointer_type));
        break;
    case OpGenericPtrMemSemantics:
        value = lir_select(b, points_into(f, argument(call, 0), StorageClassCrossWorkgroup),
                           lir_i32(f->module, MemorySemanticsCrossWorkgroupMemory),
                           lir_i32(f->module, MemorySemanticsWorkgroupMemory));
        break;
    default:
        if (opcode_entry(call.opcode)->inst_class != ClassAtomic)
            return false;
        *result = expand_atomic(f, call);
        return true;
    }
    *result = flat_one_part(f, value);
    return true;
}

/* The element that `offset` counts in is the whole vector; if it is aligned, three components take the room of four. */
static LirValue *vector_address(Flattener *f, Call call, uint32_t offset_at, LirType stored, bool aligned)
{
    uint64_t size = aligned ? stored->size : lir_lanes_of(stored) * lir_scalar_of(stored)->size;
    LirValue *offset = lir_resize(&f->b, argument(call, offset_at), f->module->i64, false);
    return flat_element_pointer(f, argument(call, offset_at + 1), offset, size);
}

static Parts load_vector(Flattener *f, Call call)
{
    LirType type = call.inst->type,
            stored = call.opcode == OpenCL_vloadn ? type : lir_type_like(f->module, type, f->module->f16);
    Parts value = flat_load_parts(f, stored, vector_address(f, call, 0, stored, call.opcode == OpenCL_vloada_halfn), 0);
    for (uint32_t i = 0; i < value.count; i++)
        value.items[i] = lir_resize(&f->b, value.items[i], lir_scalar_of(type), true);
    return value;
}

static void store_vector(Flattener *f, Call call)
{
    enum { DATA, OFFSET, POINTER, MODE };
    LirType type = lir_operand(call.inst, DATA)->type;
    LirType stored = call.opcode == OpenCL_vstoren ? type : lir_type_like(f->module, type, f->module->f16);
    uint32_t mode = call.inst->count > MODE ? (uint32_t)literal(call, MODE) : FPRoundingModeRTE;
    Parts value = flat_new_parts(f, call.arguments[DATA].count);
    for (uint32_t i = 0; i < value.count; i++)
        value.items[i] = flat_narrow_float(&f->b, component(call, DATA, i), lir_scalar_of(stored), mode);
    flat_store_parts(f, stored, vector_address(f, call, OFFSET, stored, call.opcode >= OpenCL_vstorea_halfn), value, 0);
}

static void print(Flattener *f, Call call)
{
    LirBuilder *b = &f->b;
    LirValues values = {0};
    Text types = text_in(f->k->scratch);
    vec_push(f->k->scratch, &values, cpu_true(f->module));
    for (uint32_t i = 0; i < call.inst->count; i++) {
        LirType type = lir_operand(call.inst, i)->type, scalar = lir_scalar_of(type);
        if (lir_is_aggregate(type) || lir_lanes_of(type) > CPU_MAX_LANES)
            flat_refuse(f, b->word, "printing such a value");
        bool is_pointer = argument(call, i)->type->kind == LIR_TYPE_POINTER;
        char number_kind = scalar->kind == LIR_TYPE_FLOAT ? 'f' : 'i';
        put_char(&types, is_pointer ? 'p' : number_kind);
        put_char(&types, (char)(is_pointer ? 64 : scalar->width));
        put_char(&types, (char)lir_lanes_of(type));
        for (uint32_t part = 0; part < call.arguments[i].count; part++) {
            LirValue *value = component(call, i, part);
            value = is_pointer ? lir_cast(b, LIR_PTRTOINT, value, f->module->i64) : bits_of(b, value);
            vec_push(f->k->scratch, &values, value);
        }
    }
    cpu_hook(f->k, b, (CpuSite){CPU_PRINT, .text = cpu_string(f->k, text_str(&types))}, values.items, values.count);
}

bool flat_expand_memory(Flattener *f, Call call, Parts *result)
{
    Kind set = (Kind)call.inst->spirv.set;
    if (set == KindOp)
        return expand_core(f, call, result);
    if (set == KindPrintf || (set == KindOpenCL && call.opcode == OpenCL_printf)) {
        print(f, call);
        *result = flat_one_part(f, lir_i32(f->module, 0));
        return true;
    }
    if (set != KindOpenCL || call.opcode < OpenCL_vloadn || call.opcode > OpenCL_vstorea_halfn_r)
        return set == KindOpenCL && call.opcode == OpenCL_prefetch;
    if (call.inst->type->kind == LIR_TYPE_VOID)
        store_vector(f, call);
    else
        *result = load_vector(f, call);
    return true;
}
