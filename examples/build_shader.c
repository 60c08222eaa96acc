/* Builds a compute shader that replaces each number in a buffer by the length of its Collatz sequence.
 *
 *     build_shader collatz.spv
 *     whorl run collatz.spv --groups 1 --in numbers=u32:1,6,7,27 --print numbers
 *
 * It declares no capability, extension or interface: finishing adds those. */
#include "files.h"

#include <whorl/emit.h>
#include <whorl/validate.h>

static void decorate(WhorlBuilder *b, WhorlId id, uint32_t decoration, uint32_t value)
{
    whorl_set_decoration(b, id, WHORL_NO_MEMBER, decoration, &value, 1);
}

static WhorlId add_variable(WhorlBuilder *b, uint32_t storage_class, WhorlId type)
{
    return whorl_op_variable(b, whorl_op_type_pointer(b, storage_class, type), storage_class);
}

static WhorlId add_buffer(WhorlBuilder *b, WhorlId u32)
{
    WhorlId array = whorl_op_type_runtime_array(b, u32), block = whorl_op_type_struct(b, &array, 1);
    decorate(b, array, WhorlDecorationArrayStride, 4);
    whorl_set_decoration(b, block, WHORL_NO_MEMBER, WhorlDecorationBlock, NULL, 0);
    whorl_set_decoration(b, block, 0, WhorlDecorationOffset, (const uint32_t[]){0}, 1);
    WhorlId buffer = add_variable(b, WhorlStorageClassStorageBuffer, block);
    decorate(b, buffer, WhorlDecorationDescriptorSet, 0);
    decorate(b, buffer, WhorlDecorationBinding, 0);
    whorl_set_name(b, buffer, WHORL_NO_MEMBER, "numbers");
    return buffer;
}

/* for (steps = 0; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2; */
static WhorlId count_steps(WhorlBuilder *b, WhorlId u32, WhorlId start)
{
    WhorlId boolean = whorl_op_type_bool(b), one = whorl_constant(b, u32, 1);
    WhorlId number = add_variable(b, WhorlStorageClassFunction, u32),
            steps = add_variable(b, WhorlStorageClassFunction, u32);
    whorl_op_store(b, number, start);
    whorl_op_store(b, steps, whorl_constant(b, u32, 0));
    whorl_loop(b);
    WhorlId n = whorl_op_load(b, u32, number);
    whorl_while(b, whorl_op_u_greater_than(b, boolean, n, one));
    whorl_if(b, whorl_op_i_equal(b, boolean, whorl_op_bitwise_and(b, u32, n, one), one));
    whorl_op_store(b, number, whorl_op_i_add(b, u32, whorl_op_i_mul(b, u32, n, whorl_constant(b, u32, 3)), one));
    whorl_else(b);
    whorl_op_store(b, number, whorl_op_shift_right_logical(b, u32, n, one));
    whorl_end_if(b);
    whorl_continuing(b);
    whorl_op_store(b, steps, whorl_op_i_add(b, u32, whorl_op_load(b, u32, steps), one));
    whorl_end_loop(b);
    return whorl_op_load(b, u32, steps);
}

static void build_shader(WhorlBuilder *b)
{
    WhorlId nothing = whorl_op_type_void(b), u32 = whorl_op_type_int(b, 32, 0), uvec3 = whorl_op_type_vector(b, u32, 3);
    WhorlId buffer = add_buffer(b, u32), invocation = add_variable(b, WhorlStorageClassInput, uvec3);
    decorate(b, invocation, WhorlDecorationBuiltIn, WhorlBuiltInGlobalInvocationId);

    WhorlId function =
        whorl_op_function(b, nothing, WhorlFunctionControlNone, whorl_op_type_function(b, nothing, NULL, 0));
    whorl_op_label(b);
    WhorlId index = whorl_op_composite_extract(b, u32, whorl_op_load(b, uvec3, invocation), (const uint32_t[]){0}, 1);
    WhorlId length = whorl_op_array_length(b, u32, buffer, 0);
    whorl_if(b, whorl_op_u_less_than(b, whorl_op_type_bool(b), index, length));
    const WhorlId path[] = {whorl_constant(b, u32, 0), index};
    WhorlId element =
        whorl_op_access_chain(b, whorl_op_type_pointer(b, WhorlStorageClassStorageBuffer, u32), buffer, path, 2);
    whorl_op_store(b, element, count_steps(b, u32, whorl_op_load(b, u32, element)));
    whorl_end_if(b);
    whorl_op_return(b);

    whorl_op_memory_model(b, WhorlAddressingModelLogical, WhorlMemoryModelGLSL450);
    whorl_op_entry_point(b, WhorlExecutionModelGLCompute, function, "main", NULL, 0);
    whorl_set_mode(b, function, WhorlExecutionModeLocalSize, (const uint32_t[]){64, 1, 1}, 3);
}

int main(int count, char **arguments)
{
    WhorlContext *context = count == 2 ? whorl_context_new(NULL) : NULL;
    if (!context) {
        fputs("usage: build_shader OUT.spv\n", stderr);
        return 2;
    }
    WhorlBuilder *b = whorl_builder_new(context);
    build_shader(b);
    WhorlModule *module = NULL;
    WhorlFinishOptions finish = {.size = sizeof finish, .env = WHORL_ENV_VULKAN_1_1};
    require(context, whorl_builder_finish(b, &finish, &module));
    whorl_builder_free(b);

    WhorlValidateOptions validation = {.size = sizeof validation, .env = WHORL_ENV_VULKAN_1_1};
    require(context, whorl_validate(context, module, &validation));
    save_module(context, module, arguments[1]);
    whorl_module_free(module);
    whorl_context_free(context);
    return 0;
}
