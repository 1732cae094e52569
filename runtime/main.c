// The start of a harness binary.
#include "protocol.h"
#include <stdlib.h>

__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);
__attribute__((weak)) extern const char __start_crucible_accepts[];
__attribute__((used, retain)) const char crucible_runtime_marker[] = "Crucible runtime, protocol 1";

int main(int argc, char **argv) {
    bool serving = getenv("CRUCIBLE_SERVE");
    if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
    if (!serving) return crucible_run_files(argc - 1, argv + 1);
    crucible_serve(__start_crucible_accepts != NULL);
}
