/* The rules on scopes, semantics and pointers that instructions of any family may need. An operand is the index of a
 * word. */
#ifndef WHORL_SPIRV_VALIDATE_MEMORY_MEMORY_H
#define WHORL_SPIRV_VALIDATE_MEMORY_MEMORY_H

#include "spirv/validate/checker.h"

/* Storage classes as bits. storage_bit gives a value's. */
typedef uint32_t StorageSet;
enum {
    IN_UNIFORM_CONSTANT = 1 << StorageClassUniformConstant,
    IN_INPUT = 1 << StorageClassInput,
    IN_UNIFORM = 1 << StorageClassUniform,
    IN_OUTPUT = 1 << StorageClassOutput,
    IN_WORKGROUP = 1 << StorageClassWorkgroup,
    IN_CROSS_WORKGROUP = 1 << StorageClassCrossWorkgroup,
    IN_PRIVATE = 1 << StorageClassPrivate,
    IN_FUNCTION = 1 << StorageClassFunction,
    IN_GENERIC = 1 << StorageClassGeneric,
    IN_PUSH_CONSTANT = 1 << StorageClassPushConstant,
    IN_ATOMIC_COUNTER = 1 << StorageClassAtomicCounter,
    IN_IMAGE = 1 << StorageClassImage,
    IN_STORAGE_BUFFER = 1 << StorageClassStorageBuffer,
    IN_TILE_IMAGE = 1 << 13,
    IN_TILE_ATTACHMENT = 1 << 14,
    IN_NODE_PAYLOAD = 1 << 15,
    IN_CALLABLE_DATA = 1 << 16,
    IN_INCOMING_CALLABLE_DATA = 1 << 17,
    IN_RAY_PAYLOAD = 1 << 18,
    IN_HIT_ATTRIBUTE = 1 << 19,
    IN_INCOMING_RAY_PAYLOAD = 1 << 20,
    IN_SHADER_RECORD = 1 << 21,
    IN_PHYSICAL_STORAGE_BUFFER = 1 << 22,
    IN_HIT_OBJECT_ATTRIBUTE_NV = 1 << 23,
    IN_TASK_PAYLOAD = 1 << 24,
    IN_HIT_OBJECT_ATTRIBUTE_EXT = 1 << 25,
    IN_OTHER = 1 << 26,

    IN_INPUT_OR_OUTPUT = IN_INPUT | IN_OUTPUT,
    IN_INVOCATION = IN_FUNCTION | IN_PRIVATE,
    IN_HIT_OBJECT_ATTRIBUTE = IN_HIT_OBJECT_ATTRIBUTE_NV | IN_HIT_OBJECT_ATTRIBUTE_EXT,
    IN_RAY_DATA = IN_CALLABLE_DATA | IN_INCOMING_CALLABLE_DATA | IN_RAY_PAYLOAD | IN_HIT_ATTRIBUTE |
                  IN_INCOMING_RAY_PAYLOAD | IN_HIT_OBJECT_ATTRIBUTE,
    IN_READ_ONLY = IN_UNIFORM_CONSTANT | IN_INPUT | IN_PUSH_CONSTANT | IN_SHADER_RECORD,
    IN_BUFFERS = IN_UNIFORM | IN_STORAGE_BUFFER | IN_PHYSICAL_STORAGE_BUFFER | IN_PUSH_CONSTANT,
};

StorageSet extension_storage_bit(uint32_t storage);

/* 0 for NO_STORAGE_CLASS. */
static inline StorageSet storage_bit(uint32_t storage)
{
    return storage <= StorageClassStorageBuffer ? 1u << storage : extension_storage_bit(storage);
}

static inline bool storage_in(uint32_t storage, StorageSet set)
{
    return storage_bit(storage) & set;
}

static inline const char *storage_name(uint32_t storage)
{
    return value_name(KindStorageClass, storage);
}

COLD const char *storage_set_text(Checker *c, StorageSet set); /* "Input or Output" */

/* The operand is a pointer into one of the storage classes. */
bool expect_storage(Checker *c, Inst inst, uint32_t operand, StorageSet set);
/* The operand is a pointer, made in a way that the addressing model lets memory be accessed through. */
bool expect_logical_pointer(Checker *c, Inst inst, uint32_t operand);

enum {
    MEMORY_ORDERS = MemorySemanticsAcquire | MemorySemanticsRelease | MemorySemanticsAcquireRelease |
                    MemorySemanticsSequentiallyConsistent,
};

/* Any Scope <id>. Returns whether it is valid and its value is known, which is then in `scope`. */
bool check_scope(Checker *c, Inst inst, uint32_t operand, uint32_t *scope);
void check_execution_scope(Checker *c, Inst inst, uint32_t operand);
void check_memory_scope(Checker *c, Inst inst, uint32_t operand);
/* A Memory Semantics <id> that goes with the memory scope at `scope`. */
void check_semantics(Checker *c, Inst inst, uint32_t operand, uint32_t scope);

typedef enum Access { ACCESS_READ, ACCESS_WRITE } Access;

/* The Memory Operands at `mask`, which may be absent, of an access through the operand `pointer`. Returns the index
 * after them. */
uint32_t check_memory_operands(Checker *c, Inst inst, uint32_t mask, uint32_t pointer, Access access);

#endif
