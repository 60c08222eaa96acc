/* Typed buffers. clang loads and stores through a pointer to the texel, but SPIR-V only reads and writes whole ones.
 *
 * An access to the first components is a shuffle. Any other goes through a variable that holds the texel. A store that
 * may not cover the texel reads it first. */
#include "llvm/lift/backend/passes.h"
#include "llvm/lift/builtins/demangle.h"

enum { COMPONENTS = 4 };

static bool is_texel_pointer(const LirValue *value)
{
    return lir_is_intrinsic(value, BACKEND_RESOURCE "getpointer") && backend_is_image(lir_operand(value, 0)->type);
}

static LirType image_of(const Handles *h, const LirValue *call)
{
    LirType image = lir_operand(call, 0)->type;
    if (image->count != 1 || image->number_count <= IMAGE_FORMAT ||
        (image->members[0]->kind != LIR_TYPE_INT && image->members[0]->kind != LIR_TYPE_FLOAT))
        backend_refuse(h->c, call, "the image's type must give a number's type for its texels, and its format");
    return image;
}

/* From the format's name, such as Rg32f. It errs on the high side. */
static uint32_t component_count(LirType image)
{
    const Entry *format = entry_by_value(KindImageFormat, image->numbers[IMAGE_FORMAT]);
    const char *name = format ? entry_name(format) : "";
    return name[0] == 'R' && !strpbrk(name, "GA") ? (uint32_t)strspn(name, "Rgba") : COMPONENTS;
}

static bool are_first_components(LirType type, LirType component)
{
    return lir_scalar_of(type) == component && lir_lanes_of(type) <= COMPONENTS;
}

LirValue *backend_first_components(LirBuilder *b, LirValue *texel, LirType type)
{
    static const int32_t FIRST[COMPONENTS] = {0, 1, 2, 3};
    if (!are_first_components(type, texel->type->element))
        return NULL;
    if (type == texel->type)
        return texel;
    return lir_is_vector(type) ? lir_shuffle(b, texel, NULL, FIRST, lir_lanes_of(type)) : lir_extract(b, texel, 0);
}

static LirType texel_type(LirModule *module, LirType image)
{
    return lir_vector_type(module, image->members[0], COMPONENTS);
}

LirValue *backend_read_texel(Handles *h, LirBuilder *b, const LirValue *call)
{
    LirType image = image_of(h, call);
    LirValue *descriptor = backend_load_descriptor(h, b, call, 0);
    LirValue *texel = LEGAL_OP(b, image->numbers[IMAGE_SAMPLED] == 1 ? OpImageFetch : OpImageRead,
                               texel_type(b->module, descriptor->type), descriptor, lir_operand(call, 1));
    return lir_resize(b, texel, texel_type(b->module, image), false);
}

LirValue *backend_write_texel(Handles *h, LirBuilder *b, const LirValue *call, LirValue *value)
{
    LirType image = image_of(h, call), type = texel_type(b->module, image);
    if (!are_first_components(value->type, type->element))
        return NULL;
    uint32_t lanes = lir_lanes_of(value->type);
    LirValue *texel = value;
    if (lanes < COMPONENTS)
        texel = lanes < component_count(image) ? backend_read_texel(h, b, call) : lir_zero(b->module, type);
    for (uint32_t i = 0; lanes < COMPONENTS && i < lanes; i++)
        texel = lir_insert_at(b, texel, lir_is_vector(value->type) ? lir_extract(b, value, i) : value, i);
    LirValue *descriptor = backend_load_descriptor(h, b, call, 0);
    texel = lir_resize(b, texel, texel_type(b->module, descriptor->type), spir_is_signed(image));
    return LEGAL_OP(b, OpImageWrite, b->module->void_type, descriptor, lir_operand(call, 1), texel);
}

static void translate_access(Handles *h, LirValue *access, ByteAddress address)
{
    LirBuilder b = lir_before(access);
    const LirValue *call = address.root;
    LirType type = lir_accessed_type(access), image = image_of(h, call);
    if (!address.offset && !address.terms && are_first_components(type, image->members[0])) {
        lir_replace(access, access->op == LIR_LOAD ? backend_first_components(&b, backend_read_texel(h, &b, call), type)
                                                   : backend_write_texel(h, &b, call, lir_operand(access, 1)));
        return;
    }
    address.root = lir_alloca(&b, texel_type(b.module, image));
    lir_store(&b, address.root, backend_read_texel(h, &b, call), 0);
    access->operands[0] = backend_build_address(&b, address);
    b.before = access->next;
    if (access->op == LIR_STORE)
        backend_write_texel(h, &b, call, lir_load(&b, address.root->pointee, address.root, 0));
}

static void translate_atomic(Handles *h, LirValue *atomic, const LirValue *call)
{
    LirBuilder b = lir_before(atomic);
    atomic->operands[0] =
        LEGAL_OP(&b, OpImageTexelPointer, lir_pointer_type(b.module, spir_space_of(StorageClassImage)),
                 backend_descriptor_pointer(h, call, 0), lir_operand(call, 1), lir_i32(b.module, 0));
}

/* The first pointer of a phi or a select that chooses among texels of one type of image, or NULL. */
static const LirValue *first_chosen_texel(const LirValue *inst)
{
    if (inst->op != LIR_PHI && inst->op != LIR_SELECT)
        return NULL;
    const LirValue *first = lir_operand(inst, inst->op == LIR_SELECT);
    for (uint32_t i = inst->op == LIR_SELECT; i < inst->count; i++) {
        const LirValue *input = lir_operand(inst, i);
        if (!is_texel_pointer(input) || lir_operand(input, 0)->type != lir_operand(first, 0)->type)
            return NULL;
    }
    return first;
}

/* It becomes a choice of the image, and one of the coordinate. */
static void split_choice(LirModule *module, LirValue *choice, const LirValue *first)
{
    LirValue *pointer = lir_clone(module, first), *place = choice;
    for (uint32_t argument = 0; argument < pointer->count; argument++) {
        LirValue *part = pointer->operands[argument] = lir_clone(module, choice);
        part->type = lir_operand(first, argument)->type;
        for (uint32_t i = choice->op == LIR_SELECT; i < choice->count; i++)
            part->operands[i] = lir_operand(lir_operand(choice, i), argument);
        lir_insert(choice->block, choice, part);
    }
    while (place->op == LIR_PHI)
        place = place->next;
    lir_insert(choice->block, place, pointer);
    lir_replace(choice, pointer);
}

void backend_translate_texel_pointers(Handles *h, LirFunction *function)
{
    BACKEND_EACH_INST(inst, function)
    if (first_chosen_texel(inst))
        split_choice(h->c->module, inst, first_chosen_texel(inst));
    ByteAddresses addresses = backend_find_addresses(h->c->scratch, function);
    BACKEND_EACH_INST(inst, function)
    {
        /* Backward, since translating an access changes its first operand. */
        for (uint32_t i = inst->count; i-- > (uint32_t)backend_derives_pointer(inst);) {
            ByteAddress address = backend_address_of(&addresses, lir_operand(inst, i));
            if (!is_texel_pointer(address.root))
                continue;
            if (i == 0 && legal_is_atomic(inst) && !address.offset && !address.terms)
                translate_atomic(h, inst, address.root);
            else if (i == 0 && (inst->op == LIR_LOAD || inst->op == LIR_STORE) && !legal_is_atomic(inst))
                translate_access(h, inst, address);
            else
                backend_refuse(h->c, inst, "a pointer to a texel can only be loaded from, stored to or updated whole");
        }
    }
}
