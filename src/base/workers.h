// A pool of threads, started as work arrives, up to one for each processor.
// A zeroed Workers is ready for use.
#pragma once

#include "base/thread.h"

enum { MAX_WORKERS = 16 };

// A member of whatever the task needs.
typedef struct Task {
    void (*run)(struct Task *task);
    struct Task *next;
} Task;

typedef struct {
    Mutex lock;
    Condition changed;
    Task *first, *last;
    uint32_t unfinished_count, thread_count;
    Thread threads[MAX_WORKERS];
    atomic_bool is_closed;
} Workers;

// Runs the task on the calling thread if the pool is closed or can start no thread.
void workers_submit(Workers *workers, Task *task);
// Calls `step` with each index below `count`, on this thread and on up to `helper_count` workers.
// It does not wait for a worker that is busy or slow to wake.
void workers_share(Workers *workers, uint32_t helper_count, uint32_t count,
                   void (*step)(const void *context, uint32_t index), const void *context);
// Returns once every other task has run and its thread has ended. A task may call this, and may
// then free the pool.
void workers_close(Workers *workers);
