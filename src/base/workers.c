#include "base/workers.h"

// Set on a worker whose own task closed the pool, which may be gone when the task returns.
static _Thread_local bool is_dismissed;

// Entered with the lock held, and left without it.
static void workers_run_first(Workers *workers) {
    Task *task = workers->first;
    workers->first = task->next;
    mutex_unlock(&workers->lock);
    task->run(task);
}

static void *worker_run(void *argument) {
    Workers *workers = argument;
    mutex_lock(&workers->lock);
    while (workers->first || !workers->is_closed) {
        if (!workers->first) {
            condition_wait(&workers->changed, &workers->lock, FOREVER);
            continue;
        }
        workers_run_first(workers);
        if (is_dismissed) return NULL;
        mutex_lock(&workers->lock);
        workers->unfinished_count--;
    }
    mutex_unlock(&workers->lock);
    return NULL;
}

void workers_submit(Workers *workers, Task *task) {
    mutex_lock(&workers->lock);
    uint32_t count = workers->thread_count;
    if (!workers->is_closed && workers->unfinished_count >= count && count < MAX_WORKERS &&
        count < processor_count() && thread_start(&workers->threads[count], worker_run, workers))
        workers->thread_count++;
    bool is_queued = !workers->is_closed && workers->thread_count;
    if (is_queued) {
        task->next = NULL;
        *(workers->first ? &workers->last->next : &workers->first) = task;
        workers->last = task;
        workers->unfinished_count++;
        condition_wake_one(&workers->changed);
    }
    mutex_unlock(&workers->lock);
    if (!is_queued) task->run(task);
}

// Returns false if a worker has already taken the task.
static bool workers_withdraw(Workers *workers, Task *task) {
    mutex_lock(&workers->lock);
    Task **link = &workers->first, *previous = NULL;
    for (; *link && *link != task; link = &previous->next) previous = *link;
    bool is_queued = *link;
    if (is_queued) {
        *link = task->next;
        if (workers->last == task) workers->last = previous;
        workers->unfinished_count--;
    }
    mutex_unlock(&workers->lock);
    return is_queued;
}

typedef struct {
    void (*step)(const void *context, uint32_t index);
    const void *context;
    uint32_t count;
    _Atomic uint32_t next;
} Loop;

typedef struct {
    Task task;
    Loop *loop;
    SpinLock is_unfinished;
} Helper;

static void loop_run(Loop *loop) {
    for (uint32_t index; (index = loop->next++) < loop->count;) loop->step(loop->context, index);
}

static void helper_run(Task *task) {
    Helper *helper = CONTAINER_OF(task, Helper, task);
    loop_run(helper->loop);
    spin_unlock(&helper->is_unfinished);
}

void workers_share(Workers *workers, uint32_t helper_count, uint32_t count,
                   void (*step)(const void *context, uint32_t index), const void *context) {
    Loop loop = {step, context, count, 0};
    Helper helpers[MAX_WORKERS];
    helper_count = MIN(MIN(helper_count, processor_count() - 1), (uint32_t)MAX_WORKERS);
    for (uint32_t i = 0; i < helper_count; i++) {
        helpers[i] = (Helper){.task.run = helper_run, .loop = &loop, .is_unfinished = {true}};
        workers_submit(workers, &helpers[i].task);
    }
    loop_run(&loop);
    // Each is at most one step from its end.
    for (uint32_t i = 0; i < helper_count; i++)
        if (!workers_withdraw(workers, &helpers[i].task)) spin_lock(&helpers[i].is_unfinished);
}

void workers_close(Workers *workers) {
    mutex_lock(&workers->lock);
    workers->is_closed = true;
    condition_wake_all(&workers->changed);
    // The caller helps, since it may be the only worker.
    while (workers->first) {
        workers_run_first(workers);
        mutex_lock(&workers->lock);
    }
    uint32_t count = workers->thread_count;
    workers->thread_count = 0;
    mutex_unlock(&workers->lock);
    for (uint32_t i = 0; i < count; i++) {
        is_dismissed |= thread_is_current(workers->threads[i]);
        thread_join(workers->threads[i]);
    }
}
