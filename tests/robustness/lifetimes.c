// Releases and destroys each part of the scene at each step, in flight too, and in any order.
#include "../api/harness.h"
#include "scene.h"
#include "settings.h"

static void expect_clean_end(Scene *scene) {
    scene_finish(scene);
    assert_string_equal(scene->complaint, "");
    assert_int_equal(scene->callbacks_due, 0);
    assert_int_equal(scene->lost_reason, WGPUDeviceLostReason_Destroyed);
}

static void release_in_random_order(Scene *scene, const int *steps, int step, unsigned *random) {
    Part order[PART_COUNT] = {0};
    for (Part part = 0; part < PART_COUNT; part++) {
        Part place = (Part)rand_r(random) % (part + 1);
        order[part] = order[place];
        order[place] = part;
    }
    for (int i = 0; i < PART_COUNT; i++)
        if (steps[order[i]] <= step) scene_release(scene, order[i]);
}

TEST(each_part_is_released_at_any_time_after_its_last_use) {
    Scene plan, scene;
    scene_begin(&plan, instance);
    while (scene_step(&plan)) continue;
    expect_clean_end(&plan);
    for (uint32_t seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT(STEP_COUNT); seed++) {
        unsigned random = seed;
        int steps[PART_COUNT];
        // Over as many seeds as there are steps, each part goes at each one.
        for (Part part = 0; part < PART_COUNT; part++)
            steps[part] = plan.last_uses[part] +
                          (int)((seed - 1) * (part % 2 ? 1 : STEP_COUNT - 1) % STEP_COUNT);
        scene_begin(&scene, instance);
        scene.is_disguised = seed % 2;
        while (scene_step(&scene)) release_in_random_order(&scene, steps, scene.step - 1, &random);
        release_in_random_order(&scene, steps, 2 * STEP_COUNT, &random);
        expect_clean_end(&scene);
        assert_true(scene.is_right && !scene.first_error && !scene.was_refused);
    }
}

TEST(everything_is_released_at_each_step) {
    for (int last = 1; last < STEP_COUNT; last++) {
        Scene scene;
        scene_begin(&scene, instance);
        while (scene.step < last) scene_step(&scene);
        release_in_random_order(&scene, (int[PART_COUNT]){0}, 0, &(unsigned){last + FIRST_SEED});
        expect_clean_end(&scene);
        assert_int_equal(scene.first_error, 0);
    }
}

static void destroy(Scene *scene, Part part) {
    if (part == DEVICE)
        wgpuDeviceDestroy(scene->parts[part]);
    else if (part == QUERIES)
        wgpuQuerySetDestroy(scene->parts[part]);
    else if (part >= PICTURE)
        wgpuTextureDestroy(scene->parts[part]);
    else
        wgpuBufferDestroy(scene->parts[part]);
}

static void run_destroying(Scene *scene, Part part, int step) {
    scene_begin(scene, instance);
    scene->is_disguised = step % 2;
    while (scene_step(scene))
        if (scene->step >= step) destroy(scene, part);
    expect_clean_end(scene);
}

TEST(a_resource_may_be_destroyed_only_once_it_is_submitted) {
    // Before its view or group is made, before it is written, while encoded, and in flight.
    static const int steps[] = {3, 7, 10, SUBMIT_STEP, SUBMIT_STEP + 1};
    for (Part part = 0; part < DESTROYABLE_COUNT; part++)
        for (size_t i = 0; i < LENGTH(steps); i++) {
            Scene scene;
            run_destroying(&scene, part, steps[i]);
            bool is_fine = steps[i] > SUBMIT_STEP && part != READBACK;
            assert_int_equal(scene.is_right, is_fine);
            assert_int_equal(scene.first_error, is_fine ? 0 : WGPUErrorType_Validation);
        }
}

TEST(the_device_is_destroyed_at_each_step) {
    for (int step = 1; step < STEP_COUNT; step++) {
        Scene scene;
        run_destroying(&scene, DEVICE, step);
        assert_false(scene.is_read);
        assert_int_equal(scene.first_error, 0);
    }
}

TEST(the_instance_goes_first_at_each_step) {
    for (int last = 1; last < STEP_COUNT; last += 3) {
        Scene scene;
        WGPUInstance own = scene_create_instance();
        scene_begin(&scene, own);
        while (scene.step < last) scene_step(&scene);
        wgpuInstanceRelease(own);
        assert_int_equal(scene.callbacks_due, 0);
        assert_int_equal(scene.lost_reason, WGPUDeviceLostReason_CallbackCancelled);
        release_in_random_order(&scene, (int[PART_COUNT]){0}, 0, &(unsigned){last});
        assert_int_equal(scene.callbacks_due, 0);
        assert_string_equal(scene.complaint, "");
    }
}

RUN_TESTS(CASE(each_part_is_released_at_any_time_after_its_last_use),
          CASE(everything_is_released_at_each_step),
          CASE(a_resource_may_be_destroyed_only_once_it_is_submitted),
          CASE(the_device_is_destroyed_at_each_step), CASE(the_instance_goes_first_at_each_step))
