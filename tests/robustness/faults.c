// Fails each allocation and each fallible Vulkan call of the scene in turn. Every run must tell the
// program or give the right picture, run each callback once, and leave nothing behind.
#include "../api/harness.h"
#include "injection.h"
#include "scene.h"

static const char *scene_judge(const Scene *scene) {
    bool is_lost = scene->lost_reason != WGPUDeviceLostReason_Destroyed;
    if (scene->complaint[0]) return scene->complaint;
    if (scene->callbacks_due) return "a callback did not run exactly once";
    if (scene->is_right || scene->was_refused) return NULL;
    if (scene->first_error == WGPUErrorType_Validation) return "the program was blamed";
    if (scene->first_error || (is_lost && !scene->is_read)) return NULL;
    return "the result is wrong, and the program was not told";
}

// With no `shared` instance, the fault strikes while one is made, and the scene ends at its device.
static bool run_with_fault(WGPUInstance shared, Fault fault, int64_t skipped) {
    int64_t live = injection_count_live();
    injection_arm(fault, skipped);
    WGPUInstance own = shared ? shared : scene_create_instance();
    Scene scene = {.was_refused = true};
    if (own) {
        scene_begin(&scene, own);
        scene.is_disguised = true;
        while (scene_step(&scene) && shared) continue;
        scene.is_right |= !shared && scene.parts[DEVICE];
        scene_finish(&scene);
        if (!shared) wgpuInstanceRelease(own);
    }
    const char *failed = injection_disarm(), *problem = scene_judge(&scene);
    if (!failed && (!scene.is_right || scene.was_refused || scene.first_error))
        problem = "the scene fails with no fault";
    if (!problem && fault != FAULT_NONE && injection_count_live() != live) problem = "it leaks";
    if (problem)
        fail_msg("After call %d (%s) failed, %s", (int)skipped, failed ? failed : "none", problem);
    return failed;
}

static void fail_each_call(Fault fault) {
    WGPUInstance shared = scene_create_instance();
    // The first run starts the instance's threads and tables, which stay.
    run_with_fault(shared, FAULT_NONE, 0);
    uint32_t call = 0;
    while (run_with_fault(shared, fault, call)) call++;
    wgpuInstanceRelease(shared);
    print_message("%u calls\n", call);
    assert_true(call > 50);
}

TEST(each_allocation_fails) {
    fail_each_call(FAULT_ONE_ALLOCATION);
}

TEST(memory_runs_out_for_good) {
    fail_each_call(FAULT_ALL_ALLOCATIONS);
}

TEST(each_vulkan_call_fails) {
    fail_each_call(FAULT_ONE_VULKAN_CALL);
}

TEST(vulkan_fails_for_good) {
    fail_each_call(FAULT_ALL_VULKAN_CALLS);
}

TEST(the_device_is_lost_at_each_vulkan_call) {
    fail_each_call(FAULT_DEVICE_LOSS);
}

TEST(the_instance_fails_to_start) {
    // What follows the first few calls is the request for a device, which the others cover.
    for (int call = 0; call < 8; call++) {
        assert_true(run_with_fault(NULL, FAULT_ONE_ALLOCATION, call));
        assert_true(run_with_fault(NULL, FAULT_ONE_VULKAN_CALL, call));
    }
}

RUN_TESTS(cmocka_unit_test(each_allocation_fails), cmocka_unit_test(memory_runs_out_for_good),
          cmocka_unit_test(each_vulkan_call_fails), cmocka_unit_test(vulkan_fails_for_good),
          cmocka_unit_test(the_device_is_lost_at_each_vulkan_call),
          cmocka_unit_test(the_instance_fails_to_start))
