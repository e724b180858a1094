// A user may have these names too. They must neither collide with Sheaf's nor replace them.
#include <stdlib.h>

void map_insert(void) {
    abort();
}

void text_append(void) {
    abort();
}
