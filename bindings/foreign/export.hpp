/// Defines the symbols of another MPI's library.
#pragma once

#define EXPORTED __attribute__((visibility("default")))

/// Opens the definition of the function `symbol` with a P before it, of which `symbol` is a weak alias. Both get their
/// names only in the object file, since mpi.h has declared them with the standard's types.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOREIGN_AS(symbol, Result, name, parameters)                                                                   \
    extern "C" EXPORTED Result foreign_##name parameters asm("P" symbol);                                              \
    extern "C" EXPORTED Result alias_of_##name parameters asm(symbol) __attribute__((weak, alias("P" symbol)));        \
    Result foreign_##name parameters
#define FOREIGN(Result, name, parameters) FOREIGN_AS("MPI_" #name, Result, name, parameters)
#define FOREIGN_EXTENSION(Result, name, parameters) FOREIGN_AS("MPIX_" #name, Result, name, parameters)
// NOLINTEND(bugprone-macro-parentheses)
