/* The rules on scopes, semantics and pointers that instructions of any family may need. An operand is the index of a
 * word. */
#ifndef WHORL_SPIRV_VALIDATE_MEMORY_MEMORY_H
#define WHORL_SPIRV_VALIDATE_MEMORY_MEMORY_H

#include "spirv/validate/checker.h"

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

typedef enum AccessKind { ACCESS_READ, ACCESS_WRITE } AccessKind;

/* The Memory Operands at `mask`, which may be absent, of an access through the operand `pointer`. Returns the index
 * after them. */
uint32_t check_memory_operands(Checker *c, Inst inst, uint32_t mask, uint32_t pointer, AccessKind access);

#endif
