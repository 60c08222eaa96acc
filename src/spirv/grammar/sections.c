/* The section of each opcode: by name before the annotations, and from there mostly by its class. */
#include "spirv/grammar/sections.h"

Section opcode_section(Opcode opcode)
{
    switch (opcode) {
    case OpCapability:
    case OpConditionalCapabilityINTEL: return SECTION_CAPABILITIES;
    case OpExtension:
    case OpConditionalExtensionINTEL: return SECTION_EXTENSIONS;
    case OpExtInstImport: return SECTION_IMPORTS;
    case OpMemoryModel: return SECTION_MEMORY_MODEL;
    case OpSamplerImageAddressingModeNV: return SECTION_ADDRESSING_MODE;
    case OpEntryPoint:
    case OpConditionalEntryPointINTEL: return SECTION_ENTRY_POINTS;
    case OpExecutionMode:
    case OpExecutionModeId: return SECTION_EXECUTION_MODES;
    case OpString:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension: return SECTION_SOURCES;
    case OpName:
    case OpMemberName: return SECTION_NAMES;
    case OpModuleProcessed: return SECTION_PROCESSES;
    case OpGraphEntryPointARM: return SECTION_GRAPH_ENTRY_POINTS;
    case OpGraphARM: return SECTION_GRAPHS;
    case OpVariable:
    case OpUntypedVariableKHR:
    case OpUndef:
    case OpTypeForwardPointer:
    case OpTypeStructContinuedINTEL:
    case OpConstantCompositeContinuedINTEL:
    case OpSpecConstantCompositeContinuedINTEL:
    case OpGraphConstantARM:
    case OpAsmTargetINTEL:
    case OpAsmINTEL: return SECTION_GLOBALS;
    case OpAliasDomainDeclINTEL:
    case OpAliasScopeDeclINTEL:
    case OpAliasScopeListDeclINTEL: return SECTION_ANNOTATIONS;
    default: break;
    }
    switch (opcode_entry(opcode)->inst_class) {
    case ClassAnnotation: return SECTION_ANNOTATIONS;
    case ClassTypeDeclaration:
    case ClassConstantCreation: return SECTION_GLOBALS;
    case ClassReserved:
    case ClassGraph:
    case ClassPipe:
    case ClassMiscellaneous:
        return opcode_is_type(opcode) || opcode_is_constant(opcode) ? SECTION_GLOBALS : SECTION_FUNCTIONS;
    default: return SECTION_FUNCTIONS;
    }
}

Opcode opcode_continuation(Opcode opcode)
{
    switch (opcode) {
    case OpTypeStruct:
    case OpTypeStructContinuedINTEL: return OpTypeStructContinuedINTEL;
    case OpConstantComposite:
    case OpConstantCompositeContinuedINTEL: return OpConstantCompositeContinuedINTEL;
    case OpSpecConstantComposite:
    case OpSpecConstantCompositeContinuedINTEL: return OpSpecConstantCompositeContinuedINTEL;
    case OpCompositeConstruct:
    case OpCompositeConstructContinuedINTEL: return OpCompositeConstructContinuedINTEL;
    default: return OpNop;
    }
}
