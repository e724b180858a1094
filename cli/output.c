#include "output.h"

#include "memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *input, const char *output) {
    struct stat read, written;
    return !stat(strcmp(input, "-") ? input : "/dev/stdin", &read) && !stat(output, &written) &&
           S_ISREG(read.st_mode) && read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

static void *json_allocate(size_t size) {
    return memory_require(malloc(size));
}

Output *output_begin(const Options *options) {
    Output *output = memory_new(Output, 1);
    if (options->output && strcmp(options->output, "-")) output->path = options->output;
    if (output->path && options->files.count && is_same_file(options->files.items[0], output->path))
        console_fail(STATUS_BAD_CALL,
                     "the output would overwrite the shader %s; give -o another name",
                     string_printable(output->path));
    output->console.stream = memory_require(open_memstream(&output->data, &output->size));
    output->console.has_colour = !output->path && console_wants_colour(stdout);
    // cJSON would leave out, without a word, whatever it could not allocate.
    cJSON_InitHooks(&(cJSON_Hooks){json_allocate, free});
    return output;
}

void output_write_json(Output *output, cJSON *json) {
    char *text = memory_require(cJSON_Print(json));
    fprintf(output->console.stream, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(json);
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_add_words(cJSON *object, const char *key, Words words) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < words.count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(words.items[i]));
}

// Closes the file. These two return an errno value.
static int output_write_to(const Output *output, FILE *file) {
    if (!file) return errno;
    int error = fwrite(output->data, 1, output->size, file) == output->size ? 0 : errno;
    return fclose(file) && !error ? errno : error;
}

static int output_replace_file(const Output *output) {
    struct stat old;
    bool exists = !stat(output->path, &old);
    // A device or a pipe cannot be replaced, and keeps nothing that a failure could spoil.
    if (exists && !S_ISREG(old.st_mode)) return output_write_to(output, fopen(output->path, "wb"));
    if (exists && access(output->path, W_OK)) return errno;

    // The file behind a link is replaced, and the link stays.
    char *resolved = realpath(output->path, NULL);
    const char *target = string_format("%s", resolved ? resolved : output->path);
    free(resolved);
    const char *slash = strrchr(target, '/');
    char *draft = string_format("%.*s.sheaf-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    int descriptor = mkstemp(draft);
    if (descriptor < 0) return errno;

    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? old.st_mode & 0777 : 0666 & ~mask);
    int error = output_write_to(output, fdopen(descriptor, "wb"));
    if (!error && rename(draft, target)) error = errno;
    if (error) unlink(draft);
    return error;
}

void output_commit(Output *output) {
    FILE *stream = output->console.stream;
    if (ferror(stream) || fclose(stream)) memory_require(NULL);
    int error = output->path ? output_replace_file(output) : output_write_to(output, stdout);
    if (error)
        console_fail(STATUS_BAD_CALL, "cannot write %s: %s",
                     output->path ? string_printable(output->path) : "standard output",
                     strerror(error));
    free(output->data);
}
