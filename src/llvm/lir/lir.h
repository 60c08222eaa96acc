/* LIR: a small SSA form close to LLVM's, for the work that LLVM's C API cannot do.
 *
 * Types and constants are unique in their module, so equal ones are the same pointer. Everything lives in the module's
 * arena, and an erased instruction stays readable.
 *
 * There are no use lists to keep up. `lir_replace` leaves a forwarding pointer in the old value, which `lir_operand`
 * follows; so read operands through it. A pass that needs users asks llvm/lir/flow.h for a snapshot, and one that
 * needs state for each value keeps it in a table of llvm/lir/table.h.
 *
 * llvm/lir/build.h makes instructions; llvm/lir/flow.h has block orders, dominators and users; llvm/lir/debug.h has
 * debug information. */
#ifndef WHORL_LLVM_LIR_LIR_H
#define WHORL_LLVM_LIR_LIR_H

#include "base/map.h"
#include "base/number.h"
#include "base/report.h"
#include "base/vec.h"
#include "spirv/grammar/grammar.h"

typedef struct LirModule LirModule;
typedef struct LirFunction LirFunction;
typedef struct LirBlock LirBlock;
typedef struct LirValue LirValue;
typedef struct LirMeta LirMeta;
typedef struct LirDebug LirDebug;
typedef struct LirDebugRecord LirDebugRecord;
typedef const struct LirTypeInfo *LirType;

typedef VEC(LirValue *) LirValues;
typedef VEC(LirBlock *) LirBlocks;

/* Types. */

typedef enum LirTypeKind {
    LIR_TYPE_VOID,
    LIR_TYPE_INT,      /* width */
    LIR_TYPE_FLOAT,    /* width, format: half, bfloat, single or double */
    LIR_TYPE_POINTER,  /* space */
    LIR_TYPE_VECTOR,   /* element, count */
    LIR_TYPE_ARRAY,    /* element, count */
    LIR_TYPE_STRUCT,   /* members, count, packed; with a name it differs from all structs of other names */
    LIR_TYPE_FUNCTION, /* element (the result), members (the parameters), count, variadic */
    LIR_TYPE_TARGET,   /* name, members, count, numbers, number_count: LLVM's target("name", ...) */
} LirTypeKind;

typedef struct LirTypeInfo {
    LirTypeKind kind;
    FloatFormat format;
    uint32_t width, space, number_count;
    bool packed, variadic;
    uint64_t count;
    LirType element;
    const LirType *members;
    const uint32_t *numbers;
    Str name;

    /* lir_type fills in the rest. The layout is LLVM's for SPIR, x86-64 and AArch64 alike: a vector is aligned to its
     * size rounded up to a power of two. `size` is the stride in an array, and stops at LIR_HUGE_SIZE. */
    uint32_t id, depth, alignment;
    uint64_t size;
    const uint64_t *offsets; /* Of a struct's members. */
} LirTypeInfo;

#define LIR_HUGE_SIZE ((uint64_t)1 << 60)

/* The one type of that description, whose arrays and name are copied. Fails past WHORL_MAX_TYPE_DEPTH. */
LirType lir_type(LirModule *module, LirTypeInfo description);
LirType lir_int_type(LirModule *module, uint32_t width);
LirType lir_float_type(LirModule *module, FloatFormat format);
LirType lir_pointer_type(LirModule *module, uint32_t space);
LirType lir_vector_type(LirModule *module, LirType element, uint32_t count);
LirType lir_array_type(LirModule *module, LirType element, uint64_t count);
LirType lir_struct_type(LirModule *module, const LirType *members, uint32_t count);
LirType lir_function_type(LirModule *module, LirType result, const LirType *parameters, uint32_t count);
/* The integer as wide as a pointer. */
LirType lir_size_type(LirModule *module);
/* `scalar`, or a vector of it if `shape` is a vector. */
LirType lir_type_like(LirModule *module, LirType shape, LirType scalar);

static inline bool lir_is_vector(LirType type)
{
    return type->kind == LIR_TYPE_VECTOR;
}

static inline bool lir_is_aggregate(LirType type)
{
    return type->kind == LIR_TYPE_ARRAY || type->kind == LIR_TYPE_STRUCT;
}

/* A vector's element, or else the type itself. */
static inline LirType lir_scalar_of(LirType type)
{
    return lir_is_vector(type) ? type->element : type;
}

/* An i1, or a vector of them. */
static inline bool lir_is_boolean(LirType type)
{
    return lir_scalar_of(type)->kind == LIR_TYPE_INT && lir_scalar_of(type)->width == 1;
}

static inline uint32_t lir_lanes_of(LirType type)
{
    return lir_is_vector(type) ? (uint32_t)type->count : 1;
}

/* Of a vector, an array or a struct. */
static inline LirType lir_member_type(LirType type, uint64_t index)
{
    return type->kind == LIR_TYPE_STRUCT ? type->members[index] : type->element;
}

/* Values. Beside each op stand its operands, and after a semicolon the other fields that it uses. */

// clang-format off
#define LIR_OPS(X)                                                                                                     \
    X(INT, "int")             /* ; bits, zero-extended. Past 64 bits the operands are i64 words, lowest first */       \
    X(FLOAT, "float")         /* ; bits */                                                                             \
    X(ZERO, "zero")           /* Of any type but an integer or a float */                                              \
    X(UNDEF, "undef")                                                                                                  \
    X(POISON, "poison")                                                                                                \
    X(AGGREGATE, "aggregate") /* each element of a vector, an array or a struct */                                     \
    X(BYTES, "bytes")         /* ; text: an array of i8 */                                                             \
    X(GLOBAL, "global")       /* A LirGlobal */                                                                        \
    X(FUNCTION, "function")   /* A LirFunction */                                                                      \
    X(PARAMETER, "parameter") /* ; attributes */                                                                       \
                                                                                                                       \
    X(ADD, "add") X(SUB, "sub") X(MUL, "mul") X(UDIV, "udiv") X(SDIV, "sdiv") X(UREM, "urem") X(SREM, "srem")          \
    X(SHL, "shl") X(LSHR, "lshr") X(ASHR, "ashr") X(AND, "and") X(OR, "or") X(XOR, "xor")                              \
    X(FADD, "fadd") X(FSUB, "fsub") X(FMUL, "fmul") X(FDIV, "fdiv") X(FREM, "frem")                                    \
                                                                                                                       \
    X(TRUNC, "trunc") X(ZEXT, "zext") X(SEXT, "sext") X(FPTRUNC, "fptrunc") X(FPEXT, "fpext")                          \
    X(FPTOUI, "fptoui") X(FPTOSI, "fptosi") X(UITOFP, "uitofp") X(SITOFP, "sitofp")                                    \
    X(PTRTOINT, "ptrtoint") X(INTTOPTR, "inttoptr") X(BITCAST, "bitcast") X(ADDRSPACECAST, "addrspacecast")            \
                                                                                                                       \
    X(FNEG, "fneg")                                                                                                    \
    X(FREEZE, "freeze")                                                                                                \
    X(ICMP, "icmp")                       /* left, right; predicate */                                                 \
    X(FCMP, "fcmp")                       /* left, right; predicate */                                                 \
    X(SELECT, "select")                   /* condition, if true, if false */                                           \
    X(PHI, "phi")                         /* a value for each of; targets: each predecessor, once */                   \
    X(EXTRACT_ELEMENT, "extractelement")  /* vector, index */                                                          \
    X(INSERT_ELEMENT, "insertelement")    /* vector, element, index */                                                 \
    X(SHUFFLE, "shufflevector")           /* first, second; mask */                                                    \
    X(EXTRACT_VALUE, "extractvalue")      /* aggregate; index */                                                       \
    X(INSERT_VALUE, "insertvalue")        /* aggregate, member; index */                                               \
    X(GEP, "getelementptr")               /* pointer, indices; pointee */                                              \
    X(ALLOCA, "alloca")                   /* perhaps a count; pointee, alignment */                                    \
    X(LOAD, "load")                       /* pointer; alignment, ordering, scope */                                    \
    X(STORE, "store")                     /* pointer, value (not LLVM's order); alignment, ordering, scope */          \
    X(ATOMIC_RMW, "atomicrmw")            /* pointer, value; rmw, alignment, ordering, scope */                        \
    X(CMPXCHG, "cmpxchg")                 /* pointer, expected, new; the same and failure_ordering. Gives {T, i1} */   \
    X(FENCE, "fence")                     /* ; ordering, scope */                                                      \
    X(CALL, "call")                       /* arguments; callee */                                                      \
    X(INTRINSIC, "intrinsic")             /* arguments; text: a name with no type suffix, such as "llvm.fma" */        \
    X(SPIRV, "spirv")                     /* see LirSpirv; spirv */                                                    \
                                                                                                                       \
    X(BR, "br")                           /* ; targets */                                                              \
    X(COND_BR, "condbr")                  /* condition; targets: if true, if false */                                  \
    X(SWITCH, "switch")                   /* selector, each case's constant; targets: default, each case's */          \
    X(RET, "ret")                         /* perhaps a value */                                                        \
    X(UNREACHABLE, "unreachable")

typedef enum LirOp {
#define LIR_OP_ENUMERANT(name, text) LIR_##name,
    LIR_OPS(LIR_OP_ENUMERANT)
#undef LIR_OP_ENUMERANT
    LIR_OP_COUNT
} LirOp;

/* The numbers are LLVM's. A float's predicate is a mask: 1 equal, 2 greater, 4 less, 8 unordered. */
typedef enum LirPredicate {
    LIR_FALSE, LIR_OEQ, LIR_OGT, LIR_OGE, LIR_OLT, LIR_OLE, LIR_ONE, LIR_ORD,
    LIR_UNO, LIR_FUEQ, LIR_FUGT, LIR_FUGE, LIR_FULT, LIR_FULE, LIR_FUNE, LIR_TRUE,
    LIR_EQ = 32, LIR_NE, LIR_UGT, LIR_UGE, LIR_ULT, LIR_ULE, LIR_SGT, LIR_SGE, LIR_SLT, LIR_SLE,
} LirPredicate;

/* The numbers are those of LLVM's C API. */
typedef enum LirRmw {
    LIR_RMW_XCHG, LIR_RMW_ADD, LIR_RMW_SUB, LIR_RMW_AND, LIR_RMW_NAND, LIR_RMW_OR, LIR_RMW_XOR,
    LIR_RMW_MAX, LIR_RMW_MIN, LIR_RMW_UMAX, LIR_RMW_UMIN, LIR_RMW_FADD, LIR_RMW_FSUB, LIR_RMW_FMAX, LIR_RMW_FMIN,
    LIR_RMW_UINC_WRAP, LIR_RMW_UDEC_WRAP, LIR_RMW_USUB_COND, LIR_RMW_USUB_SAT, LIR_RMW_FMAXIMUM, LIR_RMW_FMINIMUM,
} LirRmw;

typedef enum LirOrdering {
    LIR_NOT_ATOMIC, LIR_UNORDERED, LIR_MONOTONIC, LIR_ACQUIRE = 4, LIR_RELEASE, LIR_ACQ_REL, LIR_SEQ_CST,
} LirOrdering;
// clang-format on

enum {
    /* The fast-math flags, with the numbers of LLVM's C API. */
    LIR_REASSOC = 1 << 0,
    LIR_NO_NANS = 1 << 1,
    LIR_NO_INFS = 1 << 2,
    LIR_NO_SIGNED_ZEROS = 1 << 3,
    LIR_RECIPROCAL = 1 << 4,
    LIR_CONTRACT = 1 << 5,
    LIR_APPROXIMATE = 1 << 6,
    LIR_FAST_MATH = (1 << 7) - 1,

    LIR_NSW = 1 << 7,
    LIR_NUW = 1 << 8,
    LIR_EXACT = 1 << 9,
    LIR_INBOUNDS = 1 << 10,
    LIR_VOLATILE = 1 << 11,
    LIR_NONTEMPORAL = 1 << 12,
    LIR_WEAK = 1 << 13,

    LIR_EFFECTS = 1 << 19,  /* It must stay though nothing uses its result, whatever its op. */
    LIR_OWN_FLAG = 1 << 20, /* This and the bits above it are for a back end to define. */
};

/* A SPIR-V instruction that LLVM lacks. Its operands are those after the result id (for an extended instruction, after
 * its number), in order: an id as its value, each word of a literal or an enumerant as an i32 constant, a type as an
 * undef of that type, a string as a pointer to a constant global. */
typedef struct LirSpirv {
    uint16_t opcode;
    uint8_t set;          /* KindOp, or an extended set such as KindGLSL or KindOpenCL. */
    uint8_t rounding : 3; /* A conversion's FPRoundingMode plus one, or 0. */
    uint8_t saturated : 1;
    uint8_t is_unsigned : 1; /* The result's type in SPIR-V, where the sign matters, as a texel's does. */
} LirSpirv;

/* A line of high-level source. `line` is 0 if there is none. */
typedef struct LirLine {
    uint32_t file, line, column; /* `file` is an index into the module's files. */
    uint32_t scope;              /* See llvm/lir/debug.h; or 0. */
} LirLine;

/* Metadata under a name, such as "spirv.Decorations", in a list. */
typedef struct LirAttachment {
    Str kind;
    const LirMeta *meta;
    const struct LirAttachment *next;
} LirAttachment;

/* One of LLVM's attributes, in a list: "noinline", "align" with a number, "byval" with a type, or a string attribute
 * such as "target-cpu", which has a text. */
typedef struct LirAttribute {
    Str name, text;
    uint64_t number;
    LirType type;
    const struct LirAttribute *next;
} LirAttribute;

struct LirValue {
    uint32_t op; /* A LirOp; or from LIR_OP_COUNT on, an op that a back end defines for its own passes. */
    uint32_t id; /* Unique in the module, and below its value_count. */
    LirType type;
    LirValue **operands;
    uint32_t count, capacity;
    union {
        uint64_t bits;
        uint32_t index;
        LirPredicate predicate;
        LirBlock **targets;  /* lir_target_count of them. */
        const int32_t *mask; /* An index for each lane of the result, or -1 for poison. */
        LirValue *callee;
        const Str *text; /* A zero byte follows it. */
        LirSpirv spirv;
        LirType pointee;
        const LirAttribute *attributes; /* Of a parameter or a function. */
        struct {
            uint8_t rmw, ordering, failure_ordering;
            uint8_t scope; /* SPIR-V's Scope: 0, CrossDevice, is LLVM's default. */
        };
    };
    uint32_t alignment; /* 0 for the type's own. */
    uint32_t flags;

    LirBlock *block; /* NULL for a constant expression, and for an instruction that is in no block. */
    LirValue *previous, *next;
    LirValue *replacement;

    Str name;
    const LirAttachment *attachments;
    LirLine line;
    uint32_t word; /* The offset of the SPIR-V instruction that it was lowered from, or 0. */
};

typedef enum LirLinkage {
    LIR_EXTERNAL,
    LIR_INTERNAL,
    LIR_PRIVATE,
    LIR_LINK_ONCE,
    LIR_WEAK_LINKAGE,
    LIR_AVAILABLE_EXTERNALLY,
    LIR_APPENDING,
} LirLinkage;

/* Whether no other module can name a symbol of this linkage. */
static inline bool lir_is_local(LirLinkage linkage)
{
    return linkage == LIR_INTERNAL || linkage == LIR_PRIVATE || linkage == LIR_AVAILABLE_EXTERNALLY;
}

typedef struct LirGlobal {
    LirValue value;        /* A pointer, with the variable's name, pointee, alignment and attachments. */
    LirValue *initializer; /* NULL for a declaration. */
    LirLinkage linkage;
    bool constant, unnamed_address, externally_initialized;
    LirDebug *debug;
} LirGlobal;

typedef enum LirConvention { LIR_C_CALL, LIR_SPIR_FUNCTION, LIR_SPIR_KERNEL } LirConvention;

struct LirFunction {
    LirValue value; /* A pointer, with the function's name, line, attributes and attachments. */
    LirModule *module;
    LirType signature;
    LirValue **parameters; /* signature->count of them. */
    const LirAttribute *result_attributes;
    LirLinkage linkage;
    LirConvention convention;
    LirBlock *first, *last; /* NULL for a declaration. No branch leads to the first. */
    uint32_t block_count;   /* Above each block's id. */
    LirDebug *subprogram;
    VEC(LirDebugRecord) records;
};

struct LirBlock {
    LirFunction *function;
    LirBlock *previous, *next;
    LirValue *first, *last;
    Str name;
    /* Of a structured loop, as lowered: no pass keeps these up. A merge block that is not reached is NULL. */
    LirBlock *loop_merge;
    bool is_loop_header;
    uint32_t id; /* Unique in the function. */
};

typedef enum LirMetaKind { LIR_META_STRING, LIR_META_VALUE, LIR_META_TUPLE } LirMetaKind;

/* Metadata is a graph with no cycles: an "llvm.loop" tuple leaves out the reference to itself. An item may be NULL. */
struct LirMeta {
    LirMetaKind kind;
    uint32_t id, count;
    union {
        Str string;
        LirValue *value; /* A constant, a global or a function. */
        const LirMeta **items;
    };
};

typedef struct LirNamedMeta {
    Str name;
    VEC(const LirMeta *) tuples;
} LirNamedMeta;

/* Where there is a refusal, making more than so many values ends the job with it. */
typedef struct LirLimit {
    const char *refusal;
    Place place;
    uint32_t value_count;
} LirLimit;

struct LirModule {
    Arena *arena;
    uint32_t pointer_width; /* 32 or 64. */
    Str triple, data_layout, source_name;
    const struct Source *source; /* The IR that it was read from, for messages. */
    VEC(LirGlobal *) globals;
    VEC(LirFunction *) functions;
    VEC(LirNamedMeta) named_meta;
    VEC(Str) files;
    VEC(LirDebug *) debug;
    LirType void_type, i1, i8, i16, i32, i64, f16, f32, f64;

    uint32_t value_count, meta_count;
    LirLimit limit;
    WhorlSink trace;                                      /* See llvm/lir/trace.h. */
    void (*put_own_op)(Text *text, const LirValue *inst); /* Writes the name of a back end's op. */
    VEC(LirType) types;                                   /* By id: a type comes after its parts. */
    LirValues constants;
    StrMap type_index, constant_index, named_meta_index, file_index;
    Map debug_index;
    const LirMeta *recent_meta[64]; /* Strings and values, by a hash: each kernel's arguments repeat a few. */
    Text key;
};

LirModule *lir_module_new(Arena *arena, uint32_t pointer_width);
/* The file's index, for a LirLine. */
uint32_t lir_file(LirModule *module, Str path);
/* Names are not copied, and need not be unique. A new global or function is external, and last in its module. */
LirGlobal *lir_global_new(LirModule *module, Str name, LirType pointee, uint32_t space);
LirFunction *lir_function_new(LirModule *module, Str name, LirType signature);

/* These give NULL for a value of another kind. */
static inline LirGlobal *lir_as_global(LirValue *value)
{
    return value->op == LIR_GLOBAL ? (LirGlobal *)value : NULL;
}

static inline LirFunction *lir_as_function(LirValue *value)
{
    return value->op == LIR_FUNCTION ? (LirFunction *)value : NULL;
}

const char *lir_op_name(LirOp op);
const char *lir_predicate_name(LirPredicate predicate);

/* Plain data, as a global's address and a constant expression are not. An aggregate may still hold those. */
static inline bool lir_is_constant(const LirValue *value)
{
    return value->op <= LIR_BYTES;
}

static inline bool lir_is_undefined(const LirValue *value)
{
    return value->op == LIR_UNDEF || value->op == LIR_POISON;
}

static inline bool lir_is_binary(LirOp op)
{
    return op >= LIR_ADD && op <= LIR_FREM;
}

static inline bool lir_is_cast(LirOp op)
{
    return op >= LIR_TRUNC && op <= LIR_ADDRSPACECAST;
}

static inline bool lir_is_terminator(LirOp op)
{
    return op >= LIR_BR && op < LIR_OP_COUNT;
}

static inline bool lir_is_spirv(const LirValue *value, Kind set, uint32_t opcode)
{
    return value->op == LIR_SPIRV && value->spirv.set == set && value->spirv.opcode == opcode;
}

static inline bool lir_is_intrinsic(const LirValue *value, const char *name)
{
    return value->op == LIR_INTRINSIC && str_is(*value->text, name);
}

/* Constants. For a vector type, lir_int and lir_float give a splat. */

/* `bits` is cut to the type's width, or zero-extended. For a float type they are the float's bits. */
LirValue *lir_int(LirModule *module, LirType type, uint64_t bits);
LirValue *lir_float(LirModule *module, LirType type, double number);
/* An integer of more than 64 bits, from as many words as it takes, lowest first. */
LirValue *lir_wide_int(LirModule *module, LirType type, const uint64_t *words);
LirValue *lir_zero(LirModule *module, LirType type);
LirValue *lir_undef(LirModule *module, LirType type);
LirValue *lir_poison(LirModule *module, LirType type);
LirValue *lir_aggregate(LirModule *module, LirType type, LirValue *const *elements);
LirValue *lir_bytes(LirModule *module, Str bytes);
/* An element of any constant vector, array or struct. */
LirValue *lir_constant_element(LirModule *module, LirValue *constant, uint64_t index);
/* Whether it is an integer constant of up to 64 bits, or a splat of one. */
bool lir_int_value(const LirValue *value, uint64_t *bits);

static inline LirValue *lir_i32(LirModule *module, uint32_t number)
{
    return lir_int(module, module->i32, number);
}

/* Instructions. */

/* In no block yet. `operands` may be NULL, to be set later; a phi or a branch gets room for its targets. */
LirValue *lir_value_new(LirModule *module, LirOp op, LirType type, LirValue *const *operands, uint32_t count);
/* A copy in no block, with operands and targets of its own. */
LirValue *lir_clone(LirModule *module, const LirValue *inst);
/* Before `before`, or at the block's end if that is NULL. */
void lir_insert(LirBlock *block, LirValue *before, LirValue *inst);
/* Takes it out of its block, perhaps to be inserted elsewhere. Its `next` stays. */
void lir_erase(LirValue *inst);
/* Makes each use of `old` a use of `value`, in constant time, and erases `old` if it is in a block. */
void lir_replace(LirValue *old, LirValue *value);
LirValue *lir_follow(LirValue *value);

static inline LirValue *lir_current(LirValue *value)
{
    return UNLIKELY(value->replacement) ? lir_follow(value) : value;
}

static inline LirValue *lir_operand(const LirValue *inst, uint32_t index)
{
    return lir_current(inst->operands[index]);
}

/* NULL unless it is a call of a function by its name. */
static inline LirFunction *lir_callee(const LirValue *inst)
{
    return inst->op == LIR_CALL ? lir_as_function(lir_current(inst->callee)) : NULL;
}

static inline LirValue *lir_without_casts(LirValue *pointer)
{
    while (pointer->op == LIR_BITCAST || pointer->op == LIR_ADDRSPACECAST)
        pointer = lir_operand(pointer, 0);
    return pointer;
}

/* The type that a load gives or a store takes. */
static inline LirType lir_accessed_type(const LirValue *access)
{
    return access->op == LIR_LOAD ? access->type : lir_operand(access, 1)->type;
}

static inline uint32_t lir_target_count(const LirValue *inst)
{
    switch (inst->op) {
    case LIR_BR: return 1;
    case LIR_COND_BR: return 2;
    case LIR_SWITCH:
    case LIR_PHI: return inst->count;
    default: return 0;
    }
}

/* Adds an incoming value to a phi, or a case to a switch. */
void lir_add_edge(LirModule *module, LirValue *inst, LirValue *value, LirBlock *block);
/* NULL if the phi has nothing from that block. */
LirValue *lir_incoming(const LirValue *phi, const LirBlock *block);
/* Whether it must stay though nothing uses its result. */
bool lir_has_effects(const LirValue *inst);

/* Blocks. */

/* After `after`, or last if that is NULL. */
LirBlock *lir_block_new(LirFunction *function, LirBlock *after);
void lir_block_erase(LirBlock *block);
/* Moves `first` and what follows it to a new block after its own, and mends the successors' phis. The old block is
 * left with no terminator. */
LirBlock *lir_split_block(LirValue *first);
/* Makes the phis of `block` name `to` where they name `from`. */
void lir_retarget_phis(LirBlock *block, const LirBlock *from, LirBlock *to);

#define LIR_EACH_BLOCK(block, function) for (LirBlock *block = (function)->first; block; block = block->next)

/* Instructions lie in memory mostly in their order, so a walk can ask for those to come. */
static inline LirValue *lir_step(const LirValue *inst)
{
    enum { AHEAD = 16 * CACHE_LINE };
    prefetch_lines(inst, AHEAD, 2);
    return inst->next;
}

/* The loop may erase or replace `inst`. It does not visit what is inserted just after `inst`. */
#define LIR_EACH_INST(inst, block)                                                                                     \
    for (LirValue *inst = (block)->first, *inst##_next; inst && (inst##_next = lir_step(inst), true);                  \
         inst = inst##_next)
#define LIR_EACH_PHI(phi, block) for (LirValue *phi = (block)->first; phi && phi->op == LIR_PHI; phi = phi->next)

/* Metadata and attributes. Strings are not copied. */

const LirMeta *lir_meta_string(LirModule *module, Str string);
const LirMeta *lir_meta_value(LirModule *module, LirValue *value);
const LirMeta *lir_meta_i32(LirModule *module, uint32_t number);
const LirMeta *lir_meta_tuple(LirModule *module, const LirMeta *const *items, uint32_t count);
/* These take NULL, and give NULL, 0 or "" for what is absent or of another kind. */
uint32_t lir_meta_count(const LirMeta *tuple);
const LirMeta *lir_meta_item(const LirMeta *tuple, uint32_t index);
LirValue *lir_meta_value_at(const LirMeta *tuple, uint32_t index);
uint64_t lir_meta_int_at(const LirMeta *tuple, uint32_t index);
Str lir_meta_string_at(const LirMeta *tuple, uint32_t index);

void lir_attach(LirModule *module, LirValue *value, Str kind, const LirMeta *meta);
const LirMeta *lir_attachment(const LirValue *value, const char *kind);
void lir_add_named_meta(LirModule *module, Str name, const LirMeta *tuple);
/* Empty if the module has none of that name. */
LirNamedMeta lir_named_meta(const LirModule *module, const char *name);

void lir_add_attribute(LirModule *module, const LirAttribute **list, LirAttribute attribute);
const LirAttribute *lir_attribute(const LirAttribute *list, const char *name);

/* Text close to LLVM's, for messages. */

void lir_put_type(Text *text, LirType type);
void lir_put_inst(Text *text, const LirValue *inst);

#endif
