// Prints one line of JSON for each workload and size. run.js reads them.
#include "measure.h"

#include "profile.h"

#include <dlfcn.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// A frame or two can be all that a large workload has time for on a software driver.
enum { WARM_UP_FRAMES = 2, MEASURED_FRAMES = 3 };

typedef struct Kept {
    struct Kept *older;
    void *object;
    void (*release)(void *object);
} Kept;

double startup_nanoseconds;
char **shader_paths;
static double budget_nanoseconds = 0.15e9;
static bool is_profiled;
static const char *current_name = "start";
static Kept *newest_kept;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", current_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

void expect_equal(uint32_t actual, uint32_t expected, const char *what) {
    if (actual != expected) fail("%s is %u, not %u", what, actual, expected);
}

void keep(void *object, void (*release)(void *object)) {
    Kept *kept = malloc(sizeof *kept);
    if (!kept || !object) fail("out of memory");
    *kept = (Kept){newest_kept, object, release};
    newest_kept = kept;
}

void *scratch(size_t count, size_t size) {
    void *memory = calloc(count, size);
    keep(memory, free);
    return memory;
}

static void release_kept(void) {
    while (newest_kept) {
        Kept *kept = newest_kept;
        newest_kept = kept->older;
        kept->release(kept->object);
        free(kept);
    }
}

static double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

bool run_next_frame(Run *run) {
    double now = clock_read(CLOCK_MONOTONIC);
    if (run->frame <= WARM_UP_FRAMES) run->first_start = now;
    bool has_enough = run->frame >= WARM_UP_FRAMES + MEASURED_FRAMES &&
                      now - run->first_start >= budget_nanoseconds;
    if (has_enough || run->frame == FRAME_LIMIT) return false;
    run->frame++;
    run->is_measured = run->frame > WARM_UP_FRAMES;
    run_restart_clock(run);
    return true;
}

void run_restart_clock(Run *run) {
    if (run->is_measured) profile_phase = PHASE_CALLING;
    run->process_start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    run->start = clock_read(CLOCK_MONOTONIC);
}

void run_mark_submitted(Run *run) {
    if (run->is_measured) profile_phase = PHASE_WAITING;
    run->caller[run->frame] = clock_read(CLOCK_MONOTONIC) - run->start;
}

void run_mark_read(Run *run) {
    profile_phase = PHASE_UNTIMED;
    run->total[run->frame] = clock_read(CLOCK_MONOTONIC) - run->start;
    run->process[run->frame] = clock_read(CLOCK_PROCESS_CPUTIME_ID) - run->process_start;
}

void run_report(Run *run, double value, const char *unit) {
    run->unit = unit;
    run->total[0] = value;
}

static int doubles_compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double run_median(const Run *run, double *frames) {
    size_t count = run->frame - WARM_UP_FRAMES;
    double *measured = frames + WARM_UP_FRAMES + 1;
    qsort(measured, count, sizeof *measured, doubles_compare);
    return measured[count / 2] / (double)run->operations;
}

static const char *library_path(void) {
    Dl_info library;
    if (!dladdr(dlsym(RTLD_DEFAULT, "wgpuCreateInstance"), &library))
        fail("this program uses no WebGPU library");
    return library.dli_fname;
}

static void workload_run(const Workload *workload, uint32_t size) {
    current_name = workload->name;
    if (is_profiled && !profile_start()) fail("cannot start the profiler's timer");
    Run *run;
    do {
        release_kept();
        run = scratch(1, sizeof *run);
        run->operations = run->size = size;
        run->variant = workload->variant;
        workload->function(run);
    } while (is_profiled && !run->unit && !profile_has_enough());
    printf("{\"workload\":\"%s\",\"size\":%u,", workload->name, size);
    if (is_profiled)
        printf("\"own\":%.2f}\n", profile_stop(library_path()));
    else if (run->unit)
        printf("\"unit\":\"%s\",\"total\":%.2f}\n", run->unit, run->total[0]);
    else
        printf("\"unit\":\"ns\",\"total\":%.2f,\"caller\":%.2f,\"process\":%.2f}\n",
               run_median(run, run->total), run_median(run, run->caller),
               run_median(run, run->process));
    fflush(stdout);
    release_kept();
}

static void workloads_list(void) {
    for (const Workload *const *table = workload_tables; *table; table++)
        for (const Workload *workload = *table; workload->name; workload++)
            for (size_t i = 0; i < 3 && workload->sizes[i]; i++)
                printf("{\"workload\":\"%s\",\"size\":%u,\"suite\":\"%s\",\"ownProcess\":%s}\n",
                       workload->name, workload->sizes[i], workload->suite,
                       workload->needs_own_process ? "true" : "false");
}

// `request` is NAME, for each of its sizes, or NAME/SIZE.
static void request_run(const char *request) {
    size_t length = strcspn(request, "/");
    uint32_t size = request[length] ? (uint32_t)strtoul(request + length + 1, NULL, 10) : 0;
    for (const Workload *const *table = workload_tables; *table; table++) {
        for (const Workload *workload = *table; workload->name; workload++) {
            if (strncmp(workload->name, request, length) || workload->name[length]) continue;
            if (size) workload_run(workload, size);
            for (size_t i = 0; !size && i < 3 && workload->sizes[i]; i++)
                workload_run(workload, workload->sizes[i]);
            return;
        }
    }
    fail("no workload is named %s; see --list", request);
}

static void adapter_print(const char *name) {
    fputs("{\"adapter\":\"", stdout);
    for (; *name; name++)
        printf((unsigned char)*name < ' ' || strchr("\"\\", *name) ? "\\u%04x" : "%c", *name);
    puts("\"}");
}

int main(int argc, char **argv) {
    int end = 1;
    while (end < argc && strcmp(argv[end], "--")) end++;
    shader_paths = argv + end + (end < argc);

    static const struct option options[] = {{"list", no_argument, NULL, 'l'},
                                            {"profile", no_argument, NULL, 'p'},
                                            {"seconds", required_argument, NULL, 's'},
                                            {0}};
    int option;
    while ((option = getopt_long(end, argv, "", options, NULL)) == 's' || option == 'p') {
        if (option == 's') budget_nanoseconds = strtod(optarg, NULL) * 1e9;
        is_profiled |= option == 'p';
    }
    if (option == 'l') {
        workloads_list();
        return 0;
    }
    if (option != -1 || optind == end) {
        fprintf(stderr,
                "Usage: %s --list | [--profile] [--seconds S] NAME[/SIZE]... [-- SHADER...]\n",
                argv[0]);
        return 2;
    }

    double start = clock_read(CLOCK_MONOTONIC);
    const char *adapter = program_open();
    startup_nanoseconds = clock_read(CLOCK_MONOTONIC) - start;
    adapter_print(adapter);
    for (int i = optind; i < end; i++) request_run(argv[i]);
    program_close();
    return 0;
}
