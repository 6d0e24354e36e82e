/// Defines the symbols of another MPI's library.
#pragma once

#define EXPORTED __attribute__((visibility("default")))

/// Opens the definition of PMPI_`name`, of which MPI_`name` is a weak alias. Both get their names only in the object
/// file, since mpi.h has declared them with the standard's types.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOREIGN(Result, name, parameters)                                                                              \
    extern "C" EXPORTED Result foreign_##name parameters asm("PMPI_" #name);                                           \
    extern "C" EXPORTED Result alias_of_##name parameters asm("MPI_" #name)                                            \
        __attribute__((weak, alias("PMPI_" #name)));                                                                   \
    Result foreign_##name parameters
// NOLINTEND(bugprone-macro-parentheses)
