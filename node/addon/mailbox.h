// Carries the library's callbacks, from whichever thread they run on, to one JavaScript thread.
//
// Callbacks can outlive that thread, so they hold a mailbox's address, which is a number, and
// never a pointer. An event for a closed mailbox is dropped.
#pragma once

#include "generated/commands.h"

#include <node_api.h>
#include <pthread.h>
#include <stdatomic.h>

enum {
    TOKEN_LOG = 0,      // the token of log messages, whose status is their level
    STATUS_NOT_RUN = 0, // no status of webgpu.h is zero
    EVENT_DETAIL_COUNT = 5,
};

typedef struct Event {
    struct Event *next;
    uint32_t token; // tells JavaScript whom the event is for
    uint32_t status;
    uint32_t detail_count;
    double details[EVENT_DETAIL_COUNT];
    // A new object, and the id of the slot that is to hold it.
    void *object;
    ObjectType type;
    uint32_t id;
    WGPUStringView message;
} Event;

typedef struct Mailbox {
    struct Mailbox *next;
    uintptr_t address;
    pthread_t thread;
    napi_threadsafe_function wake; // called for events from other threads
    Event *first, *last;
    atomic_bool has_events;
} Mailbox;

// `wake` is set already. The calling thread becomes the mailbox's own.
void mailbox_open(Mailbox *mailbox);
// Closing twice is harmless.
void mailbox_close(Mailbox *mailbox);
// Copies the event and its message.
void mailbox_post(uintptr_t address, Event event);
// Returns the events so far, oldest first. The caller frees each.
Event *mailbox_take(Mailbox *mailbox);
