// Where `cpu.cmake` sends MNN's messages.
#pragma once
#include <cstdarg>
#include <cstdio>
#include "crucible.h"

extern "C" void crucible_log(const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    crucible_message(text);
}
