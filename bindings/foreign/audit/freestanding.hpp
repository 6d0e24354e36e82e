/// What the auditor needs of a C library. It links none, since every process of a job loads it, in a namespace of its
/// own, and should pay next to nothing for that.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

namespace cohort::audit {

/// Returns a negative number on failure.
inline long system_call(long number, auto... arguments) {
    const long values[4]{(long)arguments...}; // NOLINT(modernize-avoid-c-arrays)
#if defined(__x86_64__)
    register long fourth asm("r10") = values[3];
    asm volatile("syscall"
                 : "+a"(number)
                 : "D"(values[0]), "S"(values[1]), "d"(values[2]), "r"(fourth)
                 : "rcx", "r11", "memory");
    return number;
#else
    register long call asm("x8") = number;
    register long first asm("x0") = values[0];
    register long second asm("x1") = values[1];
    register long third asm("x2") = values[2];
    register long fourth asm("x3") = values[3];
    asm volatile("svc 0" : "+r"(first) : "r"(call), "r"(second), "r"(third), "r"(fourth) : "memory");
    return first;
#endif
}

/// Where `text` goes on if it starts with `start`, or else null.
inline const char* after(const char* text, const char* start) {
    for (; *start != '\0'; ++text, ++start)
        if (*text != *start)
            return nullptr;
    return text;
}

// These return the place of the null that they end with.
inline char* append(char* to, const char* text) {
    while ((*to = *text++) != '\0')
        ++to;
    return to;
}

inline char* append(char* to, unsigned long number) {
    if (number >= 10)
        to = append(to, number / 10);
    *to++ = static_cast<char>('0' + number % 10);
    *to = '\0';
    return to;
}

} // namespace cohort::audit
