// Where `cpu.cmake` sends MNN's messages.
#pragma once
#include <cstdarg>
#include <cstdio>
#include "crucible.h"

extern "C" void crucible_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    crucible_vmessage(format, arguments);
    va_end(arguments);
}
