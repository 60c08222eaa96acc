/* What the rules of the validator are written with.
 *
 * check.c runs four stages:
 *  1. The module's layout and its ids. An error here ends the check, so every later rule knows that instructions stand
 *     where they may, that blocks and functions are whole, that each id is defined (before its use, unless it may be
 *     used first), and that each result type is a type. The exception is an undefined operand of a plain
 *     instruction, such as a misspelt name: stage 3 still runs, and passes over that instruction.
 *  2. Summaries: types, entry points, calls.
 *  3. The rules of each instruction, in the module's order. families.def lists who gives them.
 *  4. The rules of the whole module, unless a type or a constant is broken.
 *
 * A rule need not stop at its first error. An instruction gets one error, and one more for each further Vulkan rule
 * that it breaks; the rest are dropped with their notes. An instruction that uses a broken one is not checked. A Type
 * is never NULL, and NO_TYPE answers every question, so straight-line rules are safe:
 *
 *     static void check_dot(Checker *c, Inst dot)
 *     {
 *         Type vector = operand_type(c, dot, Dot_Vector1);
 *         expect_operand(c, dot, Dot_Vector1, FLOAT_VECTOR);
 *         expect_operand_type(c, dot, Dot_Vector2, vector);
 *         expect_result_type(c, dot, vector->scalar);
 *     }
 *
 * An operand is named by the index of its word. */
#ifndef WHORL_SPIRV_VALIDATE_CHECKER_H
#define WHORL_SPIRV_VALIDATE_CHECKER_H

#include "spirv/analysis/annotations.h"
#include "spirv/analysis/calls.h"
#include "spirv/analysis/parts.h"
#include "spirv/analysis/requirements.h"
#include "spirv/analysis/requirements/rules.h"
#include "spirv/analysis/types.h"
#include "spirv/semantics/signatures.h"
#include "spirv/validate/check.h"

/* Types */

/* What a type holds, beside the classes of typeset.h. */
#define HOLDS_INT8 TYPE_BIT(48)
#define HOLDS_INT16 TYPE_BIT(49)
#define HOLDS_FLOAT16 TYPE_BIT(50) /* IEEE's. */
#define HOLDS_BFLOAT16 TYPE_BIT(51)
#define HOLDS_FLOAT8 TYPE_BIT(52)
#define HOLDS_LONG_VECTOR TYPE_BIT(53) /* One that is known to have more than 4 components. */
#define HOLDS_BLOCK TYPE_BIT(54)       /* A struct that is a Block or a BufferBlock. */
#define HOLDS_OPAQUE TYPE_BIT(55)      /* One of SPIR-V 2.2.2's opaque types that is no image or sampler. */
#define HOLDS_NO_NULL TYPE_BIT(56)     /* A type that OpConstantNull cannot have. */

typedef const struct TypeSummary *Type;

typedef struct TypeSummary {
    TypeSet bits; /* See type_bits. */
    Id id;
    Opcode opcode;
    Inst inst;
    /* Of a vector its component, of a matrix its column, of an array or a tensor its element, of a pointer what it
     * points to, of an image its sampled type, of a sampled image its image, of a function what it returns. Else
     * NO_TYPE. */
    Type element;
    /* Of a vector, matrix, cooperative matrix, tensor or array of scalars: that scalar. Else the type itself. */
    Type scalar;
    const Id *members; /* Of a struct. */
    uint32_t width;    /* Of `scalar` in bits, if that is a number; else 0. */
    uint32_t count;    /* Of components, columns, elements, members or parameters; 1 for a scalar; 0 if not known. */
    uint32_t storage;  /* A pointer's storage class; else NO_STORAGE_CLASS. */
    uint32_t depth;    /* How many types lie within each other here, not counting what a pointer points to. */
    uint32_t struct_depth; /* How many structs lie directly within each other. */
    bool is_forward;       /* An OpTypeForwardPointer names it. */
    bool is_block;         /* A struct that is a Block or a BufferBlock. */
    bool is_uniform;       /* A struct whose members are all of one type. */
    /* The classes and HOLDS_ bits of the type and all within it. `reaches` also looks through function types, and
     * through pointers that are not declared forward. */
    uint64_t holds, reaches;
} TypeSummary;

/* The type of what has none. Its id is 0, its opcode OpNop, its `element` and `scalar` itself, and no set has it. */
extern const TypeSummary check_no_type __attribute__((visibility("hidden")));
#define NO_TYPE (&check_no_type)

/* The checker */

/* An id of a function, used outside the block that defines it. */
typedef struct DistantUse {
    uint32_t word, operand;
    uint32_t home; /* The index of the defining block, if it is known to be of the same function; else NO_NODE. */
} DistantUse;

typedef struct Checker {
    Job *job;
    Arena *arena;
    const Module *module;
    WhorlValidateOptions options; /* With each limit's real value. */
    const Environment *env;
    bool vulkan, opencl, opengl;
    bool shader;    /* It has the Shader capability. */
    uint32_t minor; /* The module is SPIR-V 1.minor. */
    uint32_t addressing_model, memory_model;

    uint64_t *capabilities; /* Bits by value, below `capability_limit`. Those implied too. */
    uint32_t capability_limit;
    ExtensionBits extensions;
    uint64_t opcodes[BITS_WORDS(OPCODE_LIMIT)]; /* Those that the module uses. */
    /* In a shader: those of HOLDS_INT8, HOLDS_INT16 and HOLDS_FLOAT16 that have a type but no capability. */
    uint64_t small_types;

    TypeSummary *types; /* In the module's order. */
    uint32_t type_count;
    Type *type_by_slot; /* NULL for an id that is no type. */

    const Annotations *annotations; /* With no names. */
    Functions functions;
    VEC(DistantUse)
    distant_uses; /* In the module's order. Not those of OpPhi, of labels, or of the first block's ids. */
    CallGraph calls;
    ModelSet *function_models; /* By function: the models of the entry points that reach it. */

    bool allows_equal_types; /* By the extension SPV_VALIDATOR_ignore_type_decl_unique. */

    /* Where stage 3 is. Outside a function these are NULL and 0. */
    const Function *function;
    const Block *block;
    ModelSet models;

    /* What families keep between their rules. */
    struct CoreState *core;
    struct MemoryRuleState *memory;
    struct MeshState *mesh;
    struct GraphState *graph;
    struct SourceState *sources;
    struct ReflectionState *reflection;
    bool has_workgroup_matrix; /* A cooperative matrix type of the Workgroup scope has been passed. */

    /* For the frame alone. */
    const char *rule;
    bool muted;
    size_t faults; /* The errors found, reported or not. */
    struct Errors *errors;
    Map logical_matches, decorated_matches; /* The answers of types_match_logically. */
    Map lacking;                            /* The enumerants that have been reported as not enabled. */
    struct Limitations *limitations;
} Checker;

/* The state in such a field of the checker, which is made at its first use. */
#define FAMILY_STATE(c, field, type) ((c)->field ? (c)->field : ((c)->field = NEW((c)->arena, type)))

/* A family gives the rule of an opcode, or NULL. It is asked once a module, so it may look at the environment and the
 * capabilities. An opcode may have rules from several families. */
typedef void Rule(Checker *c, Inst inst);
#define INSTRUCTION_RULES(family) Rule *family(const Checker *c, Opcode opcode);
#define MODULE_RULES(family) void family(Checker *c);
#include "spirv/validate/families.def"
#undef INSTRUCTION_RULES
#undef MODULE_RULES

/* Questions */

/* Two more values of an `operand`: no single word, and the result type. */
enum { WHOLE_INST = 0, RESULT_TYPE = 1 };

static inline bool has_capability(const Checker *c, uint32_t capability)
{
    return capability < c->capability_limit && bits_has(c->capabilities, capability);
}

bool has_any_capability(const Checker *c, const uint32_t *capabilities, size_t count);
#define HAS_ANY_CAPABILITY(c, ...)                                                                                     \
    has_any_capability(c, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))
/* Whether the module has what the rule requires. The rule may be NULL. */
bool meets_rule(const Checker *c, const CapabilityRule *rule);
bool meets_extension_rule(const Checker *c, const ExtensionRule *rule);
/* Whether a capability lets some storage class hold 16-bit numbers. */
bool has_16_bit_storage(const Checker *c);
/* Whether a capability allows variable pointers into the storage class. */
bool allows_variable_pointer(const Checker *c, uint32_t storage);

static inline bool has_extension(const Checker *c, uint32_t extension)
{
    return bits_has(c->extensions.bits, extension);
}

static inline bool has_flag(const Checker *c, WhorlValidateFlag flag)
{
    return c->options.flags & (uint32_t)flag;
}

/* Whether to apply the rules of the specification that spirv-val leaves out. */
static inline bool is_pedantic(const Checker *c)
{
    return has_flag(c, WHORL_PEDANTIC);
}

static inline bool uses_opcode(const Checker *c, Opcode opcode)
{
    return bits_has(c->opcodes, opcode);
}

static inline bool decorated(const Checker *c, Id id, uint32_t decoration)
{
    return has_decoration(c->annotations, id, decoration);
}

/* The type that an id declares. */
static inline Type type_by_id(const Checker *c, Id id)
{
    Type type = c->type_by_slot[id_slot(c->module, id)];
    return type ? type : NO_TYPE;
}

/* The type of the value that an id names. That of a function is what it returns. */
static inline Type value_type(const Checker *c, Id id)
{
    return type_by_id(c, id_type(c->module, id));
}

static inline bool has_operand(Inst inst, uint32_t operand)
{
    return operand < inst_size(inst);
}

/* NO_TYPE past the instruction's end. */
static inline Type operand_type(const Checker *c, Inst inst, uint32_t operand)
{
    return value_type(c, inst_at(inst, operand));
}

/* NO_INST past the instruction's end. */
static inline Inst operand_def(const Checker *c, Inst inst, uint32_t operand)
{
    return id_def(c->module, inst_at(inst, operand));
}

static inline Type result_type(const Checker *c, Inst inst)
{
    return type_by_id(c, inst_type(inst));
}

/* The type of an operand, or with RESULT_TYPE the result's. */
static inline Type typed_operand(const Checker *c, Inst inst, uint32_t operand)
{
    return operand == RESULT_TYPE && inst_type(inst) ? result_type(c, inst) : operand_type(c, inst, operand);
}

/* A struct's member, or NO_TYPE. */
static inline Type member_type(const Checker *c, Type type, uint64_t member)
{
    bool exists = type->opcode == OpTypeStruct && member < type->count;
    return exists ? type_by_id(c, type->members[member]) : NO_TYPE;
}

/* What an index selects in a composite: a struct's member, or else the element, whatever the index. */
static inline Type part_type(const Checker *c, Type type, uint64_t index)
{
    return type->opcode == OpTypeStruct ? member_type(c, type, index) : type->element;
}

/* A function type's parameter, or NO_TYPE. */
static inline Type parameter_type(const Checker *c, Type function, uint32_t index)
{
    return index < function->count ? type_by_id(c, function->inst[TypeFunction_Parameters + index]) : NO_TYPE;
}

static inline bool type_is(Type type, TypeSet set)
{
    return type_set_has(set, type->bits);
}

/* Whether the id is an integer scalar OpConstant or OpConstantNull, and so cannot be specialized. The value is extended
 * with zeros. */
bool known_integer(const Checker *c, Id id, uint64_t *value);

/* Whether both ids are known integers, and not equal. */
static inline bool known_to_differ(const Checker *c, Id a, Id b)
{
    uint64_t first, second;
    return known_integer(c, a, &first) && known_integer(c, b, &second) && first != second;
}

static inline bool known_to_be(const Checker *c, Id id, uint64_t wanted)
{
    uint64_t value;
    return known_integer(c, id, &value) && value == wanted;
}

static inline bool known_not_to_be(const Checker *c, Id id, uint64_t wanted)
{
    uint64_t value;
    return known_integer(c, id, &value) && value != wanted;
}

/* A constant or a specialization constant, of any extension. OpUndef is neither. */
bool is_constant_inst(Inst inst);
/* An OpExtInst of a set whose name starts with "NonSemantic.". */
bool is_non_semantic(const Checker *c, Inst inst);

/* With MATCH_DECORATIONS, each decoration of `b` and of the types within it must also be on its counterpart in `a`. */
typedef enum Matching { MATCH_PARTS, MATCH_DECORATIONS } Matching;

/* SPIR-V 2.2.2: arrays or structs that are alike but for their decorations. Not for types that are one and the same. */
bool types_match_logically(Checker *c, Type a, Type b, Matching matching);

/* Whether `a` has each decoration that `b` has. */
bool has_decorations_of(const Checker *c, Id a, Id b);

/* Whether an error has been reported on the instruction, or it was passed over because it uses such a one. */
bool is_broken(const Checker *c, Inst inst);

/* Errors. A message gets the instruction's name in front: "OpDot: ". */

/* Always returns false. */
COLD PRINTF_LIKE(4) bool reject(Checker *c, Inst inst, uint32_t operand, const char *format, ...);
/* For what no instruction is at fault for. */
COLD PRINTF_LIKE(2) void reject_module(Checker *c, const char *format, ...);
/* Notes on the last error. The second says "%x is defined here". */
COLD PRINTF_LIKE(3) void add_note(Checker *c, Inst inst, const char *format, ...);
COLD void note_defined(Checker *c, Id id);
/* "operand %x is a u32, but must be WANTED", with a note at its definition. For RESULT_TYPE: "the result is ...". */
COLD PRINTF_LIKE(4) bool reject_type(Checker *c, Inst inst, uint32_t operand, const char *wanted_format, ...);

/* Has the next reject_, expect_ or require_ cite a rule, in a Vulkan environment. The id goes without "VUID-",
 * and NULL or "" cites none:
 *
 *     expect_result(citing(c, "StandaloneSpirv-Result-04780"), inst, NUMBER_VECTOR | COUNT_4);
 */
static inline Checker *citing(Checker *c, const char *rule)
{
    c->rule = rule;
    return c;
}

/* Words for messages. They last as long as the check. */
COLD const char *id_name(Checker *c, Id id);                               /* "%count" */
COLD const char *member_text(Checker *c, Type structure, uint32_t member); /* "member 1 (size) of %Light" */
COLD const char *type_text(Checker *c, Type type);                         /* "vec3<u32>" */
COLD const char *a_type(Checker *c, Type type);                            /* "an f32" */
COLD const char *type_set_text(Checker *c, TypeSet set);                   /* "a float scalar or vector" */
COLD const char *models_text(Checker *c, ModelSet models);                 /* "Vertex or Fragment" */
/* The operand's name in the specification, such as "Coordinate". */
COLD const char *operand_role(Checker *c, Inst inst, uint32_t operand);

/* Expectations. Each returns whether it is met, and reports if not. */

COLD bool reject_outside_set(Checker *c, Inst inst, uint32_t operand, TypeSet set);
COLD bool reject_other_type(Checker *c, Inst inst, uint32_t operand, Type wanted);

static inline bool expectation_met(Checker *c)
{
    c->rule = NULL;
    return true;
}

static inline bool expect_operand(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    return LIKELY(type_is(operand_type(c, inst, operand), set)) ? expectation_met(c)
                                                                : reject_outside_set(c, inst, operand, set);
}

static inline bool expect_result(Checker *c, Inst inst, TypeSet set)
{
    return LIKELY(type_is(result_type(c, inst), set)) ? expectation_met(c)
                                                      : reject_outside_set(c, inst, RESULT_TYPE, set);
}

static inline bool expect_operand_type(Checker *c, Inst inst, uint32_t operand, Type type)
{
    return LIKELY(operand_type(c, inst, operand) == type) ? expectation_met(c)
                                                          : reject_other_type(c, inst, operand, type);
}

static inline bool expect_result_type(Checker *c, Inst inst, Type type)
{
    return LIKELY(result_type(c, inst) == type) ? expectation_met(c) : reject_other_type(c, inst, RESULT_TYPE, type);
}

/* The operand is itself a type, of the set. */
bool expect_type(Checker *c, Inst inst, uint32_t operand, TypeSet set);
/* The operand, or with RESULT_TYPE the result, has a type that this instruction declares. */
bool expect_declared_by(Checker *c, Inst inst, uint32_t operand, Opcode opcode);
/* The operand is the result of such an instruction. */
bool expect_defined_by(Checker *c, Inst inst, uint32_t operand, Opcode opcode);
/* The operand is a constant or a specialization constant, whose type is in the set. */
bool expect_constant(Checker *c, Inst inst, uint32_t operand, TypeSet set);
/* `what` needs it: "a 16-bit Base". With NULL it is the instruction. */
bool expect_capability(Checker *c, Inst inst, uint32_t operand, uint32_t capability, const char *what);
/* The module has a capability that the rule names. It may be NULL. */
bool expect_enabled(Checker *c, Inst inst, uint32_t operand, const CapabilityRule *rule);

/* Limitations on the entry points that reach an instruction. These are for stage 3, and do nothing outside a
 * function. They take constant time: the entry points are checked at the end, once for each distinct limitation. */

/* `what` needs one of the models: "the Workgroup scope". With NULL it is the instruction. */
void require_models(Checker *c, Inst inst, ModelSet models, const char *what);

/* `accepts` must hold of each. `requirement` completes "OpX: ": "needs the DerivativeGroupQuadsKHR execution mode".
 * Each distinct `argument` costs a walk of the call graph, so it must not come from the module. */
typedef bool EntryTest(const Checker *c, const EntryPoint *entry, uint32_t argument);
void require_of_entries(Checker *c, Inst inst, EntryTest *accepts, uint32_t argument, const char *requirement);
/* An EntryTest: whether it does not have that execution mode. */
bool lacks_mode(const Checker *c, const EntryPoint *entry, uint32_t mode);

/* For each function, the index of an entry point that reaches it and that `accepts` refuses, or NO_NODE. NULL if it
 * refuses none. This takes time in step with the call graph. */
const uint32_t *entries_refused(Checker *c, EntryTest *accepts, uint32_t argument);
/* NO_NODE for each function. */
uint32_t *new_function_marks(Checker *c);
/* The error of require_of_entries. */
COLD void reject_reached(Checker *c, Inst inst, const EntryPoint *entry, const char *requirement);

#endif
