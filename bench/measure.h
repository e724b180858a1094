// The clock and command line of both benchmark programs, the WebGPU one and the Vulkan floor.
//
// A workload sets itself up, then loops:
//
//     while (run_next_frame(run)) {
//         record and submit;   run_mark_submitted(run);   // "caller" ends here
//         wait and read back;  run_mark_read(run);        // "total" and "process" end here
//         check the result;
//     }
//
// Each figure is the median over the frames, divided by the operations in a frame.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FRAME_LIMIT = 1000 };

typedef struct {
    uint32_t size, variant; // the workload's
    uint64_t operations;    // in each frame; `size` unless the workload changes it
    uint32_t frame;         // counts from 1
    bool is_measured;       // the warm-up is over
    const char *unit;
    double first_start, start, process_start;
    double caller[FRAME_LIMIT + 1], total[FRAME_LIMIT + 1], process[FRAME_LIMIT + 1];
} Run;

typedef struct {
    const char *name; // NULL ends a table
    const char *suite;
    void (*function)(Run *run);
    uint32_t sizes[3];      // zero where there are fewer
    uint32_t variant;       // for a function that serves several workloads
    bool needs_own_process; // for each size; otherwise the sizes share one
} Workload;

bool run_next_frame(Run *run);
void run_restart_clock(Run *run); // after preparation that should not count
void run_mark_submitted(Run *run);
void run_mark_read(Run *run);
void run_report(Run *run, double value, const char *unit); // in place of the frames' figures

extern double startup_nanoseconds; // how long program_open took
extern char **shader_paths;        // given after "--"; NULL ends them

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
void expect_equal(uint32_t actual, uint32_t expected, const char *what);

// Both last until the workload ends. Objects are released newest first; memory is zeroed.
void keep(void *object, void (*release)(void *object));
void *scratch(size_t count, size_t size);

// Each program defines these.
extern const Workload *const workload_tables[]; // NULL ends them
const char *program_open(void);                 // returns the adapter's name
void program_close(void);
