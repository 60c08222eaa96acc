/* OpenCL C's built-in functions beside SPIR-V's instructions, as tables that are read in both directions. */
#ifndef WHORL_LLVM_LIFT_BUILTINS_OPENCL_NAMES_H
#define WHORL_LLVM_LIFT_BUILTINS_OPENCL_NAMES_H

#include "llvm/lir/build.h"

/* A row with no name ends each table. */
#define EACH_ROW(row, table) for (__typeof__(&(table)[0]) row = (table); row->name[0]; row++)

/* A function that is one instruction with the same arguments in the same order.
 *
 * A signature has a letter for the result, and after a colon one for each operand. These take an argument:
 *
 *     .  as it is          u  the same, unsigned             b  a Boolean, from an integer
 *     r  a read pipe       w  a write pipe                   i  a reservation
 *     q  a queue           d  a device event                 p  a pointer to void
 *     e  a pointer to events     l  a pointer to device events     k  the same, constant
 *
 * These are constants: D, W and S for the scope of a device, a work-group and a sub-group, and a digit for itself,
 * which is a group operation. A result may also be t, OpenCL C's `bool`, or v, a vector. */
typedef struct OpenclFunction {
    char name[40];
    uint16_t opcode;
    char signature[10];
} OpenclFunction;

extern const OpenclFunction opencl_functions[];

static inline bool takes_argument(char letter)
{
    return letter == '.' || letter >= 'a';
}

/* What any other letter stands for. */
uint32_t signature_constant(char letter);

/* Reductions and scans: "work_group_" or "sub_group_", perhaps "non_uniform_", a group operation, and the name. */

enum { OF_SIGNED, OF_UNSIGNED, OF_FLOATING, NUMBER_KINDS };

typedef struct OpenclReduction {
    char name[12];
    uint16_t uniform[NUMBER_KINDS], non_uniform[NUMBER_KINDS]; /* Where there is no opcode, the first serves. */
} OpenclReduction;

extern const OpenclReduction opencl_reductions[];
extern const char opencl_group_operations[GroupOperationClusteredReduce + 1][20];

/* Atomics. */

/* OpenCL C's memory_order, memory_scope and cl_mem_fence_flags. */
enum { ORDER_RELAXED, ORDER_CONSUME, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { SCOPE_WORK_ITEM, SCOPE_WORK_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES, SCOPE_SUB_GROUP };
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4 };

/* A word can be a table of small fields, which code looks up with no branch, and which folds for a constant. */
enum { FIELD_WIDTH = 5 };
#define FIELD(index, value) ((uint32_t)(value) << FIELD_WIDTH * (index))

LirValue *field_of(LirBuilder *b, uint32_t table, LirValue *index);

typedef struct OpenclAtomic {
    char name[24];
    uint8_t value_count; /* Of the arguments between the pointer and the order. */
    uint16_t opcode, if_unsigned, if_float;
} OpenclAtomic;

/* An update's name follows "atomic_fetch_", or in OpenCL 1.x "atomic_" or "atom_". An access's follows "atomic_". */
extern const OpenclAtomic opencl_atomic_updates[], opencl_atomic_accesses[];

/* Queries. A result in OpenCL C is SPIR-V's plus `first`. */

typedef struct OpenclQuery {
    char name[44];
    uint16_t opcode, first;
} OpenclQuery;

/* After "get_image_", and after clang's "__get_kernel_". */
extern const OpenclQuery opencl_image_properties[], opencl_kernel_queries[];

/* Built-in variables. An indexed function gives a size_t, and 0 or 1 for a dimension above the third. */

typedef enum VariableShape { OF_RESULT, ONE_SIZE, INDEXED_OR_ZERO, INDEXED_OR_ONE } VariableShape;

typedef struct OpenclVariable {
    char name[32];
    uint16_t built_in;
    uint8_t shape;
} OpenclVariable;

extern const OpenclVariable opencl_variables[];

#endif
