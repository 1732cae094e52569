// Watches the files that a loader opens. One outside the model's folder is a fault if the input
// names it, which tells it from the loader's own modules and settings.
#define _GNU_SOURCE
#include "protocol.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// stdio.h and fcntl.h declare the functions that are defined here in other ways.
int snprintf(char *, size_t, const char *, ...);
enum { CURRENT_FOLDER = -100, SHORTEST_NAME = 2 };

static const char *model;
// With its last slash.
static size_t folder_length;
static bool confined;

__attribute__((constructor(101))) static void crucible_paths_prepare(void) {
    model = getenv("CRUCIBLE_MODEL");
    const char *folder = getenv("CRUCIBLE_CONFINED_TO");
    confined = folder;
    folder_length = folder ? strlen(folder) + 1 : 0;
}

// Not strncmp, whose operands would be taken for the target's own comparisons.
static size_t crucible_common_length(const char *path) {
    size_t length = 0;
    while (model[length] && model[length] == path[length]) length++;
    return length;
}

// Makes the path absolute and drops `.` and `..`, by its text alone: in the sandbox, the file is
// seldom there to ask. The result ends with a slash.
static bool crucible_resolve(int at, const char *path, char resolved[static 2 * PATH_MAX + 2]) {
    ssize_t length = 0;
    if (*path != '/') {
        char link[32] = "/proc/self/cwd";
        if (at != CURRENT_FOLDER) snprintf(link, sizeof link, "/proc/self/fd/%d", at);
        if ((length = readlink(link, resolved, PATH_MAX)) < 1) return false;
        if (length == 1) length = 0;
    }
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strchrnul(path, '/') - path;
        if (size == 2 && path[0] == '.' && path[1] == '.') {
            while (length && resolved[--length] != '/') {}
        } else if (size > 1 || (size == 1 && *path != '.')) {
            resolved[length++] = '/';
            memcpy(resolved + length, path, size);
            length += size;
        }
    }
    memcpy(resolved + length, "/", 2);
    return true;
}

static bool crucible_input_holds(const char *text, size_t length) {
    return length >= SHORTEST_NAME && memmem(crucible_shared->input, crucible_shared->input_size, text, length);
}

// The loader may use the name as it is, join it to the folder, or tidy the result up.
static bool crucible_input_names(const char *path, char *resolved) {
    if (crucible_common_length(path) >= folder_length) path += folder_length;
    if (crucible_input_holds(path, strlen(path))) return true;
    size_t shared = crucible_common_length(resolved), length = strlen(resolved) - 1;
    while (resolved[--shared] != '/') {}
    if (shared == length) return false;
    // There is room for two dots before the path.
    char *climb = memcpy(resolved + shared - 2, "..", 2);
    return crucible_input_holds(climb, length - shared + 2);
}

// Exported models list their exporter's source files, which a warning or an import may open too.
static bool crucible_is_own_module(const char *path) {
    size_t length = strlen(path);
    return length > 3 && path[length - 3] == '.' && path[length - 2] == 'p' && path[length - 1] == 'y' &&
           access(path, R_OK) == 0;
}

// The reader of reports drops the frames up to this function's caller, by this name.
__attribute__((noinline)) static void crucible_check_path(int at, const char *path) {
    if (!model || !path || !crucible_shared || !crucible_shared->running_since) return;
    char buffer[2 * PATH_MAX + 4], *resolved = buffer + 2;
    if (strnlen(path, PATH_MAX) == PATH_MAX || !crucible_resolve(at, path, resolved)) return;
    size_t common = crucible_common_length(resolved);
    if (!model[common] && resolved[common] == '/' && crucible_host.on_model_opened) crucible_host.on_model_opened();
    if (confined && common < folder_length && crucible_input_names(path, resolved) && !crucible_is_own_module(path))
        crucible_fault("path-escape", path);
}

// A mode is passed on whether the caller gave one or not, which Linux's calling conventions allow.
#define WATCH(result, name, at, parameters, arguments) \
    result name parameters {                           \
        static result(*next) parameters;               \
        if (!next) next = dlsym(RTLD_NEXT, #name);     \
        crucible_check_path(at, path);                 \
        return next arguments;                         \
    }
#define WATCH_OPEN(name) WATCH(int, name, CURRENT_FOLDER, (const char *path, int flags, int mode), (path, flags, mode))
#define WATCH_OPENAT(name) WATCH(int, name, at, (int at, const char *path, int flags, int mode), (at, path, flags, mode))
#define WATCH_FOPEN(name) WATCH(void *, name, CURRENT_FOLDER, (const char *path, const char *mode), (path, mode))

WATCH_OPEN(open)
WATCH_OPEN(open64)
WATCH_OPEN(__open_2)
WATCH_OPEN(__open64_2)
WATCH_OPENAT(openat)
WATCH_OPENAT(openat64)
WATCH_OPENAT(__openat_2)
WATCH_OPENAT(__openat64_2)
WATCH_FOPEN(fopen)
WATCH_FOPEN(fopen64)
