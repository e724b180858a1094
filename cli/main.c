// The `sheaf` command line: picks the command and checks its options.
#include "c_names.h"
#include "memory.h"
#include "output.h"

#include <getopt.h>
#include <locale.h>
#include <sheaf/sheaf.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: sheaf COMMAND [OPTION...]\n"
    "\n"
    "  layout FILE           show a WGSL shader's bindings and the padding of its structs\n"
    "  check FILE...         report errors, warnings and hints\n"
    "  compile FILE -o OUT   translate an entry point to SPIR-V\n"
    "  info                  list adapters, with their features and limits\n"
    "\n"
    "  -h, --help            show this, or after a command, its options\n"
    "  -V, --version         show the version\n"
    "\n"
    "A FILE of - is standard input. Only info needs a GPU.\n"
    "The exit status is 0 for success, 1 for a bad shader and 2 for a bad call.\n";

static const char LAYOUT_USAGE[] =
    "Usage: sheaf layout FILE [OPTION...]\n"
    "\n"
    "Shows each binding with its kind, the stages that use it and its minimum size, then each\n"
    "struct's offsets and padding. It marks what an automatic layout drops.\n"
    "\n"
    "  -e, --entry NAME      consider only this entry point; repeat it for a whole pipeline\n"
    "  -o, --output OUT      write to a file\n"
    "      --json            write JSON\n"
    "      --c               write a header for C and C++, with the structs, the explicit\n"
    "                        layouts and a function that creates each bind group\n"
    "      --prefix NAME     start the header's names with NAME_ (default: the file's name)\n"
    "      --embed           put the shader's source in the header too\n";

static const char CHECK_USAGE[] =
    "Usage: sheaf check FILE...\n"
    "\n"
    "Prints each file's errors and warnings, and hints about its bindings: gaps in their numbers,\n"
    "and those that nothing uses. Only errors fail the run.\n";

static const char COMPILE_USAGE[] =
    "Usage: sheaf compile FILE -o OUT [OPTION...]\n"
    "\n"
    "Translates one entry point to SPIR-V for Vulkan 1.3.\n"
    "\n"
    "  -o, --output OUT            the file to write; - is standard output\n"
    "  -e, --entry NAME            the entry point, where the file has several\n"
    "  -D, --override NAME=VALUE   set an override, given by its name or its @id; repeatable\n";

static const char INFO_USAGE[] =
    "Usage: sheaf info [--json]\n"
    "\n"
    "Lists the adapters, best first, with their features and limits, and says why any Vulkan\n"
    "device was refused. The exit status is 1 when there is no adapter.\n";

static const struct option OPTIONS[] = {
    {"c", no_argument, NULL, 'c'},
    {"embed", no_argument, NULL, 'm'},
    {"entry", required_argument, NULL, 'e'},
    {"help", no_argument, NULL, 'h'},
    {"json", no_argument, NULL, 'j'},
    {"output", required_argument, NULL, 'o'},
    {"override", required_argument, NULL, 'D'},
    {"prefix", required_argument, NULL, 'p'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

typedef struct {
    const char *name, *usage;
    const char *options; // their letters in OPTIONS
    size_t most_files;   // a command that takes any needs one
    Status (*run)(const Options *options);
} Command;

static const Command COMMANDS[] = {
    {"layout", LAYOUT_USAGE, "cejmop", 1, layout_run},
    {"check", CHECK_USAGE, "", SIZE_MAX, check_run},
    {"compile", COMPILE_USAGE, "Deo", 1, compile_run},
    {"info", INFO_USAGE, "j", 0, info_run},
};

static _Noreturn void exit_printing(const char *text) {
    Output *output = output_begin(&(Options){0});
    fputs(text, output->console.stream);
    output_commit(output);
    exit(STATUS_SUCCESS);
}

// `command` is NULL until one is known.
static _Noreturn void call_refuse(const Command *command, const char *reason) {
    if (reason) console_error("%s", string_printable(reason));
    fprintf(stderr, "Try 'sheaf %s%s--help'.\n", command ? command->name : "", command ? " " : "");
    exit(STATUS_BAD_CALL);
}

static const Command *command_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(COMMANDS[i].name, name)) return &COMMANDS[i];
    call_refuse(NULL,
                string_format("'%s' is not a command; use layout, check, compile or info", name));
}

static void options_check(const Options *options, const Command *command, const bool *is_given) {
    for (const struct option *option = OPTIONS; option->name; option++)
        if (is_given[option->val] && !strchr(command->options, option->val))
            call_refuse(command,
                        string_format("%s has no option --%s", command->name, option->name));
    if (command->most_files && !options->files.count)
        call_refuse(command,
                    string_format("%s needs a WGSL file, or - for standard input", command->name));
    if (options->files.count > command->most_files)
        call_refuse(command, string_format("%s takes %s file, so '%s' is one too many",
                                           command->name, command->most_files ? "one" : "no",
                                           options->files.items[command->most_files]));
    if (options->as_c && options->as_json) call_refuse(command, "choose one of --c and --json");
    if (!options->as_c && (options->prefix || options->embeds_source))
        call_refuse(command, "--prefix and --embed shape a header, so they need --c");
    if (options->prefix && strcmp(options->prefix, c_prefix_from(options->prefix)))
        call_refuse(command, string_format("the prefix '%s' cannot start a C name; '%s' can",
                                           options->prefix, c_prefix_from(options->prefix)));
    if (command->run != compile_run) return;
    if (!options->output) call_refuse(command, "compile needs -o OUT, or -o - for standard output");
    if (options->entry_points.count > 1)
        call_refuse(command, "a SPIR-V module holds one entry point; give --entry once");
}

int main(int argument_count, char **arguments) {
    // WGSL is UTF-8, so the output is too, whatever the user's locale.
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    // A write past the limit on file sizes then fails like any other, and leaves no draft behind.
    signal(SIGXFSZ, SIG_IGN);
    arguments[0] = "sheaf"; // for getopt's messages

    Options options = {0};
    const Command *command = NULL;
    bool is_given[128] = {0};
    // The leading "-" returns words in place, as option 1, whatever POSIXLY_CORRECT says.
    Words words = {0};
    for (int letter;
         (letter = getopt_long(argument_count, arguments, "-D:e:ho:V", OPTIONS, NULL)) != -1;) {
        is_given[letter] = true;
        switch (letter) {
        case 1: memory_append(words.items, words.count, optarg); break;
        case 'D': memory_append(options.overrides.items, options.overrides.count, optarg); break;
        case 'e':
            memory_append(options.entry_points.items, options.entry_points.count, optarg);
            break;
        case 'c': options.as_c = true; break;
        case 'j': options.as_json = true; break;
        case 'm': options.embeds_source = true; break;
        case 'o': options.output = optarg; break;
        case 'p': options.prefix = optarg; break;
        }
    }
    while (optind < argument_count) memory_append(words.items, words.count, arguments[optind++]);

    if (words.count && !strcmp(words.items[0], "help")) {
        is_given['h'] = true;
        words = (Words){words.items + 1, words.count - 1};
    }
    if (words.count) command = command_find(words.items[0]);
    if (is_given['?']) call_refuse(command, NULL);
    if (is_given['h']) exit_printing(command ? command->usage : USAGE);
    if (is_given['V']) exit_printing(string_format("sheaf %s\n", sheaf_version()));
    if (!command) {
        fputs(USAGE, stderr);
        return STATUS_BAD_CALL;
    }
    options.files = (Words){words.items + 1, words.count - 1};
    options_check(&options, command, is_given);
    return (int)command->run(&options);
}
