// Passes on pocketsphinx's complaints, and makes its table of logarithms once.
#pragma once
#include "crucible.h"
#include <pocketsphinx.h>
#include <stdint.h>

static void crucible_log(void *unused, err_lvl_t level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    crucible_vmessage(format, arguments);
    va_end(arguments);
}

static logmath_t *crucible_set_up(void) {
    err_set_loglevel(ERR_ERROR);
    err_set_callback(crucible_log, NULL);
    return logmath_init(1.0001, 0, 1);
}
