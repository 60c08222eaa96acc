/* Values as lists of scalars: their loads, stores and constants. */
#include "run/compiler/flatten/flatten.h"

/* A copy of up to this many words needs no loop, so the variables that it copies can still become registers. */
enum { SHORT_COPY = 32 };

Parts flat_new_parts(Flattener *f, uint32_t count)
{
    return (Parts){NEW_UNSET(f->k->scratch, LirValue *, count), count};
}

Parts flat_one_part(Flattener *f, LirValue *value)
{
    return (Parts){arena_copy(f->k->scratch, &value, sizeof value), 1};
}

uint32_t flat_count_parts(Flattener *f, LirType type)
{
    if (!lir_is_aggregate(type))
        return type->kind == LIR_TYPE_VOID ? 0 : lir_lanes_of(type);
    if (!f->part_counts[type->id]) {
        uint64_t count = type->kind == LIR_TYPE_ARRAY ? MIN(type->count, MOST_PARTS + 1) : 0;
        if (count)
            count *= MAX(flat_count_parts(f, type->element), count > MOST_PARTS);
        for (uint32_t i = 0; type->kind == LIR_TYPE_STRUCT && i < type->count; i++)
            count += flat_count_parts(f, type->members[i]);
        f->part_counts[type->id] = (uint32_t)MIN(count, MOST_PARTS + 1) + 1;
    }
    return f->part_counts[type->id] - 1;
}

bool flat_is_boxed(Flattener *f, LirType type)
{
    return lir_is_aggregate(type) && flat_count_parts(f, type) > MOST_PARTS;
}

/* All pointers are alike here. Handles that mean nothing on a CPU, such as pipes, are pointers to nothing. */
LirType flat_part_type(Flattener *f, LirType scalar)
{
    bool is_odd =
        scalar->kind == LIR_TYPE_INT && scalar->width != 1 && (scalar->width < 8 || has_several_bits(scalar->width));
    if (is_odd)
        flat_refuse(f, f->b.word, "an integer of this width");
    return scalar->kind == LIR_TYPE_INT || scalar->kind == LIR_TYPE_FLOAT ? scalar : f->k->pointer_type;
}

LirValue *flat_offset_pointer(Flattener *f, LirValue *pointer, uint64_t bytes)
{
    return cpu_offset_by(&f->b, pointer, bytes);
}

LirValue *flat_element_pointer(Flattener *f, LirValue *pointer, LirValue *index, uint64_t stride)
{
    index = lir_resize(&f->b, index, f->module->i64, true);
    return lir_offset(&f->b, pointer, lir_binary_int(&f->b, LIR_MUL, index, stride), 1);
}

uint64_t flat_member_offset(LirType type, uint64_t index)
{
    return type->kind == LIR_TYPE_STRUCT ? type->offsets[index] : index * type->element->size;
}

/* It has no `word`, which tells --check that it is not the shader's own. */
LirValue *flat_variable(Flattener *f, LirType type)
{
    /* A handle has no size, but its part is a pointer. */
    uint64_t size = lir_is_aggregate(type) ? type->size : MAX(type->size, lir_lanes_of(type) * sizeof(uint64_t));
    LirValue *variable = lir_alloca(&f->b, lir_array_type(f->module, f->module->i8, size));
    variable->word = 0;
    return variable;
}

typedef struct Transfer {
    LirValue *pointer;
    LirValue **next;
    uint32_t flags;
    bool stores;
} Transfer;

static void transfer_vector(Flattener *f, Transfer *t, LirType type, uint64_t offset)
{
    LirType scalar = flat_part_type(f, lir_scalar_of(type));
    uint32_t lanes = lir_lanes_of(type), size = (uint32_t)scalar->size;
    for (uint32_t i = 0; i < lanes; i++, t->next++) {
        LirValue *address = flat_offset_pointer(f, t->pointer, offset + i * size);
        LirValue *access =
            t->stores ? lir_store(&f->b, address, *t->next, 0) : (*t->next = lir_load(&f->b, scalar, address, 0));
        access->flags = t->flags;
        if (lanes * size <= sizeof((CpuWorker *)0)->zeros)
            cpu_set_neighbors(access, (uint16_t)(i * size), (uint16_t)((lanes - 1 - i) * size));
    }
}

static void transfer(Flattener *f, Transfer *t, LirType type, uint64_t offset)
{
    if (!lir_is_aggregate(type))
        transfer_vector(f, t, type, offset);
    else if (flat_count_parts(f, type))
        for (uint32_t i = 0; i < type->count; i++)
            transfer(f, t, lir_member_type(type, i), offset + flat_member_offset(type, i));
}

Parts flat_load_parts(Flattener *f, LirType type, LirValue *pointer, uint32_t flags)
{
    if (flat_is_boxed(f, type)) {
        LirValue *box = flat_variable(f, type);
        flat_copy_bytes(f, box, pointer, lir_int(f->module, f->module->i64, type->size));
        return flat_one_part(f, box);
    }
    Parts parts = flat_new_parts(f, flat_count_parts(f, type));
    transfer(f, &(Transfer){pointer, parts.items, flags}, type, 0);
    return parts;
}

void flat_store_parts(Flattener *f, LirType type, LirValue *pointer, Parts value, uint32_t flags)
{
    if (flat_is_boxed(f, type))
        flat_copy_bytes(f, pointer, value.items[0], lir_int(f->module, f->module->i64, type->size));
    else
        transfer(f, &(Transfer){pointer, value.items, flags | (lir_is_aggregate(type) ? CPU_COPIED : 0), true}, type,
                 0);
}

LirBlock *flat_open_if(Flattener *f, LirValue *condition)
{
    LirBlock *then = lir_block_new(f->k->function, NULL), *after = lir_block_new(f->k->function, NULL);
    lir_cond_br(&f->b, condition, then, after);
    f->b.block = then;
    return after;
}

void flat_close_if(Flattener *f, LirBlock *after)
{
    lir_br(&f->b, after);
    f->b.block = after;
}

CountedLoop flat_open_loop(Flattener *f, LirValue *first, LirValue *count)
{
    LirValue *variable = flat_variable(f, first->type);
    lir_store(&f->b, variable, first, 0);
    LirBlock *header = lir_block_new(f->k->function, NULL);
    flat_close_if(f, header);
    LirValue *index = lir_load(&f->b, first->type, variable, 0);
    return (CountedLoop){index, header, flat_open_if(f, lir_compare(&f->b, LIR_ULT, index, count))};
}

void flat_close_loop(Flattener *f, CountedLoop loop, uint64_t step)
{
    lir_store(&f->b, lir_operand(loop.index, 0), lir_binary_int(&f->b, LIR_ADD, loop.index, step), 0);
    lir_br(&f->b, loop.header);
    f->b.block = loop.after;
}

static void copy_word(Flattener *f, LirValue *target, LirValue *source, LirValue *offset, LirType word)
{
    LirValue *value = lir_load(&f->b, word, flat_element_pointer(f, source, offset, 1), 0);
    value->flags = CPU_COPIED;
    lir_store(&f->b, flat_element_pointer(f, target, offset, 1), value, 0)->flags = CPU_COPIED;
}

void flat_copy_bytes(Flattener *f, LirValue *target, LirValue *source, LirValue *size)
{
    LirModule *module = f->module;
    size = lir_resize(&f->b, size, module->i64, false);
    LirType word = module->i8;
    if (size->op == LIR_INT && size->bits % module->i16->size == 0)
        word = size->bits % module->i32->size == 0 ? module->i32 : module->i16;
    if (size->op == LIR_INT && size->bits <= SHORT_COPY * word->size) {
        for (uint64_t offset = 0; offset < size->bits; offset += word->size)
            copy_word(f, target, source, lir_int(module, module->i64, offset), word);
        return;
    }
    CountedLoop loop = flat_open_loop(f, lir_zero(module, module->i64), size);
    copy_word(f, target, source, loop.index, word);
    flat_close_loop(f, loop, word->size);
}

LirValue *flat_region_pointer(Flattener *f, LirValue *region)
{
    return cpu_emit(&f->b, CPU_REGION, f->k->pointer_type, &region, 1);
}

/* The bits of a scalar constant, which may be an address. */
static uint64_t constant_number(Flattener *f, LirValue *constant)
{
    uint64_t number = 0;
    if (++f->depth > WHORL_MAX_CALL_DEPTH)
        flat_refuse(f, constant->word, "a constant that is nested so deeply");
    if (constant->op == LIR_GLOBAL) {
        number = (uint64_t)flat_global_data_region(f, lir_as_global(constant)) << CPU_OFFSET_BITS;
    } else if (constant->op == LIR_GEP) {
        number = constant_number(f, lir_operand(constant, 0));
        LirType type = lir_array_type(f->module, constant->pointee, 0);
        for (uint32_t i = 1; i < constant->count; i++) {
            const LirValue *index = lir_operand(constant, i);
            number += flat_member_offset(type, (uint64_t)sign_extend(index->bits, index->type->width));
            type = lir_member_type(type, index->bits);
        }
    } else if (constant->op >= LIR_PTRTOINT && constant->op <= LIR_ADDRSPACECAST) {
        number = constant_number(f, lir_operand(constant, 0));
    } else if (lir_is_constant(constant)) {
        number = constant->bits;
    } else {
        flat_refuse(f, constant->word, "such an initializer");
    }
    f->depth--;
    return number;
}

/* The description's bytes are zero until then. They may move whenever a region is added. */
static void write_constant(Flattener *f, LirValue *constant, uint64_t place)
{
    if (constant->op == LIR_BYTES) {
        memcpy(f->k->bytes.start + place, constant->text->data, constant->text->size);
    } else if (constant->op == LIR_AGGREGATE) {
        for (uint32_t i = 0; i < constant->count; i++)
            write_constant(f, lir_operand(constant, i), place + flat_member_offset(constant->type, i));
    } else if (constant->op != LIR_ZERO && !lir_is_undefined(constant)) {
        uint64_t number = constant_number(f, constant);
        memcpy(f->k->bytes.start + place, &number, MIN(constant->type->size, sizeof number));
    }
}

static uint32_t add_data(Flattener *f, const LirValue *key, LirType type, Str name)
{
    Kernel *k = f->k;
    if (type->size + text_size(&k->bytes) > WHORL_MAX_WORKGROUP_MEMORY)
        fail_with(k->job, WHORL_TOO_LARGE, cpu_place(k, key->word), "the kernel's constants take more than %u bytes",
                  WHORL_MAX_WORKGROUP_MEMORY);
    CpuRegion region = {type->size, .kind = CPU_DATA, .name = cpu_string(k, name), .constant = true};
    region.place = text_size(&k->bytes);
    put_repeated(&k->bytes, '\0', type->size);
    uint32_t index = cpu_add_region(k, region);
    *map_at(k->scratch, &f->data_regions, key->id) = index;
    return index;
}

LirValue *flat_data_pointer(Flattener *f, LirValue *constant)
{
    uint32_t region = map_get(&f->data_regions, constant->id);
    if (!region) {
        region = add_data(f, constant, constant->type, STR(""));
        write_constant(f, constant, f->k->regions.items[region].place);
    }
    return flat_region_pointer(f, lir_i32(f->module, region));
}

/* Its bytes are written last, since they may hold the addresses of other globals, to any depth. */
uint32_t flat_global_data_region(Flattener *f, LirGlobal *global)
{
    uint32_t region = map_get(&f->data_regions, global->value.id);
    if (!region) {
        region = add_data(f, &global->value, global->value.pointee, global->value.name);
        f->k->regions.items[region].constant = global->constant;
        vec_push(f->k->scratch, &f->unwritten_globals, &global->value);
    }
    return region;
}

void flat_write_global_data(Flattener *f)
{
    while (f->unwritten_globals.count) {
        LirGlobal *global = lir_as_global(vec_pop(&f->unwritten_globals));
        if (global->initializer)
            write_constant(f, global->initializer, f->k->regions.items[flat_global_data_region(f, global)].place);
    }
}

static void list_constant(Flattener *f, LirValue *constant, LirValue ***next)
{
    LirType type = constant->type;
    if (!lir_is_constant(constant)) {
        Parts parts = flat_parts_of(f, constant);
        memcpy(*next, parts.items, parts.count * sizeof *parts.items);
        *next += parts.count;
    } else if (lir_is_aggregate(type) || lir_is_vector(type)) {
        for (uint32_t i = 0; i < type->count && flat_count_parts(f, type); i++)
            list_constant(f, lir_constant_element(f->module, constant, i), next);
    } else {
        *(*next)++ = constant->op <= LIR_FLOAT ? constant : lir_zero(f->module, flat_part_type(f, type));
    }
}

Parts flat_constant_parts(Flattener *f, LirValue *constant)
{
    if (flat_is_boxed(f, constant->type))
        return flat_one_part(f, flat_data_pointer(f, constant));
    Parts parts = flat_new_parts(f, flat_count_parts(f, constant->type));
    list_constant(f, constant, &(LirValue **){parts.items});
    return parts;
}
