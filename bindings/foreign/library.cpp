#include "library.hpp"

#include "numbers.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <dlfcn.h>

namespace cohort::foreign {
namespace {

[[noreturn]] void fail_to_load() {
    std::fprintf(stderr, "cohort: cannot run this program for %s: %s\n", family, dlerror());
    std::_Exit(127);
}

/// The file that this library is mapped from. The loader has another name for it if the auditor has put it in the place
/// of one that a search found.
std::string own_path() {
    const auto own = reinterpret_cast<std::uintptr_t>(&own_path);
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        char* rest = nullptr;
        const std::uintptr_t start = std::strtoull(line.c_str(), &rest, 16);
        if (start <= own && own < std::strtoull(rest + 1, nullptr, 16))
            return line.substr(std::min(line.find('/'), line.size()));
    }
    return {};
}

} // namespace

/// By a path from this library's own. The program's RPATH may lead to another MPI's library of the same name.
void* open_core() {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&open_core), &own);
    const std::string path = std::strstr(own.dli_fname, "/libmpi_for_") ? own.dli_fname : own_path();
    for (const char* folder : {"../", "../../src/"}) // Installed, and in a build tree.
        if (void* library = dlopen((path.substr(0, path.rfind('/') + 1) + folder + "libmpi_abi.so.1").c_str(),
                                   RTLD_LAZY | RTLD_LOCAL))
            return library;
    fail_to_load();
}

void* find_in_core(void* library, const char* name) {
    void* function = dlsym(library, name);
    if (!function)
        fail_to_load();
    return function;
}

int raise(int error_class, const std::string& message) {
    int code = error_class;
    if (core.Add_error_code(error_class, &code) == MPI_SUCCESS)
        core.Add_error_string(code, message.c_str());
    core.Comm_call_errhandler(MPI_COMM_SELF, code);
    return code;
}

int refuse_extension(const char* name) {
    return foreign_code(raise(MPI_ERR_UNSUPPORTED_OPERATION,
                              std::string(name) + " is an extension of " + family + " that Cohort does not have"));
}

void refuse_binding(const char* what) {
    std::fprintf(stderr, "cohort: this program uses %s's %s, which Cohort cannot stand in for; %s\n", family, what,
                 "compile it again with Cohort's wrappers, or run it with its own mpirun");
    core.Abort(MPI_COMM_WORLD, 1);
    std::_Exit(1);
}

} // namespace cohort::foreign

/// For the library of the Fortran procedures.
extern "C" EXPORTED void cohort_refuse_mpi_f08() {
    cohort::foreign::refuse_binding("module mpi_f08");
}
