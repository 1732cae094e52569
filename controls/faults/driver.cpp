// Runs the entry point once on the bytes of the first argument, without a fuzzer.

#include <csignal>
#include <cstdint>
#include <cstring>
#include <sanitizer/common_interface_defs.h>
#include <sys/time.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern "C" void crucible_on_time_limit(int) {
    __sanitizer_print_stack_trace();
    _exit(70);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    // Processor time, so that a busy machine does not turn another fault into a hang.
    const itimerval limit = {{0, 0}, {0, 300000}};
    signal(SIGVTALRM, crucible_on_time_limit);
    setitimer(ITIMER_VIRTUAL, &limit, nullptr);
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t *>(argv[1]), strlen(argv[1]));
    signal(SIGVTALRM, SIG_IGN);
    return 0;
}
