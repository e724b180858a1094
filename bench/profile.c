#include "profile.h"

#include "measure.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// The period is prime, so that it does not keep step with a frame.
enum { PERIOD_NANOSECONDS = 499979, MAX_SAMPLES = 1 << 13, HANDLER_FRAMES = 2, MAX_FRAMES = 12 };

volatile Phase profile_phase;
static void *stacks[MAX_SAMPLES][MAX_FRAMES];
static volatile int sample_count;
static timer_t timer;

static void on_tick(int signal_number) {
    (void)signal_number;
    if (profile_phase == PHASE_UNTIMED || sample_count == MAX_SAMPLES) return;
    void **stack = stacks[sample_count++];
    if (profile_phase == PHASE_CALLING) backtrace(stack, MAX_FRAMES);
}

void profile_start(void) {
    backtrace(stacks[0], 1); // loads the unwinder, which a signal handler must not
    memset(stacks, 0, sizeof stacks);
    sample_count = 0;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    struct timespec period = {0, PERIOD_NANOSECONDS};
    if (sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
                  NULL) ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) ||
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL))
        fail("cannot start the profiler's timer");
}

static bool is_runtime(const char *path) {
    static const char *const names[] = {"libc.so", "libm.so", "libstdc++", "libgcc", "vdso", "ld-"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(basename(path), names[i])) return true;
    return false;
}

// Time in malloc, memcpy and the like belongs to whoever called them.
static const void *stack_owner(void *const *stack) {
    Dl_info info;
    for (int i = HANDLER_FRAMES; i < MAX_FRAMES && dladdr(stack[i], &info); i++)
        if (!is_runtime(info.dli_fname)) return info.dli_fbase;
    return NULL;
}

double profile_stop(void) {
    timer_delete(timer);
    Dl_info library;
    if (!dladdr(dlsym(RTLD_DEFAULT, "wgpuCreateInstance"), &library))
        fail("this program uses no WebGPU library");
    int own = 0;
    for (int i = 0; i < sample_count; i++) own += stack_owner(stacks[i]) == library.dli_fbase;
    return sample_count ? (double)own / sample_count : 0;
}
