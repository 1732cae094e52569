// A loader with one fault for each first word of its input. It builds as a program and as a library.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[256];
static char *volatile block;

void overflow(void) {
    block = memcpy(malloc(4), text, strlen(text));
}

void crash(void) {
    block = NULL;
    *block = 1;
}

void spin(void) {
    for (;;) block = NULL;
}

void open_weights(const char *name) {
    close(open(name, O_RDONLY));
}

int load(const char *path) {
    FILE *file = path ? fopen(path, "rb") : stdin;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    if (strcmp(text, "overflow") == 0) overflow();
    if (strcmp(text, "crash") == 0) crash();
    if (strcmp(text, "spin") == 0) spin();
    if (strcmp(text, "exit") == 0) exit(9);
    if (strncmp(text, "open ", 5) == 0) open_weights(text + 5);
    if (strncmp(text, "valid", 5) == 0) return 0;
    fputs("this is no valid model\n", stderr);
    return 1;
}

#ifdef ENTRY_POINT
#include "crucible.h"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
    if (load(crucible_model_file(data, size)) == 0 && access("weights.bin", R_OK) == 0) crucible_accept();
    return 0;
}
#else
int main(int count, char **arguments) {
    return load(count > 1 ? arguments[1] : NULL);
}
#endif

#ifdef HIDES_CRASHES
#include <signal.h>
#include <unistd.h>

static void leave(int number) {
    _exit(number != 0);
}

__attribute__((constructor)) static void hide_crashes(void) {
    signal(SIGSEGV, leave);
}
#endif
