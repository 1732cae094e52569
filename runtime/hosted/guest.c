// The runtime inside a command's process, which command.c started for one input.
#include "protocol.h"
#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <unistd.h>

// A script that wraps a sanitized program has no sanitizer itself.
#pragma weak __sanitizer_set_report_fd

// Planting the fault here shows that the detectors reach the very process that reads the model.
static void crucible_guest_reads_model(void) {
    struct shared *shared = crucible_shared;
    crucible_host.on_model_opened = NULL;
    shared->guest = getpid();
    if (shared->plant) crucible_run_input(shared->input, shared->input_size, shared->plant);
    if (shared->trace) crucible_comparisons_start();
}

// After the constructor of paths.c, which a planted fault may need.
__attribute__((constructor(102))) static void crucible_guest_start(void) {
    const char *source = getenv("CRUCIBLE_GUEST_READS");
    if (!source || !__sanitizer_set_report_fd || !crucible_attach()) return;
    crucible_host = (struct host){.active = true, .on_model_opened = crucible_guest_reads_model};
    crucible_shared->guest = getpid();
    crucible_faults_arm();
    // Standard input is open already.
    if (*source == '-') crucible_guest_reads_model();
}
