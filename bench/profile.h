// Samples the main thread, to find the share of a workload's time that is spent in the WebGPU
// library itself, and not in the driver, the benchmark or a wait for the GPU.
#pragma once

// Only the time until the last submit can count as the library's, since polling looks like work.
typedef enum { PHASE_UNTIMED, PHASE_CALLING, PHASE_WAITING } Phase;

extern volatile Phase profile_phase;

void profile_start(void);
// Returns the share of the timed samples since the start.
double profile_stop(void);
