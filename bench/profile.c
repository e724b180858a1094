#include "profile.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

// The period is prime, so that it does not keep step with a frame.
enum { PERIOD_NANOSECONDS = 499979, MAX_SAMPLES = 1 << 13, HANDLER_FRAMES = 2, MAX_FRAMES = 32 };
enum { ENOUGH_SAMPLES = 1500 };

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

bool profile_start(void) {
    backtrace(stacks[0], 1); // loads the unwinder, which a signal handler must not
    memset(stacks, 0, sizeof stacks);
    sample_count = 0;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    struct timespec period = {0, PERIOD_NANOSECONDS};
    struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    return !sigaction(SIGPROF, &action, NULL) && !timer_create(CLOCK_MONOTONIC, &event, &timer) &&
           !timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

bool profile_has_enough(void) {
    return sample_count >= ENOUGH_SAMPLES;
}

static bool is_runtime(const Dl_info *file) {
    static const char *const names[] = {"libc.so", "libm.so", "libstdc++", "libgcc",
                                        "libnode", "vdso",    "ld-"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(basename(file->dli_fname), names[i])) return true;
    Dl_info program;
    return dladdr((void *)getauxval(AT_ENTRY), &program) && program.dli_fbase == file->dli_fbase;
}

// Time in malloc, memcpy, Node itself and the like belongs to whoever called them.
static const char *stack_owner(void *const *stack) {
    Dl_info file;
    for (int i = HANDLER_FRAMES; i < MAX_FRAMES && dladdr(stack[i], &file); i++)
        if (!is_runtime(&file)) return file.dli_fname;
    return "";
}

double profile_stop(const char *ending) {
    timer_delete(timer);
    int own = 0;
    for (int i = 0; i < sample_count; i++) {
        const char *path = stack_owner(stacks[i]);
        size_t length = strlen(path);
        own += length >= strlen(ending) && !strcmp(path + length - strlen(ending), ending);
    }
    return sample_count ? (double)own / sample_count : 0;
}
