/* OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.100. The second is the first with each literal turned into a
 * constant, so one table serves both: a NUMBER that the grammar makes a literal needs no check. */
#include "base/number.h"
#include "spirv/validate/debug/debug.h"

typedef enum DebugOperandRole {
    END,
    REPEAT,      /* The role before this one holds for all the operands that are left. */
    REPEAT_PAIR, /* The two roles before this one do. */
    FREE,
    NUMBER,
    SPECIAL_NUMBER, /* It may be a specialization constant. */
    COUNT,          /* From 1 to 4. */
    LINE,           /* After a SOURCE, and before a column. */
    STRING,
    CONSTANT,
    SIZE, /* A constant that is not 0. */
    FUNCTION,
    VARIABLE,
    GLOBAL,
    LENGTH,
    INDEX,
    INTEGER,
    /* Debug instructions: see instructions_of. */
    SOURCE,
    UNIT,
    SCOPE,
    TYPE,
    ANY_PARAMETER_TYPE,
    BASIC_TYPE,
    VECTOR,
    COMPOSITE,
    CLASS,
    SIGNATURE,
    MEMBER,
    PART,
    TEMPLATED,
    TEMPLATE_PARAMETER,
    DEFINED,
    DECLARED,
    INLINED_AT,
    LOCAL,
    EXPRESSION,
    OPERATION,
    ROLE_MASK = 0x3f,
    OR_NONE = 0x40, /* Or DebugInfoNone. */
    OR_VOID = 0x80,
} DebugOperandRole;

enum { MOST_ROLES = 12, FIRST_VENDOR_REVISION = 101, MOST_COMPONENTS = 4 };

#define PLACE SOURCE, LINE, NUMBER

/* clang-format off */
static const uint8_t shared_roles[][MOST_ROLES] = {
    [ShaderDebug_DebugCompilationUnit] = {NUMBER, NUMBER, SOURCE, NUMBER},
    [ShaderDebug_DebugTypeBasic] = {STRING, CONSTANT, NUMBER, NUMBER, NUMBER},
    [ShaderDebug_DebugTypePointer] = {TYPE, NUMBER, NUMBER},
    [ShaderDebug_DebugTypeQualifier] = {TYPE, NUMBER},
    [ShaderDebug_DebugTypeArray] = {TYPE, LENGTH, REPEAT},
    [ShaderDebug_DebugTypeVector] = {BASIC_TYPE, COUNT},
    [ShaderDebug_DebugTypedef] = {STRING, BASIC_TYPE, PLACE, SCOPE},
    [ShaderDebug_DebugTypeFunction] = {NUMBER, ANY_PARAMETER_TYPE | OR_VOID, ANY_PARAMETER_TYPE, REPEAT},
    [ShaderDebug_DebugTypeEnum] = {STRING, TYPE | OR_NONE, PLACE, SCOPE, SIZE, NUMBER, CONSTANT, STRING, REPEAT_PAIR},
    [ShaderDebug_DebugTypeComposite] = {STRING, FREE, PLACE, SCOPE, STRING, CONSTANT | OR_NONE, NUMBER, PART, REPEAT},
    [ShaderDebug_DebugTypeMember] = {STRING, ANY_PARAMETER_TYPE, PLACE, CONSTANT, CONSTANT, NUMBER, CONSTANT},
    [ShaderDebug_DebugTypeInheritance] = {CLASS, CONSTANT, CONSTANT, NUMBER},
    [ShaderDebug_DebugTypeTemplate] = {TEMPLATED, TEMPLATE_PARAMETER, REPEAT},
    [ShaderDebug_DebugTypeTemplateParameter] = {STRING, TYPE, CONSTANT | OR_NONE, PLACE},
    [ShaderDebug_DebugGlobalVariable] = {STRING, TYPE, PLACE, SCOPE, STRING, GLOBAL | OR_NONE, FREE, MEMBER},
    [ShaderDebug_DebugFunctionDeclaration] = {STRING, SIGNATURE, PLACE, SCOPE, STRING, NUMBER},
    [ShaderDebug_DebugFunction] = {STRING, SIGNATURE, PLACE, SCOPE, STRING, NUMBER, NUMBER, DECLARED},
    [ShaderDebug_DebugLexicalBlock] = {PLACE, SCOPE, STRING},
    [ShaderDebug_DebugScope] = {SCOPE, INLINED_AT},
    [ShaderDebug_DebugInlinedAt] = {NUMBER, SCOPE, INLINED_AT},
    [ShaderDebug_DebugLocalVariable] = {STRING, ANY_PARAMETER_TYPE, PLACE, SCOPE, NUMBER, NUMBER},
    [ShaderDebug_DebugDeclare] = {LOCAL, VARIABLE, EXPRESSION, INTEGER, REPEAT},
    [ShaderDebug_DebugValue] = {LOCAL, FREE, EXPRESSION, INDEX, REPEAT},
    [ShaderDebug_DebugOperation] = {NUMBER, REPEAT},
    [ShaderDebug_DebugExpression] = {OPERATION, REPEAT},
    [ShaderDebug_DebugSource] = {STRING, STRING},
    [ShaderDebug_DebugFunctionDefinition] = {DEFINED, FUNCTION},
    [ShaderDebug_DebugSourceContinued] = {STRING},
    [ShaderDebug_DebugLine] = {SOURCE, NUMBER, NUMBER, NUMBER, NUMBER},
    [ShaderDebug_DebugBuildIdentifier] = {STRING, NUMBER},
    [ShaderDebug_DebugStoragePath] = {STRING},
    [ShaderDebug_DebugEntryPoint] = {DEFINED, UNIT, STRING, STRING},
    [ShaderDebug_DebugTypeMatrix] = {VECTOR, COUNT},
    [ShaderDebug_DebugTypeVectorIdEXT] = {BASIC_TYPE, SPECIAL_NUMBER},
    [ShaderDebug_DebugTypeCooperativeMatrixKHR] = {BASIC_TYPE, SPECIAL_NUMBER, SPECIAL_NUMBER, SPECIAL_NUMBER, SPECIAL_NUMBER},
};

/* Where OpenCL's set has an operand that refers forward, which a non-semantic one cannot. */
static const uint8_t opencl_roles[][MOST_ROLES] = {
    [ClDebug_DebugTypeMember] = {STRING, ANY_PARAMETER_TYPE, PLACE, COMPOSITE, CONSTANT, CONSTANT, NUMBER, CONSTANT},
    [ClDebug_DebugTypeInheritance] = {CLASS, CLASS, CONSTANT, CONSTANT, NUMBER},
    [ClDebug_DebugFunction] = {STRING, SIGNATURE, PLACE, SCOPE, STRING, NUMBER, NUMBER, FUNCTION | OR_NONE, DECLARED},
};
/* clang-format on */

/* Debug instructions as bits. The three types that only the shaders' set has share one. */
#define IS(name) ((uint64_t)1 << ShaderDebug_Debug##name)
#define SHADER_TYPES ((uint64_t)1 << 63)
#define TYPES ((2 * IS(TypeTemplate) - IS(TypeBasic)) | SHADER_TYPES)
#define TEMPLATE_PARAMETERS (IS(TypeTemplateParameter) | IS(TypeTemplateTemplateParameter))

static const struct {
    uint64_t bits;
    char text[72];
} instructions_of[] = {
    [SOURCE] = {IS(Source), "a DebugSource"},
    [UNIT] = {IS(CompilationUnit), "a DebugCompilationUnit"},
    [SCOPE] = {IS(CompilationUnit) | IS(Function) | IS(LexicalBlock) | IS(TypeComposite), "a lexical scope"},
    [TYPE] = {TYPES, "a debug type"},
    [ANY_PARAMETER_TYPE] = {TYPES | TEMPLATE_PARAMETERS, "a debug type or a template's parameter"},
    [BASIC_TYPE] = {IS(TypeBasic), "a DebugTypeBasic"},
    [VECTOR] = {IS(TypeVector), "a DebugTypeVector"},
    [COMPOSITE] = {IS(TypeComposite), "a DebugTypeComposite"},
    [CLASS] = {IS(TypeComposite), "the DebugTypeComposite of a class or a structure"},
    [SIGNATURE] = {IS(TypeFunction), "a DebugTypeFunction"},
    [MEMBER] = {IS(TypeMember), "a DebugTypeMember"},
    [PART] = {IS(TypeMember) | IS(Function) | IS(TypeInheritance),
              "a DebugTypeMember, DebugFunction or DebugTypeInheritance"},
    [TEMPLATED] = {IS(TypeComposite) | IS(Function), "a DebugTypeComposite or a DebugFunction"},
    [TEMPLATE_PARAMETER] = {TEMPLATE_PARAMETERS, "a template's parameter"},
    [DEFINED] = {IS(Function), "a DebugFunction"},
    [DECLARED] = {IS(FunctionDeclaration), "a DebugFunctionDeclaration"},
    [INLINED_AT] = {IS(InlinedAt), "a DebugInlinedAt"},
    [LOCAL] = {IS(LocalVariable), "a DebugLocalVariable"},
    [EXPRESSION] = {IS(Expression), "a DebugExpression"},
    [OPERATION] = {IS(Operation), "a DebugOperation"},
};

static Kind set_of(const Checker *c, Inst inst)
{
    bool extended = opcode_is_extended(inst_opcode(inst));
    return extended ? id_set(c->module, inst[ExtInst_Set]) : KindNone;
}

static bool is_one_of(const Checker *c, Inst inst, uint64_t bits)
{
    Kind set = set_of(c, inst);
    if (set != KindShaderDebug && set != KindClDebug)
        return false;
    uint32_t number = inst[ExtInst_Instruction];
    if (number >= ShaderDebug_DebugTypeMatrix && number <= ShaderDebug_DebugTypeCooperativeMatrixKHR)
        return bits & SHADER_TYPES;
    return number <= ShaderDebug_DebugSource && bits >> number & 1;
}

static bool is_constant_of(const Checker *c, Inst definition, TypeSet set, bool may_be_special)
{
    Opcode opcode = inst_opcode(definition);
    return (opcode == OpConstant || (may_be_special && opcode_is_spec_constant(opcode))) &&
           type_is(result_type(c, definition), set);
}

/* The DebugTypeBasic of a debug variable, or NO_INST. */
static Inst basic_type_of(const Checker *c, Inst variable)
{
    Inst type = is_one_of(c, variable, IS(LocalVariable) | IS(GlobalVariable))
                    ? operand_def(c, variable, ShaderDebug_DebugLocalVariable_Type)
                    : NO_INST;
    return is_one_of(c, type, IS(TypeBasic)) ? type : NO_INST;
}

static bool is_array_length(const Checker *c, Inst definition, bool of_shader)
{
    if (is_constant_of(c, definition, INT_SCALAR | BITS_32 | BITS_64, of_shader))
        return of_shader || definition[Constant_Value] != 0;
    Inst type = basic_type_of(c, definition);
    uint64_t size = debug_number(c, type, ShaderDebug_DebugTypeBasic_Size);
    return debug_number(c, type, ShaderDebug_DebugTypeBasic_Encoding) == ClDebugBaseTypeAttributeEncodingUnsigned &&
           (size == 32 || size == 64);
}

static bool is_index(const Checker *c, Inst definition)
{
    uint64_t encoding = debug_number(c, basic_type_of(c, definition), ShaderDebug_DebugTypeBasic_Encoding);
    return is_constant_of(c, definition, INT_SCALAR, false) || encoding == ClDebugBaseTypeAttributeEncodingSigned ||
           encoding == ClDebugBaseTypeAttributeEncodingUnsigned;
}

/* What the operand should be and is not, or NULL. */
static const char *lack_of(const Checker *c, Inst inst, uint32_t operand, DebugOperandRole role)
{
    Inst definition = operand_def(c, inst, operand);
    Opcode opcode = inst_opcode(definition);
    bool is_literal = !kind_is_id((Kind)inst_kinds(c->module, inst)[operand]);
    switch (role) {
    case FREE: return NULL;
    case NUMBER:
    case LINE:
    case COUNT:
    case SPECIAL_NUMBER:
        if (!is_literal && !is_constant_of(c, definition, UNSIGNED_SCALAR | BITS_32, role == SPECIAL_NUMBER))
            return "a u32 constant";
        return role == COUNT && debug_number(c, inst, operand) - 1 >= MOST_COMPONENTS ? "from 1 to 4" : NULL;
    case STRING: return opcode == OpString ? NULL : "an OpString";
    case CONSTANT: return opcode == OpConstant ? NULL : "an OpConstant";
    case SIZE:
        return opcode == OpConstant && debug_number(c, inst, operand) ? NULL : "an integer OpConstant other than 0";
    case FUNCTION: return opcode == OpFunction ? NULL : "an OpFunction";
    case VARIABLE:
        return opcode == OpVariable || opcode == OpFunctionParameter ? NULL : "an OpVariable or an OpFunctionParameter";
    case GLOBAL: return opcode == OpVariable || is_constant_inst(definition) ? NULL : "an OpVariable or a constant";
    case INTEGER: return type_is(operand_type(c, inst, operand), INT_SCALAR) ? NULL : "an integer";
    case INDEX: return is_index(c, definition) ? NULL : "an integer constant, or a debug variable of an integer type";
    case LENGTH:
        return is_array_length(c, definition, set_of(c, inst) == KindShaderDebug)
                   ? NULL
                   : "a length: a constant or an unsigned debug variable, of 32 or 64 bits";
    default:
        if (is_one_of(c, definition, instructions_of[role].bits) &&
            (role != CLASS ||
             debug_number(c, definition, ShaderDebug_DebugTypeComposite_Tag) <= ClDebugCompositeTypeStructure))
            return NULL;
        return instructions_of[role].text;
    }
}

static void check_operand(Checker *c, Inst inst, uint32_t operand, uint8_t role)
{
    const char *lack = lack_of(c, inst, operand, (DebugOperandRole)(role & ROLE_MASK));
    Inst definition = operand_def(c, inst, operand);
    if (lack && !(role & OR_NONE && is_one_of(c, definition, IS(InfoNone))) &&
        !(role & OR_VOID && inst_opcode(definition) == OpTypeVoid))
        reject(c, inst, operand, "%s must be %s%s", operand_role(c, inst, operand), lack,
               role & OR_NONE ? ", or DebugInfoNone" : "");
    if (role == LINE)
        check_debug_position(c, inst, operand - 1, operand, operand + 1);
}

static void check_operands(Checker *c, Inst inst, const uint8_t *role)
{
    for (uint32_t operand = ExtInst_Operands; operand < inst_size(inst) && *role != END; operand++) {
        check_operand(c, inst, operand, *role++);
        if (*role == REPEAT)
            role -= 1;
        else if (*role == REPEAT_PAIR)
            role -= 2;
    }
}

static void check_definition(Checker *c, Inst inst)
{
    if (!c->block || c->block != c->function->blocks ||
        inst[ShaderDebug_DebugFunctionDefinition_Definition] != c->function->id)
        reject(c, inst, WHOLE_INST, "it must be in the first block of the function that it names");
}

static void check_revision(Checker *c, Inst inst)
{
    Str name = inst_string(id_def(c->module, inst[ExtInst_Set]), ExtInstImport_Name);
    uint64_t revision;
    if (!parse_digits(str_of(strrchr(name.data, '.') + 1), 10, &revision) || revision < FIRST_VENDOR_REVISION)
        reject(c, inst, ExtInst_Set, "it needs revision %d of the instruction set, but \"%s\" is imported",
               FIRST_VENDOR_REVISION, name.data);
}

static void check_debug_info(Checker *c, Inst inst)
{
    Kind set = set_of(c, inst);
    uint32_t number = inst[ExtInst_Instruction];
    if (set != KindShaderDebug && set != KindClDebug)
        return;
    expect_result(c, inst, VOID_TYPE);
    if (set == KindClDebug && number < COUNT_OF(opencl_roles) && opencl_roles[number][0])
        check_operands(c, inst, opencl_roles[number]);
    else if (number < COUNT_OF(shared_roles))
        check_operands(c, inst, shared_roles[number]);

    switch (number) {
    case ShaderDebug_DebugSource:
    case ShaderDebug_DebugSourceContinued: add_debug_source(c, inst); break;
    case ShaderDebug_DebugLine: check_debug_line(c, inst); break;
    case ShaderDebug_DebugFunctionDefinition: check_definition(c, inst); break;
    case ShaderDebug_DebugTypeVectorIdEXT:
    case ShaderDebug_DebugTypeCooperativeMatrixKHR: check_revision(c, inst); break;
    default: break;
    }
}

Rule *debug_info_rule(const Checker *c, Opcode opcode)
{
    if (!opcode_is_extended(opcode))
        return NULL;
    return imports_set(c, KindShaderDebug) || imports_set(c, KindClDebug) ? check_debug_info : NULL;
}
