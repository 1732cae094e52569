#!/bin/bash -eu
# An OSS-Fuzz style build with Crucible's mutator. Put your own sources in place of loader/fuzz.c,
# and your format in place of gguf. docs/ci.md has the lines for the Dockerfile.
# shellcheck disable=SC2086 # The variables of flags are meant to be split.

CRUCIBLE=${CRUCIBLE:-$SRC/crucible/target/release}

# The archive is for libFuzzer, and is built for the host. MemorySanitizer needs all code in the
# process instrumented, which the archive is not.
mutator=()
if [[ $FUZZING_ENGINE == libfuzzer && $SANITIZER != memory && $ARCHITECTURE == x86_64 ]]; then
    # Without -u, the link succeeds and leaves the mutator out.
    mutator=("-Wl,-u,LLVMFuzzerCustomMutator,-u,LLVMFuzzerCustomCrossOver"
        "$CRUCIBLE/libcrucible_mutator.a" -lpthread -ldl -lm)
fi

$CC $CFLAGS -c "$SRC/loader/fuzz.c" -o "$WORK/fuzz.o"
$CXX $CXXFLAGS "$WORK/fuzz.o" $LIB_FUZZING_ENGINE "${mutator[@]}" -o "$OUT/load_fuzzer"

# The mutator works on inputs whose format it recognizes, so it needs seeds.
"$CRUCIBLE/crucible" generate gguf --out "$WORK/seeds"
python3 -m zipfile -c "$OUT/load_fuzzer_seed_corpus.zip" "$WORK"/seeds/*
