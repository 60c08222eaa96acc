/* SPIR-V 3.3.2: the debug instructions of the core. */
#include "spirv/validate/checker.h"

static void check_member_name(Checker *c, Inst inst)
{
    Type type = type_by_id(c, inst[MemberName_Type]);
    if (expect_defined_by(c, inst, MemberName_Type, OpTypeStruct) && inst[MemberName_Member] >= type->count) {
        reject(c, inst, MemberName_Member, "%s has no member %u", id_name(c, type->id), inst[MemberName_Member]);
        note_defined(c, type->id);
    }
}

static void check_line(Checker *c, Inst inst)
{
    expect_defined_by(c, inst, Line_File, OpString);
}

Rule *name_rule(const Checker *c, Opcode opcode)
{
    (void)c;
    switch (opcode) {
    case OpMemberName: return check_member_name;
    case OpLine: return check_line;
    default: return NULL;
    }
}
