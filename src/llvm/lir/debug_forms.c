/* The tables of debug information: instructions, and the numbers in them. */
#include "llvm/lir/debug_forms.h"

// clang-format off
#define AT(role, field) {DEBUG_##role, offsetof(LirDebug, field)}
#define IN_OPENCL(role, field) {DEBUG_##role, offsetof(LirDebug, field), KindClDebug}
#define OPTIONAL(role, field) {DEBUG_##role, offsetof(LirDebug, field), 0, true}
#define NAME AT(STRING, name)
#define LINKAGE_NAME AT(STRING, linkage_name)
#define TYPE AT(TYPE, type)
#define PLACE AT(SOURCE, file), AT(NUMBER, line), AT(NUMBER, column)
#define PARENT AT(SCOPE, scope)
#define SIZE AT(SIZE, size)
#define FLAGS AT(FLAGS, flags)
#define FORM(instruction, kind, tag, ...) {ShaderDebug_Debug##instruction, LIR_DI_##kind, tag, {__VA_ARGS__}}

enum { REVISION = 100, DWARF_VERSION = 4 };

/* A node takes the first row of its kind and its tag. A row with no tag stands for each that its operand can tell. */
static const DebugForm forms[] = {
    FORM(CompilationUnit, UNIT, 0, {DEBUG_FIXED, REVISION}, {DEBUG_FIXED, DWARF_VERSION}, AT(SOURCE, file), AT(LANGUAGE, value)),
    FORM(TypeBasic, BASIC, DW_TAG_base_type, NAME, SIZE, AT(ENCODING, value), {DEBUG_FIXED, 0, KindShaderDebug}),
    FORM(TypePointer, DERIVED, DW_TAG_pointer_type, TYPE, AT(STORAGE, value), FLAGS),
    FORM(TypePointer, DERIVED, DW_TAG_reference_type, TYPE, AT(STORAGE, value), FLAGS),
    FORM(TypePointer, DERIVED, DW_TAG_rvalue_reference_type, TYPE, AT(STORAGE, value), FLAGS),
    FORM(Typedef, DERIVED, DW_TAG_typedef, NAME, TYPE, PLACE, PARENT),
    FORM(TypeMember, DERIVED, DW_TAG_member, NAME, TYPE, PLACE, IN_OPENCL(SCOPE, scope), AT(SIZE, offset), SIZE, FLAGS),
    FORM(TypeInheritance, DERIVED, DW_TAG_inheritance, IN_OPENCL(SCOPE, scope), TYPE, AT(SIZE, offset), SIZE, FLAGS),
    FORM(TypeQualifier, DERIVED, 0, TYPE, AT(QUALIFIER, tag)),
    FORM(TypeArray, COMPOSITE, DW_TAG_array_type, TYPE),
    FORM(TypeVector, COMPOSITE, DW_TAG_array_type, TYPE),
    FORM(TypeVectorIdEXT, COMPOSITE, DW_TAG_array_type, TYPE),
    FORM(TypeMatrix, COMPOSITE, DW_TAG_array_type, TYPE),
    FORM(TypeEnum, COMPOSITE, DW_TAG_enumeration_type, NAME, TYPE, PLACE, PARENT, SIZE, FLAGS),
    FORM(TypeComposite, COMPOSITE, 0, NAME, AT(COMPOSITE, tag), PLACE, PARENT, LINKAGE_NAME, SIZE, FLAGS),
    FORM(TypeFunction, SIGNATURE, 0, FLAGS),
    FORM(Function, SUBPROGRAM, 0, NAME, TYPE, PLACE, PARENT, LINKAGE_NAME, FLAGS, AT(NUMBER, value), {DEBUG_SYMBOL, 0, KindClDebug}),
    FORM(LexicalBlock, BLOCK, 0, PLACE, PARENT, OPTIONAL(STRING, name)),
    FORM(LexicalBlock, NAMESPACE, 0, PLACE, PARENT, NAME),
    FORM(InlinedAt, LOCATION, 0, AT(NUMBER, line), PARENT, OPTIONAL(INLINED_AT, inlined_at)),
    FORM(GlobalVariable, GLOBAL, 0, NAME, TYPE, PLACE, PARENT, LINKAGE_NAME, {DEBUG_SYMBOL}, FLAGS),
    FORM(LocalVariable, LOCAL, 0, NAME, TYPE, PLACE, PARENT, FLAGS, OPTIONAL(NUMBER, value)),
};

#define LANGUAGE(spirv, llvm, name) {DEBUG_LANGUAGE, 0, SourceLanguage##spirv, llvm, "DW_LANG_" #name}
#define ENCODING(spirv, llvm, name) {DEBUG_ENCODING, 0, ClDebugBaseTypeAttributeEncoding##spirv, llvm, "DW_ATE_" #name}
#define OPERATION(spirv, llvm, name, operand_count) {DEBUG_OPERATION, operand_count, ClDebugOperation##spirv, llvm, "DW_OP_" #name}
#define FLAG(spirv, llvm, name) {DEBUG_FLAGS, 0, ClDebugInfoFlagsFlag##spirv, llvm, "DIFlag" #name}
#define TRAIT(spirv, llvm, name) {DEBUG_TRAITS, 0, ClDebugInfoFlagsFlag##spirv, llvm, "DISPFlag" #name}

/* The first row that matches counts. LLVM 17 knows no shading language, so C stands for them. */
static const DebugName names[] = {
    LANGUAGE(Unknown, 0x0c, C99), LANGUAGE(OpenCL_C, DW_LANG_OpenCL, OpenCL), LANGUAGE(CPP_for_OpenCL, 0x21, C_plus_plus_14),
    LANGUAGE(OpenCL_CPP, 0x21, C_plus_plus_14), LANGUAGE(SYCL, 0x21, C_plus_plus_14),

    ENCODING(Unspecified, 0, none), ENCODING(Address, 1, address), ENCODING(Boolean, 2, boolean), ENCODING(Float, 4, float),
    ENCODING(Signed, DW_ATE_signed, signed), ENCODING(SignedChar, DW_ATE_signed_char, signed_char),
    ENCODING(Unsigned, 7, unsigned), ENCODING(UnsignedChar, 8, unsigned_char), ENCODING(Unsigned, 7, UTF),

    {DEBUG_QUALIFIER, 0, ClDebugTypeQualifierConstType, 0x26}, {DEBUG_QUALIFIER, 0, ClDebugTypeQualifierVolatileType, 0x35},
    {DEBUG_QUALIFIER, 0, ClDebugTypeQualifierRestrictType, 0x37}, {DEBUG_QUALIFIER, 0, ClDebugTypeQualifierAtomicType, 0x47},

    {DEBUG_COMPOSITE, 0, ClDebugCompositeTypeStructure, DW_TAG_structure_type},
    {DEBUG_COMPOSITE, 0, ClDebugCompositeTypeClass, DW_TAG_class_type},
    {DEBUG_COMPOSITE, 0, ClDebugCompositeTypeUnion, DW_TAG_union_type},

    OPERATION(Deref, 0x06, deref, 0), OPERATION(Plus, 0x22, plus, 0), OPERATION(Minus, 0x1c, minus, 0),
    OPERATION(PlusUconst, 0x23, plus_uconst, 1), OPERATION(Swap, DW_OP_swap, swap, 0), OPERATION(Xderef, DW_OP_xderef, xderef, 0),
    OPERATION(StackValue, DW_OP_stack_value, stack_value, 0), OPERATION(Constu, DW_OP_constu, constu, 1),
    OPERATION(Fragment, DW_OP_LLVM_fragment, LLVM_fragment, 2),

    FLAG(IsPrivate, 1, Private), FLAG(IsProtected, 2, Protected), FLAG(IsPublic, 3, Public),
    FLAG(FwdDecl, LIR_DI_DECLARATION, FwdDecl), FLAG(Artificial, 1 << 6, Artificial), FLAG(Explicit, 1 << 7, Explicit),
    FLAG(Prototyped, 1 << 8, Prototyped), FLAG(ObjectPointer, 1 << 10, ObjectPointer), FLAG(StaticMember, 1 << 12, StaticMember),
    FLAG(IsEnumClass, 1 << 24, EnumClass), {DEBUG_FLAGS, 0, 0, LIR_DI_VECTOR, "DIFlagVector"},

    TRAIT(IsLocal, LIR_DI_LOCAL_TO_UNIT, LocalToUnit), TRAIT(IsDefinition, LIR_DI_DEFINITION, Definition),
    TRAIT(IsOptimized, LIR_DI_OPTIMIZED, Optimized),
};
// clang-format on

const DebugForm *debug_form_of_instruction(uint32_t instruction)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (forms[i].instruction == instruction)
            return &forms[i];
    return NULL;
}

const DebugForm *debug_form_of_node(const LirDebug *node)
{
    bool operand_tells =
        !node->tag || debug_name_of_llvm(node->kind == LIR_DI_DERIVED ? DEBUG_QUALIFIER : DEBUG_COMPOSITE, node->tag);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (forms[i].kind == node->kind && (forms[i].tag ? forms[i].tag == node->tag : operand_tells))
            return &forms[i];
    return NULL;
}

const DebugName *debug_name_of_spirv(DebugRole role, uint64_t number)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].role == role && names[i].spirv == number)
            return &names[i];
    return NULL;
}

const DebugName *debug_name_of_llvm(DebugRole role, uint64_t number)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].role == role && names[i].llvm == number)
            return &names[i];
    return NULL;
}

const DebugName *debug_name_of_text(DebugRole role, Str name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].role == role && str_is(name, names[i].name))
            return &names[i];
    return NULL;
}

/* A reference is a pointer with a flag. */
uint32_t debug_flags_of_node(const LirDebug *node)
{
    uint32_t flags = (node->tag == DW_TAG_reference_type ? ClDebugInfoFlagsFlagLValueReference : 0) |
                     (node->tag == DW_TAG_rvalue_reference_type ? ClDebugInfoFlagsFlagRValueReference : 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t held = names[i].role == DEBUG_FLAGS ? node->flags : node->traits;
        if ((names[i].role == DEBUG_FLAGS || names[i].role == DEBUG_TRAITS) && (held & names[i].llvm) == names[i].llvm)
            flags |= names[i].spirv;
    }
    return flags;
}

void debug_set_flags(LirDebug *node, uint64_t spirv_flags)
{
    if (node->tag == DW_TAG_pointer_type && spirv_flags & ClDebugInfoFlagsFlagLValueReference)
        node->tag = DW_TAG_reference_type;
    else if (node->tag == DW_TAG_pointer_type && spirv_flags & ClDebugInfoFlagsFlagRValueReference)
        node->tag = DW_TAG_rvalue_reference_type;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!names[i].spirv || (spirv_flags & names[i].spirv) != names[i].spirv)
            continue;
        node->flags |= names[i].role == DEBUG_FLAGS ? names[i].llvm : 0;
        node->traits |= names[i].role == DEBUG_TRAITS ? names[i].llvm : 0;
    }
}
