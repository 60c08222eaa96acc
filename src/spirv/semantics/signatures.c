/* Turns the lines of signatures/ into arrays of clauses, and into a switch that finds them. A table of pointers would
 * have to be relocated at each start of the program. */
#include "spirv/semantics/signatures.h"

#include "spirv/semantics/signatures/language.def"

#define FORM(name, ...) static const Clause name[] = {__VA_ARGS__, {0}};
#include "spirv/semantics/signatures/forms.def"

#define SIGNATURE(instruction, form)                                                                                   \
    case instruction: return form;
#define OWN_SIGNATURE(instruction, ...)                                                                                \
    case instruction: {                                                                                                \
        FORM(own, __VA_ARGS__)                                                                                         \
        return own;                                                                                                    \
    }

const Clause *signature_of(Kind set, uint32_t number)
{
    if (set == KindOp) {
        switch (number) {
#include "spirv/semantics/signatures/core.def"
#include "spirv/semantics/signatures/groups.def"
#include "spirv/semantics/signatures/kernels.def"
#include "spirv/semantics/signatures/rays.def"
#include "spirv/semantics/signatures/tensors.def"
        default: break;
        }
    } else if (set == KindGLSL) {
        switch (number) {
#include "spirv/semantics/signatures/glsl.def"
        default: break;
        }
    } else if (set == KindOpenCL) {
        switch (number) {
#include "spirv/semantics/signatures/opencl.def"
        default: break;
        }
    }
    return NULL;
}
