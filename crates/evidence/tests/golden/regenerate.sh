#!/bin/bash
# Builds and runs the control programs, and writes what they print to logs/.
# Needs clang-19, llvm-19, libc++-19-dev, libc++abi-19-dev, g++, rustc and python3.
# Afterwards: UPDATE_GOLDEN=1 cargo test -p crucible-evidence --test golden
set -euo pipefail

golden=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$golden"/programs/* "$golden"/../../../../controls/faults/*.cpp "$scratch"
cd "$scratch"

options=handle_abort=1:print_stacktrace=1:max_allocation_size_mb=512
options+=:external_symbolizer_path=$(command -v llvm-symbolizer-19)

# record NAME EXTRA_OPTIONS COMMAND...
record() {
    local name=$1 all=$options:$2
    shift 2
    { env -u RUST_BACKTRACE {A,UB,M,T}SAN_OPTIONS="$all" setarch -R "$@" 2>&1 || true; } |
        sed "s|$scratch|/src|g" >"$golden/logs/$name.log"
}

asan=(-g -O1 -fno-omit-frame-pointer -fsanitize=address -fsanitize=signed-integer-overflow
    -fno-sanitize-recover=all "$scratch/faults.cpp")
clang++-19 "${asan[@]}" driver.cpp -o clang
clang++-19 "${asan[@]}" driver.cpp -stdlib=libc++ -o libcxx
clang++-19 "${asan[@]}" -fsanitize=fuzzer -o fuzzer
clang++-19 -g -O1 -fsanitize=fuzzer "$scratch/faults.cpp" -o bare-fuzzer
g++ "${asan[@]}" driver.cpp -o gcc

for compiler in clang gcc; do
    for fault in b:heap-write f:double-free g:null i:overflow l:allocation m:leak n:assert \
        p:exception r:ggml-assert t:ggml-abort; do
        record "$compiler-${fault#*:}" "" "./$compiler" "${fault%:*}!"
    done
done
record clang-recursion "" ./clang 'j!'
record clang-fake-then-abort "" ./clang 'z!'
record clang-libcxx-exception "" ./libcxx 'o!'
record clang-heap-write-colour color=always ./clang 'b!'
record clang-overflow-colour color=always ./clang 'i!'
record clang-heap-write-no-symbols symbolize=0 ./clang 'b!'
record gcc-assert-alone handle_abort=0 ./gcc 'n!'
record gcc-ggml-assert-alone handle_abort=0 ./gcc 'r!'
sed 's/$/\r/' "$golden/logs/clang-ggml-assert.log" >"$golden/logs/clang-ggml-assert-crlf.log"
head -n 4 "$golden/logs/clang-heap-write.log" >"$golden/logs/clang-heap-write-cut.log"

for letter in k l s; do printf '%s!' $letter >$letter; done
record libfuzzer-timeout "" ./fuzzer -timeout=1 k
record libfuzzer-malloc max_allocation_size_mb=0 ./fuzzer l
record libfuzzer-deadly-signal handle_abort=0 ./bare-fuzzer s

clang-19 -g -fsanitize=memory uninitialized.c -o msan
record clang-msan "" ./msan
for compiler in clang-19 gcc; do
    $compiler -g -fsanitize=thread race.c -o tsan
    record "${compiler%-19}-tsan" "" ./tsan
done
rustc panic.rs
record rust-panic "" ./panic
record python-traceback "" python3 uncaught.py
