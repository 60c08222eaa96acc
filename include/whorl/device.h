/* Running a compute shader or an OpenCL kernel on an installed driver, to compare it with the CPU of <whorl/run.h>.
 *
 * The system's loader (libvulkan.so.1 or libOpenCL.so.1) is opened at run time, and stays open. A driver takes memory
 * and threads as it likes, and makes none of whorl's promises on a kernel that goes wrong. One thread at a time may use
 * a device. */
#ifndef WHORL_DEVICE_H
#define WHORL_DEVICE_H

#include <whorl/compile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum WhorlDeviceApi {
    WHORL_DEVICE_VULKAN = 0, /* 1.2 or later. */
    WHORL_DEVICE_OPENCL = 1, /* 2.1 or later, with SPIR-V. */
} WhorlDeviceApi;

/* A driver's device, opened for one entry point. It may outlive its context and its module. */
typedef struct WhorlDevice WhorlDevice;

/* Validates the module and opens the first device that has the API. Gives WHORL_UNSUPPORTED if there is no loader or
 * no driver, or if the device lacks something that the module needs. `options->check` must be false. Unless the options
 * name an environment, the module must be valid in the device's. The options give each image's size, for good. */
WHORL_API WhorlStatus whorl_device_open(WhorlContext *context, WhorlDeviceApi api, const WhorlModule *module,
                                        const WhorlCompileOptions *options, WhorlDevice **device);
WHORL_API void whorl_device_free(WhorlDevice *device);

/* NULL past the last. It lives as long as the device. Its `address` is 0 until it is bound. */
WHORL_API const WhorlParameter *whorl_device_parameter(const WhorlDevice *device, size_t index);

/* Makes the device's buffers and has the driver compile. Call it once; after a failure, only free the device. The
 * bindings' data must last until the last dispatch. One that is missing or short gives WHORL_MISUSE. */
WHORL_API WhorlStatus whorl_device_bind(WhorlContext *context, WhorlDevice *device, const WhorlBinding *bindings,
                                        size_t count);

/* Copies the bound data to the device, runs the workgroups, and copies the buffers back. Of `dispatch` only `groups`,
 * `dimensions` and `timeout_ms` count: what printf writes is the driver's business.
 *
 * A timeout gives WHORL_FAULT. No driver can be told to stop, so the work goes on, whorl_device_free leaves the
 * driver's objects alone, and the process should end by _Exit. */
WHORL_API WhorlStatus whorl_device_dispatch(WhorlContext *context, WhorlDevice *device, const WhorlDispatch *dispatch);

/* Only the library makes this, and later releases may add fields at the end. */
typedef struct WhorlDeviceReport {
    const char *name;
    double compile_ms; /* The driver's time in whorl_device_bind. Some leave part of that work to the first dispatch. */
    double dispatch_ms; /* Of the last dispatch, without the copying. */
} WhorlDeviceReport;

/* It lives as long as the device, and changes with each call on it. */
WHORL_API const WhorlDeviceReport *whorl_device_report(const WhorlDevice *device);

#ifdef __cplusplus
}
#endif

#endif
