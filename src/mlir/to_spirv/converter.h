/* What the patterns of the conversion to the spirv dialect share.
 *
 * A pattern reads one op of the source, `c->op`, appends spirv ops to `c->out`, and says what stands for each result.
 * The source is never changed, so converting a region twice inlines it. A number stands as one lane, a vector of any
 * rank as its lanes in row-major order, and a memref as a View. A "source" value or type is one of the input. */
#ifndef WHORL_MLIR_TO_SPIRV_CONVERTER_H
#define WHORL_MLIR_TO_SPIRV_CONVERTER_H

#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"
#include "mlir/to_spirv/target.h"
#include "mlir/tree/shaped.h"
#include "mlir/tree/symbols.h"

#include <assert.h>

typedef struct SpirvConverter SpirvConverter;
typedef VEC(MlirValue *) MlirValues;

/* A component of a vector, or all of a value that is none. Ops that only move lanes thus emit nothing. */
typedef struct VectorLane {
    MlirValue *value;
    uint32_t index;
} VectorLane;

/* A memref. Element [i, j] lies `offset + i * strides[0] + j * strides[1]` elements after the origin. What no
 * parameter tells, such as a dynamic stride of a kernel's argument, is NULL. */
typedef struct MemrefView {
    const MlirType *type;
    MlirValue *base;   /* Points to the first slot, to an array of slots, or to a block that holds such an array. */
    MlirValue *origin; /* In scalars from the base. Only memref.view moves it. */
    MlirValue *offset, **sizes, **strides;
} MemrefView;

/* What stands for a source value: one of these. */
typedef struct ConvertedValue {
    const VectorLane *lanes;
    const MemrefView *view;
    MlirValue *kept; /* Of the source type, from an op that stays as it is. */
} ConvertedValue;

/* A new block whose arguments are made when the first branch to it is. */
typedef struct JoinBlock {
    MlirBlock *block;
    bool is_reached;
    bool is_kept; /* Its arguments keep their source types. */
} JoinBlock;

typedef void SpirvPatternFunction(SpirvConverter *c);

/* For the ops from `first` to `last` in ops.def. A table ends with a row of zeros. */
typedef struct SpirvPattern {
    uint16_t first, last;
    SpirvPatternFunction *apply;
} SpirvPattern;

/* clang-format off */
#define PATTERN(code, apply) {MLIR_##code, MLIR_##code, apply}
#define PATTERNS(first, last, apply) {MLIR_##first, MLIR_##last, apply}
/* clang-format on */

enum { SPIRV_BUILT_IN_COUNT = 10 };

typedef struct ModuleConversion {
    MlirSymbols symbols; /* Of the source. */
    MlirSymbols variables;
    MlirOp *built_ins[SPIRV_BUILT_IN_COUNT];
    Map word_scalars; /* By a source type's index: memory holds these in whole integers, for atomics or memref.view. */
    bool is_device;   /* A gpu.module, where no op may stay. */
    bool inlines_all; /* A function that is no kernel depends on the workgroup's size. */
    bool has_vulkan_memory_model, has_physical_buffers, has_variable_pointers, forbids_contraction;
} ModuleConversion;

typedef struct FunctionConversion {
    MlirOp *op;
    MlirBlock prologue; /* Constants, variables and built-ins, each made once. */
    Map constant_indices;
    MlirValues constants;
    MlirValue *built_ins[SPIRV_BUILT_IN_COUNT];
    const uint64_t *workgroup_size; /* Three numbers, or NULL. */
} FunctionConversion;

struct SpirvConverter {
    MlirTree *tree;
    Arena *arena;
    WhorlEnv env;
    bool writes_spirv; /* Then an op that stays is an error. */
    SpirvTarget target;
    const MlirType *index_type; /* The integer that stands for `index`. */
    SpirvPatternFunction *patterns[MLIR_CODE_COUNT + 1];
    ConvertedValue *values; /* By the id of a source value. */
    JoinBlock *joins;       /* By the id of a source block. */
    ModuleConversion module;
    FunctionConversion function;

    const MlirOp *op;
    MlirBlock *out;
    JoinBlock *exit; /* Where the yields or returns of the region being converted branch to, or NULL. */
    jmp_buf *on_refusal;
    VEC(jmp_buf *) refusal_points; /* By depth: they would take too much of the stack. */
    const char *refusal;
    uint64_t ops_converted, budget;
    uint32_t depth, warning_count;
};

/* --- convert.c --- */

/* Leaves the pattern, whose ops are dropped. The reason follows the op's name in the message. */
COLD PRINTF_LIKE(2) _Noreturn void spirv_refuse(SpirvConverter *c, const char *format, ...);
/* Counts ops and lanes against the limit on what unrolling and inlining may make. */
void spirv_spend(SpirvConverter *c, uint64_t amount);
/* Says why an op stays: an error or a warning, as the conversion is for. */
void spirv_report_leftover(SpirvConverter *c, const MlirOp *op, const char *why);
void spirv_convert_op(SpirvConverter *c, const MlirOp *op);
/* All of a block but its terminator, which is returned. */
const MlirOp *spirv_convert_body(SpirvConverter *c, const MlirBlock *block);
/* The first block's arguments must be defined, and its ops go to `c->out`; the other blocks follow that one. */
void spirv_convert_region(SpirvConverter *c, const MlirRegion *region, JoinBlock *exit);
/* Copies the regions of an op that stays. */
void spirv_keep_regions(SpirvConverter *c, const MlirOp *op, MlirOp *copy);

#pragma GCC visibility push(hidden)
extern const SpirvPattern spirv_elementwise_patterns[], spirv_function_patterns[], spirv_control_patterns[],
    spirv_memref_patterns[], spirv_view_patterns[], spirv_atomic_patterns[], spirv_vector_patterns[],
    spirv_reduction_patterns[], spirv_transfer_patterns[], spirv_affine_patterns[], spirv_gpu_patterns[],
    spirv_group_patterns[], spirv_matrix_patterns[];
#pragma GCC visibility pop

/* --- values.c --- */

/* A vector's element, or else the type itself. */
static inline const MlirType *spirv_source_scalar(const MlirType *type)
{
    return mlir_is_vector(type) ? type->element : type;
}

/* Why no SPIR-V values of the target can stand for the source type, or NULL. */
const char *spirv_type_fault(SpirvConverter *c, const MlirType *type);
/* These two refuse such a type. The first gives the type of each lane, which may be wider than the source's. */
const MlirType *spirv_lane_type(SpirvConverter *c, const MlirType *type);
uint32_t spirv_lane_count(SpirvConverter *c, const MlirType *type);
/* How many lanes each of the SPIR-V values has that hold a source value. */
uint32_t spirv_part_width(const SpirvConverter *c, const MlirType *type);
const MlirType *spirv_type_in_lanes(SpirvConverter *c, const MlirType *scalar, uint32_t lanes);

/* A source operand of the op. It refuses if there are too few. */
const MlirValue *spirv_source_operand(SpirvConverter *c, uint32_t index);
const VectorLane *spirv_lanes(SpirvConverter *c, const MlirValue *source);
/* The same for one that must have so many. */
const VectorLane *spirv_sized_lanes(SpirvConverter *c, const MlirValue *source, uint32_t count);
const MemrefView *spirv_view(SpirvConverter *c, const MlirValue *source);
/* An operand of one lane. */
MlirValue *spirv_operand(SpirvConverter *c, uint32_t index);
/* A value of the source type again, for an op that stays. */
MlirValue *spirv_restore(SpirvConverter *c, const MlirValue *source);

/* Lanes for the caller to fill. */
VectorLane *spirv_new_lanes(SpirvConverter *c, uint32_t count);
/* One value, a scalar if `count` is 1, from lanes; and the reverse. */
MlirValue *spirv_join(SpirvConverter *c, const VectorLane *lanes, uint32_t count);
void spirv_split(MlirValue *value, VectorLane *lanes);

static inline MlirValue *spirv_scalar(SpirvConverter *c, VectorLane lane)
{
    return spirv_join(c, &lane, 1);
}

static inline void spirv_define(SpirvConverter *c, const MlirValue *source, ConvertedValue converted)
{
    c->values[source->id] = converted;
}

/* Each defines a source value: as lanes that the caller then fills, or as one value in all its lanes. */
VectorLane *spirv_define_lanes(SpirvConverter *c, const MlirValue *source);
void spirv_define_splat(SpirvConverter *c, const MlirValue *source, MlirValue *value);

static inline void spirv_result(SpirvConverter *c, MlirValue *value)
{
    spirv_define_splat(c, c->op->results, value);
}

/* Appends the SPIR-V values that carry source values through a branch, a call or a select. */
void spirv_flatten(SpirvConverter *c, MlirValue *const *sources, uint32_t count, MlirValues *parts);
/* For a part that does differ from one path to another: refuses a view's base that cannot. */
void spirv_check_choice(SpirvConverter *c, const MlirValue *value);
/* The reverse of spirv_flatten for one value. Returns how many parts it took. */
uint32_t spirv_unflatten(SpirvConverter *c, const MlirValue *source, MlirValue *const *parts);

/* --- build.c --- */

MlirOp *spirv_op(SpirvConverter *c, uint32_t code, const MlirType *result, MlirValue *const *operands, uint32_t count);
/* The result of an op that has all its attributes. It refuses if MLIR would not take the op. */
MlirValue *spirv_checked(SpirvConverter *c, MlirOp *op);
void spirv_set_enum(SpirvConverter *c, MlirOp *op, const char *name, Kind kind, uint32_t value);
MlirValue *spirv_unary(SpirvConverter *c, MlirCode code, const MlirType *result, MlirValue *a);
/* Of the first operand's type. */
MlirValue *spirv_binary(SpirvConverter *c, MlirCode code, MlirValue *a, MlirValue *b);
MlirValue *spirv_with_bits(SpirvConverter *c, MlirCode code, MlirValue *a, uint64_t bits);
/* A Boolean for each lane. `b` may be NULL. */
MlirValue *spirv_test(SpirvConverter *c, MlirCode code, MlirValue *a, MlirValue *b);
MlirValue *spirv_select(SpirvConverter *c, MlirValue *condition, MlirValue *a, MlirValue *b);
MlirValue *spirv_extract(SpirvConverter *c, MlirValue *composite, uint32_t index);
MlirValue *spirv_construct(SpirvConverter *c, const MlirType *type, MlirValue *const *parts, uint32_t count);
/* An instruction of the target's extended set, of the first operand's type. An escape if MLIR lacks the op. */
MlirValue *spirv_extended(SpirvConverter *c, uint32_t instruction, MlirValue *const *operands, uint32_t count);
/* A dictionary of one entry, as an item of whorl.operands is. */
const MlirAttr *spirv_item(SpirvConverter *c, const char *key, const MlirAttr *value);

/* A constant goes into the function's prologue when it is first used. Ops do that for their operands; whatever else
 * refers to a value calls this. */
MlirValue *spirv_use(SpirvConverter *c, MlirValue *value);
MlirValue *spirv_constant(SpirvConverter *c, const MlirType *type, const MlirAttr *value);
/* The same bits, or the same number, in each lane. */
MlirValue *spirv_bits(SpirvConverter *c, const MlirType *type, uint64_t bits);
MlirValue *spirv_number(SpirvConverter *c, const MlirType *type, double number);
MlirValue *spirv_undefined(SpirvConverter *c, const MlirType *type);
/* Whether a scalar is a constant; if so, its bits with the sign extended. */
bool spirv_is_known(const MlirValue *value, int64_t *number);

/* Arithmetic on indices, which folds what is known. A number that does not fit is refused. NULL gives NULL. */
MlirValue *spirv_index(SpirvConverter *c, int64_t number);
MlirValue *spirv_add(SpirvConverter *c, MlirValue *a, MlirValue *b);
MlirValue *spirv_multiply(SpirvConverter *c, MlirValue *a, MlirValue *b);
MlirValue *spirv_is_less(SpirvConverter *c, MlirValue *a, MlirValue *b);
MlirValue *spirv_both(SpirvConverter *c, MlirValue *a, MlirValue *b);
/* The entries of a mixed list such as static_offsets. `operand` is that of the next dynamic one, and moves on. */
MlirValue **spirv_mixed_list(SpirvConverter *c, const char *name, uint32_t *operand);

/* Gives a variable of the module an array as its initial value. */
void spirv_initialize(SpirvConverter *c, MlirOp *global, const MlirAttr *dense);
/* A variable of the module, with a name that starts with `stem`, and its address in the function. */
MlirOp *spirv_global(SpirvConverter *c, Str stem, const MlirType *pointer);
MlirValue *spirv_address_of(SpirvConverter *c, const MlirOp *global);

/* --- narrow.c: numbers that a wider type holds. --- */

/* What stands in the bits of a lane above the source's width. Between ops they may be any. */
typedef enum UpperBits { UPPER_ANY, UPPER_ZEROS, UPPER_SIGN } UpperBits;

/* Of a source scalar, with the target's for `index`. */
uint32_t spirv_width(const SpirvConverter *c, const MlirType *scalar);
/* Whether an f32 holds this source float. */
bool spirv_is_emulated_float(SpirvConverter *c, const MlirType *scalar);
/* An integer that SPIR-V can compute with: a Boolean becomes an i32, and the upper bits are set. */
MlirValue *spirv_extend(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper);
/* The way back, from an integer of any width. */
MlirValue *spirv_truncate(SpirvConverter *c, MlirValue *value, const MlirType *scalar);
/* An integer in the width of `scalar`, a type of SPIR-V. */
MlirValue *spirv_resize(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper);
/* The same for a float too. The upper bits of a wider integer may be any. */
MlirValue *spirv_convert_number(SpirvConverter *c, MlirValue *value, const MlirType *scalar);
/* A scalar in a type of at least 32 bits; and the way back, which rounds a float. */
MlirValue *spirv_widen(SpirvConverter *c, MlirValue *value, const MlirType *scalar, UpperBits upper);
MlirValue *spirv_narrow(SpirvConverter *c, MlirValue *value, const MlirType *scalar);
/* A scalar's bits in an i32 or an i64, with zeros above them; and the reverse, which ignores the upper bits. An
 * emulated float is rounded on the way. */
MlirValue *spirv_to_bits(SpirvConverter *c, MlirValue *value, const MlirType *scalar);
MlirValue *spirv_from_bits(SpirvConverter *c, MlirValue *bits, const MlirType *scalar);

/* --- elementwise.c, arithmetic.c, math.c and iterations.c --- */

enum { MOST_ELEMENTWISE_OPERANDS = 3 };

/* An op of arith or math on one part of each operand. */
typedef struct Elementwise {
    uint32_t code, count;
    MlirValue *operands[MOST_ELEMENTWISE_OPERANDS];
    const MlirType *scalars[MOST_ELEMENTWISE_OPERANDS], *result_scalar; /* Source types. */
    const MlirType *result_type;                                        /* Of the part. */
    MlirValue *second_result;
} Elementwise;

/* These give NULL if they have no pattern. The first hands to the second what is no single instruction. */
MlirValue *spirv_arithmetic(SpirvConverter *c, Elementwise *e);
MlirValue *spirv_math(SpirvConverter *c, Elementwise *e);
/* These two take loops, and one lane at a time. */
MlirValue *spirv_exact_remainder(SpirvConverter *c, MlirValue *x, MlirValue *y);
MlirValue *spirv_integer_power(SpirvConverter *c, const Elementwise *e);
/* Whether arith.remf needs the first of them. */
bool spirv_needs_exact_remainder(const SpirvConverter *c);
/* An op of one or two operands on lanes. `b` may be NULL. */
MlirValue *spirv_compute(SpirvConverter *c, uint32_t code, const MlirType *scalar, MlirValue *a, MlirValue *b,
                         const MlirType *result_scalar);

static inline MlirValue *spirv_combine(SpirvConverter *c, uint32_t code, const MlirType *scalar, MlirValue *a,
                                       MlirValue *b)
{
    return spirv_compute(c, code, scalar, a, b, scalar);
}

/* The op of arith for a #vector.kind, or an operation of the gpu dialect's reductions. NULL stands for a sum. */
uint32_t spirv_combining_code(SpirvConverter *c, const MlirAttr *kind, const MlirType *scalar);
bool spirv_has_fast_math_flag(const SpirvConverter *c, const char *name);
/* The lane for a source number with these bits. */
MlirValue *spirv_source_constant(SpirvConverter *c, const MlirType *scalar, uint64_t bits);

/* Whether the number is the same in so many bits, as an unsigned or a signed one. */
static inline bool spirv_fits(uint64_t bits, uint32_t width)
{
    return bits <= low_bits(width) || (uint64_t)sign_extend(bits, width) == bits;
}

/* --- constructs.c --- */

/* A spirv.mlir.selection or a spirv.mlir.loop that is being built. Its op is made last, when its results are known. */
typedef struct OpenConstruct {
    MlirBlock *outer, *header;
    MlirRegion *region;
    JoinBlock merge;
} OpenConstruct;

/* A branch's edge. The first to a block gives it its arguments. */
MlirSuccessor spirv_edge(SpirvConverter *c, JoinBlock *target, MlirValues arguments);
/* Ends `c->out` with a branch. `selector` is NULL for spirv.Branch. */
MlirOp *spirv_branch(SpirvConverter *c, MlirCode code, MlirValue *selector, const MlirSuccessor *edges, uint32_t count);
OpenConstruct spirv_begin_construct(SpirvConverter *c);
/* Its results are the merge block's arguments. */
MlirValue **spirv_end_selection(SpirvConverter *c, OpenConstruct *selection);

/* What is built between these two runs only if the condition holds. `lanes` is then replaced by `otherwise` if it does
 * not. A condition that is known to hold makes no selection. */
OpenConstruct spirv_begin_if(SpirvConverter *c, MlirValue *condition, const VectorLane *otherwise, uint32_t count);
void spirv_end_if(SpirvConverter *c, OpenConstruct *selection, VectorLane *lanes, uint32_t count);

/* The header, which takes the carried values as its arguments, is built first, and after the test the body. */
OpenConstruct spirv_begin_loop(SpirvConverter *c, MlirValues initial);
void spirv_loop_while(SpirvConverter *c, OpenConstruct *loop, MlirValue *condition);
/* `results` are values of the header. Returns them as seen after the loop. */
MlirValue **spirv_end_loop(SpirvConverter *c, OpenConstruct *loop, MlirValues next, MlirValues results);
/* These lists lie in the tree's arena, and grow there. */
MlirValues spirv_list(SpirvConverter *c, MlirValue *value);
MlirValues spirv_list_of(SpirvConverter *c, MlirValue *const *values, uint32_t count);

/* --- control.c and functions.c --- */

/* The op's regions as the arms of a spirv.BranchConditional, or with `cases` of a spirv.Switch. */
void spirv_convert_selection(SpirvConverter *c, MlirValue *selector, const MlirAttr *cases);
/* The op's region as the body of a loop, which carries the op's last operands. */
void spirv_convert_counted_loop(SpirvConverter *c, MlirValue *first, MlirValue *end, MlirValue *step, MlirCode is_less);
/* Converts a region in the place of `c->op`, whose results its terminators give. */
void spirv_inline_region(SpirvConverter *c, const MlirRegion *region);
/* Branches to `c->exit` with the op's operands. */
void spirv_leave_region(SpirvConverter *c);
/* Copies the regions of a function that stays, or of another op whose regions see no value from outside. */
void spirv_keep_isolated(SpirvConverter *c, const MlirOp *op, MlirOp *copy);
bool spirv_is_kernel_function(const MlirOp *function);
/* Whether calls to the function are replaced by its body. */
bool spirv_is_inlined(const SpirvConverter *c, const MlirOp *function);

/* --- storage.c --- */

/* The storage class of a memref's memory space. */
uint32_t spirv_storage_class(SpirvConverter *c, const MlirType *memref);
/* The type of the array's items that hold source elements in a storage class. */
const MlirType *spirv_slot_type(SpirvConverter *c, const MlirType *element, uint32_t storage_class);
/* The type of a view's base. */
const MlirType *spirv_base_type(SpirvConverter *c, const MlirType *memref, uint32_t storage_class);
/* The dense initial value of a memref of scalars without a layout, as that of the array to which `base` points. */
const MlirAttr *spirv_slot_values(SpirvConverter *c, const MlirType *memref, const MlirType *base,
                                  const MlirAttr *dense);
const MlirType *spirv_slot_of(const MemrefView *view);
/* More than 1 where they share words, and 0 where one takes two. */
uint32_t spirv_scalars_in_slot(SpirvConverter *c, const MemrefView *view);
MlirValue *spirv_slot_pointer(SpirvConverter *c, const MemrefView *view, MlirValue *index);
/* The scalar of a slot that holds it alone. */
MlirValue *spirv_from_slot(SpirvConverter *c, MlirValue *slot, const MlirType *scalar);
/* How many bits a source scalar takes in memory, and how many scalars an element. */
uint32_t spirv_memory_width(SpirvConverter *c, const MlirType *scalar);
uint32_t spirv_memory_lanes(SpirvConverter *c, const MlirType *element);

/* Where a scalar lies. */
typedef struct SlotAddress {
    MlirValue *pointer;
    MlirValue *shift; /* Of its bits within a word that it shares with others; else NULL. */
} SlotAddress;

/* A position counts elements from a view's origin. */
SlotAddress spirv_address(SpirvConverter *c, const MemrefView *view, MlirValue *position);
void spirv_load(SpirvConverter *c, const MemrefView *view, MlirValue *position, VectorLane *lanes);
void spirv_store(SpirvConverter *c, const MemrefView *view, MlirValue *position, const VectorLane *lanes);
/* The scalar within a slot's value, and that value with another scalar in its place. */
MlirValue *spirv_read_field(SpirvConverter *c, SlotAddress address, MlirValue *slot, const MlirType *scalar);
MlirValue *spirv_write_field(SpirvConverter *c, SlotAddress address, MlirValue *slot, MlirValue *value,
                             const MlirType *scalar);
/* Gives an op that reads or writes through the pointer its memory operands, as the attribute of that name. */
void spirv_set_memory_operands(SpirvConverter *c, MlirOp *op, const char *name, const MlirValue *pointer);
MlirValue *spirv_load_slot(SpirvConverter *c, MlirValue *pointer);
void spirv_store_slot(SpirvConverter *c, MlirValue *pointer, MlirValue *value);

static inline bool spirv_is_private(const MlirValue *pointer)
{
    return pointer->type->storage_class == StorageClassFunction || pointer->type->storage_class == StorageClassPrivate;
}

/* --- views.c, memref.c and atomics.c --- */

/* With room for its sizes and strides, which are unknown. */
MemrefView *spirv_new_view(SpirvConverter *c, const MlirType *memref, MlirValue *base);
/* All that the type says. `operand` is the op's first for its dynamic sizes, or NULL if they are not known. */
MemrefView *spirv_view_of_type(SpirvConverter *c, const MlirType *memref, MlirValue *base, uint32_t *operand);
/* The position of the element at these indices, or at the op's operands from `first` on. */
MlirValue *spirv_position_of(SpirvConverter *c, const MemrefView *view, MlirValue *const *indices);
MlirValue *spirv_position(SpirvConverter *c, const MemrefView *view, uint32_t first);
/* These refuse what is not known. */
MlirValue *spirv_size(SpirvConverter *c, const MemrefView *view, uint32_t axis);
MlirValue *spirv_stride(SpirvConverter *c, const MemrefView *view, uint32_t axis);
MlirValue *spirv_offset(SpirvConverter *c, const MemrefView *view);
/* New memory of the workgroup or of the invocation. */
const MemrefView *spirv_allocate(SpirvConverter *c, const MlirType *memref, uint32_t storage_class);

/* An atomic instruction on a slot, relaxed unless it is `ordered`. */
MlirValue *spirv_atomic(SpirvConverter *c, MlirCode code, MlirValue *pointer, MlirValue *value, bool is_ordered);
void spirv_barrier(SpirvConverter *c);
/* What the op's region of one block yields for these scalars. */
MlirValue *spirv_apply_region(SpirvConverter *c, MlirValue *const *arguments);
/* Whether an atomic op of the source needs its element in a whole integer. */
bool spirv_atomic_needs_words(SpirvConverter *c, const MlirOp *op);

/* --- vector.c and gpu.c --- */

/* Counts through the lanes of a shape in row-major order. */
typedef struct LaneCursor {
    uint32_t rank, lane, count;
    int64_t *at, *shape;
} LaneCursor;

/* Over the first `rank` dimensions of a source type; or over any shape. */
LaneCursor spirv_cursor(SpirvConverter *c, const MlirType *type, uint32_t rank);
LaneCursor spirv_shape_cursor(SpirvConverter *c, int64_t *shape, uint32_t rank);
void spirv_advance(LaneCursor *cursor);
#define EACH_LANE(cursor, start) for (LaneCursor cursor = start; cursor.lane < cursor.count; spirv_advance(&cursor))
/* The index of the lane at these coordinates. It refuses those outside the type. */
uint32_t spirv_lane_at(SpirvConverter *c, const MlirType *type, const int64_t *at);
/* Replaces lanes by the chosen ones if the condition holds. */
void spirv_select_lanes(SpirvConverter *c, MlirValue *condition, const VectorLane *chosen, VectorLane *lanes,
                        uint32_t count);
/* The lanes of the mask of the vector.mask around the op, which must have so many; NULL if there is none. */
const VectorLane *spirv_outer_mask(SpirvConverter *c, uint32_t count);

/* A built-in variable's value. */
MlirValue *spirv_built_in(SpirvConverter *c, uint32_t built_in);

#endif
