// See mailbox.h.
#include "mailbox.h"

#include <stdlib.h>
#include <string.h>

// Guards the list of open mailboxes and their contents. The library is never called under it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Mailbox *open_mailboxes;
static uintptr_t last_address;

void mailbox_open(Mailbox *mailbox) {
    pthread_mutex_lock(&lock);
    mailbox->address = ++last_address;
    mailbox->thread = pthread_self();
    mailbox->next = open_mailboxes;
    open_mailboxes = mailbox;
    pthread_mutex_unlock(&lock);
}

void mailbox_close(Mailbox *mailbox) {
    pthread_mutex_lock(&lock);
    Mailbox **link = &open_mailboxes;
    while (*link && *link != mailbox) link = &(*link)->next;
    if (*link) *link = mailbox->next;
    pthread_mutex_unlock(&lock);
    for (Event *event = mailbox_take(mailbox), *next; event; event = next) {
        next = event->next;
        if (event->object) object_release(event->type, event->object);
        free(event);
    }
}

static Event *event_copy(Event event) {
    WGPUStringView message = event.message;
    size_t length = !message.data                   ? 0
                    : message.length == WGPU_STRLEN ? strlen(message.data)
                                                    : message.length;
    Event *copy = malloc(sizeof *copy + length);
    if (!copy) return NULL;
    *copy = event;
    copy->message = (WGPUStringView){(char *)(copy + 1), length};
    if (length) memcpy(copy + 1, message.data, length);
    return copy;
}

void mailbox_post(uintptr_t address, Event event) {
    Event *copy = event_copy(event);
    pthread_mutex_lock(&lock);
    Mailbox *mailbox = open_mailboxes;
    while (mailbox && mailbox->address != address) mailbox = mailbox->next;
    bool deliverable = mailbox && copy;
    if (deliverable) {
        *(mailbox->first ? &mailbox->last->next : &mailbox->first) = copy;
        mailbox->last = copy;
        // The mailbox's own thread looks for events after each of its calls.
        if (!atomic_exchange(&mailbox->has_events, true) &&
            !pthread_equal(mailbox->thread, pthread_self()))
            napi_call_threadsafe_function(mailbox->wake, NULL, napi_tsfn_nonblocking);
    }
    pthread_mutex_unlock(&lock);
    if (deliverable) return;
    free(copy);
    if (event.object) object_release(event.type, event.object);
}

Event *mailbox_take(Mailbox *mailbox) {
    if (!atomic_load(&mailbox->has_events)) return NULL;
    pthread_mutex_lock(&lock);
    Event *first = mailbox->first;
    mailbox->first = mailbox->last = NULL;
    atomic_store(&mailbox->has_events, false);
    pthread_mutex_unlock(&lock);
    return first;
}
