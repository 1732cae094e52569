// A file in the scratch folder, for the parts of llama.cpp that work by path only.
#pragma once
#include "crucible.h"
#include <string>
#include <unistd.h>

namespace crucible_entry {

class ScratchFile {
  public:
    // Named after the parent, so that the file of a process that died is overwritten by the next.
    explicit ScratchFile(const char *role) : path(role + ("-" + std::to_string(getppid()) + ".gguf")) {}

    ScratchFile(const char *role, const void *data, size_t size) : ScratchFile(role) {
        crucible_write_file(path.c_str(), data, size);
    }
    ScratchFile(const ScratchFile &) = delete;
    ~ScratchFile() { unlink(path.c_str()); }

    const std::string path;
};

} // namespace crucible_entry
