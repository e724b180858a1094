// Locks, threads and the clock.
#pragma once

#include "base/common.h"

#include <pthread.h>
#include <stdatomic.h>

// A zeroed Mutex or Condition is ready for use and needs no clean-up.
typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;
typedef pthread_t Thread;

#define FOREVER UINT64_MAX

static inline void mutex_lock(Mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void mutex_unlock(Mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

// `deadline` is a reading of clock_now, or FOREVER. Returns false once it has passed.
bool condition_wait(Condition *condition, Mutex *mutex, uint64_t deadline);
void condition_wake_one(Condition *condition);
void condition_wake_all(Condition *condition);

// For sections of a few instructions: one atomic operation, where a Mutex takes two.
typedef struct {
    atomic_bool held;
} SpinLock;

void spin_lock_contended(SpinLock *lock);

static inline void spin_lock(SpinLock *lock) {
    if (UNLIKELY(atomic_exchange_explicit(&lock->held, true, memory_order_acquire)))
        spin_lock_contended(lock);
}

static inline void spin_unlock(SpinLock *lock) {
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

// The thread blocks signals, so that the program's handlers run on its own threads. Memory faults
// stay open, since the thread may read memory that the program pages in through a handler.
bool thread_start(Thread *thread, void *(*run)(void *), void *argument);
static inline bool thread_is_current(Thread thread) {
    return pthread_equal(thread, pthread_self());
}
// Waits for the thread to end. A thread that joins itself is detached instead.
void thread_join(Thread thread);
// Nonzero, and never given to another thread.
uint64_t thread_identity(void);
uint32_t processor_count(void);

// Monotonic nanoseconds.
uint64_t clock_now(void);
uint64_t clock_deadline(uint64_t timeout);
