#include "base/thread.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, SPINS_BEFORE_YIELD = 200 };

bool condition_wait(Condition *condition, Mutex *mutex, uint64_t deadline) {
    if (deadline == FOREVER) return pthread_cond_wait(condition, mutex) == 0;
    struct timespec time = {(time_t)(deadline / NANOSECONDS_PER_SECOND),
                            (long)(deadline % NANOSECONDS_PER_SECOND)};
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &time) == 0;
}

void condition_wake_one(Condition *condition) {
    pthread_cond_signal(condition);
}

void condition_wake_all(Condition *condition) {
    pthread_cond_broadcast(condition);
}

void spin_lock_contended(SpinLock *lock) {
    do {
        for (int spins = 0; atomic_load_explicit(&lock->held, memory_order_relaxed); spins++)
            if (spins > SPINS_BEFORE_YIELD) sched_yield();
    } while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire));
}

bool thread_start(Thread *thread, void *(*run)(void *), void *argument) {
    sigset_t all, previous;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

void thread_join(Thread thread) {
    if (thread_is_current(thread))
        pthread_detach(thread);
    else
        pthread_join(thread, NULL);
}

uint64_t thread_identity(void) {
    static _Atomic uint64_t last;
    static _Thread_local uint64_t identity;
    if (!identity) identity = ++last;
    return identity;
}

uint32_t processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

uint64_t clock_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t clock_deadline(uint64_t timeout) {
    uint64_t now = clock_now();
    return timeout > FOREVER - now ? FOREVER : now + timeout;
}
