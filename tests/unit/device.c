/* <whorl/device.h>, on whatever Vulkan driver is installed. */
#include "allocation.h"

#include <whorl/device.h>

/* Skips the test where there is no driver. The device outlives its module. */
static WhorlDevice *open_sample(WhorlContext *context)
{
    WhorlModule *module = read_text(context, sample_shader());
    WhorlDevice *device = NULL;
    WhorlStatus status = whorl_device_open(context, WHORL_DEVICE_VULKAN, module, NULL, &device);
    whorl_module_free(module);
    const char *message = first_message(context);
    if (strstr(message, "built without") || strstr(message, "cannot open the loader") ||
        strstr(message, "no Vulkan driver"))
        skip();
    assert_ok(context, status);
    return device;
}

static void dispatches_many_times(void **state)
{
    WhorlDevice *device = open_sample(*state);
    const WhorlParameter *parameter = whorl_device_parameter(device, 0);
    assert_string_equal(parameter->name, "data");
    assert_true(parameter->scalar == WHORL_F32 && parameter->required && parameter->written);
    assert_null(whorl_device_parameter(device, 1));

    float data[] = {3, 1, 8, 5};
    WhorlDispatch dispatch = {sizeof dispatch, {1}};
    assert_ok(*state, whorl_device_bind(*state, device, &(WhorlBinding){.data = data, .size = sizeof data}, 1));
    assert_ok(*state, whorl_device_dispatch(*state, device, &dispatch));
    assert_memory_equal(data, ((float[]){0.75f, 1, 1, 0.625f}), sizeof data);
    data[1] = 7;
    assert_ok(*state, whorl_device_dispatch(*state, device, &dispatch));
    assert_memory_equal(data, ((float[]){0.75f, 0.875f, 1, 0.625f}), sizeof data);
    assert_true(*whorl_device_report(device)->name);
    whorl_device_free(device);
}

static void refuses_calls_out_of_order(void **state)
{
    WhorlDevice *device = open_sample(*state);
    assert_int_equal(whorl_device_dispatch(*state, device, NULL), WHORL_MISUSE);
    assert_contains(first_message(*state), "the device is not bound");
    assert_int_equal(whorl_device_bind(*state, device, NULL, 0), WHORL_MISUSE);
    assert_contains(first_message(*state), "buffer 0.0 (data) is not bound");
    assert_int_equal(whorl_device_bind(*state, device, NULL, 0), WHORL_MISUSE);
    assert_contains(first_message(*state), "only once");
    whorl_device_free(device);
}

static void refuses_wrong_options(void **state)
{
    WhorlModule *module = read_text(*state, sample_shader());
    WhorlDevice *device = NULL;
    WhorlCompileOptions checking = {sizeof checking, .check = true};
    assert_int_equal(whorl_device_open(*state, WHORL_DEVICE_VULKAN, module, &checking, &device), WHORL_MISUSE);
    assert_int_equal(whorl_device_open(*state, (WhorlDeviceApi)9, module, NULL, &device), WHORL_MISUSE);
    assert_null(device);
    whorl_module_free(module);
}

static WhorlModule *sample;

static WhorlStatus open_bind_and_dispatch(WhorlContext *context, WhorlModule **made)
{
    (void)made;
    float data[] = {3, 1, 8, 5};
    WhorlDevice *device = NULL;
    WhorlStatus status = whorl_device_open(context, WHORL_DEVICE_VULKAN, sample, NULL, &device);
    if (status == WHORL_OK)
        status = whorl_device_bind(context, device, &(WhorlBinding){.data = data, .size = sizeof data}, 1);
    if (status == WHORL_OK)
        status = whorl_device_dispatch(context, device, &(WhorlDispatch){sizeof(WhorlDispatch), {1}});
    whorl_device_free(device);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    /* While this one is open, the loader need not load the driver again for each of the others. */
    WhorlDevice *first = open_sample(*state);
    sample = read_text(*state, sample_shader());
    fail_each_allocation(open_bind_and_dispatch);
    whorl_module_free(sample);
    whorl_device_free(first);
}

#ifdef WHORL_SANITIZED
/* What a driver leaks is not whorl's fault. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return 1;
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dispatches_many_times),
        cmocka_unit_test(refuses_calls_out_of_order),
        cmocka_unit_test(refuses_wrong_options),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
