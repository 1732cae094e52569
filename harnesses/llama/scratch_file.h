// A file in the scratch folder, for the parts of llama.cpp that work by path only.
#pragma once
#include <cstdio>
#include <string>
#include <unistd.h>

namespace crucible_entry {

class ScratchFile {
  public:
    // Named after the parent, so that the file of a process that died is overwritten by the next.
    explicit ScratchFile(const char *role) : path(role + ("-" + std::to_string(getppid()) + ".gguf")) {}

    ScratchFile(const char *role, const void *data, size_t size) : ScratchFile(role) {
        constexpr int CANNOT_WRITE = 74;
        FILE *file = fopen(path.c_str(), "wb");
        // A short file would be rejected, and the input would pass for clean without having run.
        if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
            perror(path.c_str());
            _exit(CANNOT_WRITE);
        }
    }
    ScratchFile(const ScratchFile &) = delete;
    ~ScratchFile() { unlink(path.c_str()); }

    const std::string path;
};

} // namespace crucible_entry
