#include "base/workers.h"

// Set on a worker whose own task closed the pool, which may be gone when the task returns.
static _Thread_local bool is_dismissed;

// Entered with the lock held. Returns false, without it, if this thread was dismissed.
static bool workers_run_first(Workers *workers) {
    Task *task = workers->first;
    workers->first = task->next;
    mutex_unlock(&workers->lock);
    task->run(task);
    if (is_dismissed) return false;
    mutex_lock(&workers->lock);
    workers->unfinished_count--;
    return true;
}

static void *worker_run(void *argument) {
    Workers *workers = argument;
    mutex_lock(&workers->lock);
    while (workers->first || !workers->is_closed) {
        if (!workers->first)
            condition_wait(&workers->changed, &workers->lock, FOREVER);
        else if (!workers_run_first(workers))
            return NULL;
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
        condition_wake_all(&workers->changed);
    }
    mutex_unlock(&workers->lock);
    if (!is_queued) task->run(task);
}

void workers_close(Workers *workers) {
    mutex_lock(&workers->lock);
    workers->is_closed = true;
    condition_wake_all(&workers->changed);
    // The caller helps, since it may be the only worker.
    Task *task = workers->first;
    workers->first = NULL;
    uint32_t count = workers->thread_count;
    workers->thread_count = 0;
    mutex_unlock(&workers->lock);
    while (task) {
        Task *next = task->next;
        task->run(task);
        task = next;
    }
    for (uint32_t i = 0; i < count; i++) {
        is_dismissed |= thread_is_current(workers->threads[i]);
        thread_join(workers->threads[i]);
    }
}
