// Samples the main thread, to find the share of a workload's time that is spent in the WebGPU
// library itself, and not in the driver, the benchmark or a wait for the GPU.
#pragma once

#include <stdbool.h>

// Only the time until the last submit can count as the library's, since polling looks like work.
typedef enum { PHASE_UNTIMED, PHASE_CALLING, PHASE_WAITING } Phase;

extern volatile Phase profile_phase;

bool profile_start(void);
// Whether the share would be right to a few hundredths.
bool profile_has_enough(void);
// Returns the share of the timed samples since the start that belong to a library whose path ends
// with `ending`.
double profile_stop(const char *ending);
