// A command's result. It gathers in memory and reaches its file whole or not at all.
#pragma once

#include "console.h"

#include <cJSON.h>

typedef struct {
    Console console; // write here
    const char *path;
    char *data;
    size_t size;
} Output;

// Refuses a path that is the command's own input.
Output *output_begin(const Options *options);
// Frees `json`.
void output_write_json(Output *output, cJSON *json);
void output_commit(Output *output);

// Appends an empty object to an array, and returns it.
cJSON *json_append_object(cJSON *array);
void json_add_words(cJSON *object, const char *key, Words words);
