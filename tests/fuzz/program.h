// Runs text as a sequence of API calls, for the fuzzer and for the tests that replay its seeds.
//
// Each line is an action's name, a space, and one character for each choice that the action makes:
// '0' is the first option, and so is a missing character. An action makes whatever objects it lacks
// and picks arguments that suit them, so most calls are valid. A '!' spoils the next argument.
#pragma once

#include <sheaf/sheaf.h>
#include <stdbool.h>

typedef struct {
    uint32_t errors, submits;
    char fault[4096]; // the first broken promise, or empty
} Outcome;

// Runs on a new device. The instance allows timed waits and many devices, and its log is taken.
Outcome program_run(WGPUInstance instance, const char *text, size_t size);
WGPUInstance program_create_instance(void);

enum { MAX_LINE_SIZE = 64 };
// Writes a random line, and returns its length.
size_t program_invent_line(char line[MAX_LINE_SIZE], unsigned *seed);
