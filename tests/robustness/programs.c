// Replays the API fuzzer's seeds and findings, and runs random programs of the same kind.
#include "../api/harness.h"
#include "../fuzz/program.h"
#include "settings.h"

#include <glob.h>
#include <stdio.h>

enum { MAX_PROGRAM_SIZE = 1 << 14, RANDOM_LINE_COUNT = 60 };

TEST(seeds_keep_every_promise) {
    glob_t seeds;
    assert_int_equal(glob("../fuzz/api_seeds/*.txt", 0, NULL, &seeds), 0);
    WGPUInstance own = program_create_instance();
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        const char *path = seeds.gl_pathv[i];
        char text[MAX_PROGRAM_SIZE];
        FILE *file = fopen(path, "r");
        size_t size = fread(text, 1, sizeof text, file);
        assert_int_equal(fclose(file), 0);
        Outcome outcome = program_run(own, text, size);
        if (outcome.fault[0]) fail_msg("%s: %s", path, outcome.fault);
        // A seed that the API refuses would reach no further than validation.
        if (outcome.errors && !memchr(text, '!', size))
            fail_msg("%s makes errors. Set SHEAF_PROGRAM_ERRORS to see them.", path);
    }
    wgpuInstanceRelease(own);
    globfree(&seeds);
}

TEST(random_programs_keep_every_promise) {
    WGPUInstance own = program_create_instance();
    uint32_t submits = 0;
    for (uint32_t seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT(16); seed++) {
        char text[MAX_PROGRAM_SIZE] = "disguise\n";
        size_t size = seed % 2 ? strlen(text) : 0;
        unsigned random = seed;
        for (int i = 0; i < RANDOM_LINE_COUNT; i++)
            size += program_invent_line(text + size, &random);
        Outcome outcome = program_run(own, text, size);
        if (outcome.fault[0]) {
            (void)fwrite(text, 1, size, stdout);
            fail_msg("Seed %u: %s", seed, outcome.fault);
        }
        submits += outcome.submits;
    }
    wgpuInstanceRelease(own);
    assert_true(submits >= SEED_COUNT(16));
}

RUN_TESTS(cmocka_unit_test(seeds_keep_every_promise),
          cmocka_unit_test(random_programs_keep_every_promise))
