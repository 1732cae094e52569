// gguf LIBRARY MODEL [--run]: exits 0 if fastllm takes the model, and 1 if it refuses.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REFUSED = 1, CANNOT_START = 127 };

// fastllm refuses a model by printing why and calling `exit(0)`.
static void crucible_refused(void) {
    fflush(stdout);
    _exit(REFUSED);
}

static void *crucible_required(void *found) {
    if (found) return found;
    fprintf(stderr, "%s\n", dlerror());
    _exit(CANNOT_START);
}

int main(int count, char **arguments) {
    if (count < 3) return CANNOT_START;
    // Linking to it would load the CUDA library, which has the same soname.
    void *library = crucible_required(dlopen(arguments[1], RTLD_LAZY));
    // The package has no headers. These are as its Python module declares them.
    void (*set_threads)(int) = crucible_required(dlsym(library, "set_cpu_threads"));
    int (*create)(const char *, const char *) = crucible_required(dlsym(library, "create_llm_model_from_gguf"));
    const char *(*warm_up)(int) = crucible_required(dlsym(library, "warmup_llm_model"));

    atexit(crucible_refused);
    set_threads(1);
    const int model = create(arguments[2], /*original_model*/ "");
    const char *error = count > 3 ? warm_up(model) : NULL;
    if (error && *error) {
        puts(error);
        crucible_refused();
    }
    _exit(0);
}
