#include "setup.h"

static logmath_t *logarithms;

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    logarithms = crucible_set_up();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = crucible_model_file(data, size);
    // An application knows which kind it has. Here the `#` of JSGF's header tells.
    const int is_jsgf = size > 0 && data[0] == '#';
    fsg_model_t *grammar = (is_jsgf ? jsgf_read_file : fsg_model_readfile)(path, logarithms, 1.0f);
    if (!grammar) return 0;
    crucible_accept();
    if (fsg_model_accept(grammar, "go left")) crucible_accept();
    fsg_model_free(grammar);
    return 0;
}
