// Optional calls for an entry point. Without Crucible's runtime they do nothing, so the same
// source still builds for libFuzzer or AFL++.
#ifndef CRUCIBLE_H
#define CRUCIBLE_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak)) void crucible_runtime_accept(void);
__attribute__((weak)) void crucible_runtime_message(const char *text);
__attribute__((weak)) void crucible_runtime_structure(const char *text);
__attribute__((weak)) int crucible_runtime_replaying(void);

// Call this when the loader has taken the input, and again after each further stage that works.
// The controls then check that a valid input is accepted and a broken one is not.
#define crucible_accept()                                                           \
    do {                                                                            \
        __asm__(".pushsection crucible_accepts,\"aR\"\n.byte 1\n.popsection");      \
        if (crucible_runtime_accept) crucible_runtime_accept();                     \
    } while (0)

// Passes on one of the loader's error messages.
static inline void crucible_message(const char *text) {
    if (crucible_runtime_message) crucible_runtime_message(text);
}

// The same, for a log callback that works as `vprintf` does.
static inline void crucible_vmessage(const char *format, va_list arguments) {
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    crucible_message(text);
}

// Says what the loader made of an accepted input, without names or values. A black-box search keeps
// each input that gives a new text.
static inline void crucible_structure(const char *text) {
    if (crucible_runtime_structure) crucible_runtime_structure(text);
}

// Writes a whole file, or exits: a short one would be rejected, and pass for clean without having run.
static inline void crucible_write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
        perror(path);
        _Exit(2);
    }
}

// Writes the input beside its companions, under the name that harness.toml gives, and returns its path.
static inline const char *crucible_model_file(const void *data, size_t size) {
    const char *path = getenv("CRUCIBLE_MODEL");
    if (!path) path = "crucible-model";
    // A new file, since the loader may still have the last one mapped.
    remove(path);
    crucible_write_file(path, data, size);
    return path;
}

// True while one input is being examined, where thoroughness matters more than speed.
static inline int crucible_replaying(void) {
    return crucible_runtime_replaying && crucible_runtime_replaying();
}

#ifdef __cplusplus
}
#endif
#endif
