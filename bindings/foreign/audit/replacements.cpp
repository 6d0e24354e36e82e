/// An auditor of the dynamic loader (rtld-audit(7)), which gives a program Cohort's library where it asks for another
/// MPI's. Unlike LD_LIBRARY_PATH that beats an RPATH, and unlike LD_PRELOAD it loads nothing until it is asked for.
#include "../export.hpp"
#include "freestanding.hpp"

#include <array>
#include <cstdint>

namespace cohort::audit {
namespace {

struct Replacement {
    const char* wanted;
    const char* given;
};

constexpr const char* mpich = "libmpi_for_mpich.so";
constexpr const char* mpich_fortran = "libmpi_for_mpich_fortran.so";
constexpr const char* open_mpi = "libmpi_for_openmpi.so";
constexpr const char* open_mpi_fortran = "libmpi_for_openmpi_fortran.so";

constexpr std::array replacements{
    Replacement{"libmpi.so.12", mpich},
    Replacement{"libmpicxx.so.12", mpich},
    Replacement{"libmpifort.so.12", mpich_fortran},
    Replacement{"libmpich.so.12", mpich},
    Replacement{"libmpichcxx.so.12", mpich},
    Replacement{"libmpichfort.so.12", mpich_fortran},
    Replacement{"libmpi.so.40", open_mpi},
    Replacement{"libmpi_cxx.so.40", open_mpi},
    Replacement{"libmpi_mpifh.so.40", open_mpi_fortran},
    Replacement{"libmpi_usempi.so.40", open_mpi_fortran},
    Replacement{"libmpi_usempi_ignore_tkr.so.40", open_mpi_fortran},
    Replacement{"libmpi_usempif08.so.40", open_mpi_fortran},
};

/// This library's folder, with room for a name behind it. The loader holds its lock while it calls the auditor.
std::array<char, 4096 + 64> path;
char* name_in_path = nullptr;

/// Takes the folder from this library's entry in the list of auditors.
void find_folder(const char* list) {
    for (const char *entry = list, *place = list; *place != '\0'; ++place) {
        const char* rest = after(place, "/audit.so");
        if (rest && (*rest == ':' || *rest == '\0') && place - entry < 4096) {
            for (name_in_path = path.data(); entry <= place;)
                *name_in_path++ = *entry++;
            return;
        }
        if (*place == ':')
            entry = place + 1;
    }
}

const char* file_of(const char* name) {
    const char* file = name;
    for (; *name != '\0'; ++name)
        if (*name == '/')
            file = name + 1;
    return file;
}

/// The name of the file that the symbolic links from `name` lead to, or else `name`.
const char* target_of(const char* name) {
    static std::array<char, 4096> target;
    static std::array<char, 32> link;
    const long descriptor = system_call(SYS_openat, AT_FDCWD, name, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return name;
    append(append(link.data(), "/proc/self/fd/"), descriptor);
    const long length = system_call(SYS_readlinkat, AT_FDCWD, link.data(), target.data(), target.size() - 1);
    system_call(SYS_close, descriptor);
    if (length < 0)
        return name;
    target[length] = '\0';
    return target.data();
}

/// Whether this is a path to the link that compilers use, which does not say whose library it is.
bool is_unversioned(const char* name) {
    const char* file = file_of(name);
    const char* rest = after(file, "libmpi.so");
    rest = rest ? rest : after(file, "libmpich.so");
    return file != name && rest && *rest == '\0';
}

/// glibc passes a constructor what main gets.
[[gnu::constructor]] void start(int /*count*/, char** /*arguments*/, char** environment) {
    for (; *environment; ++environment)
        if (const char* list = after(*environment, "LD_AUDIT="))
            find_folder(list);
}

} // namespace

extern "C" EXPORTED unsigned la_version(unsigned /*newest*/) {
    return 1;
}

/// A name may have a folder and further version numbers, as when a program opens a library that it has searched for.
extern "C" EXPORTED const char* la_objsearch(const char* name, std::uintptr_t* /*requester*/, unsigned /*stage*/) {
    const char* file = file_of(is_unversioned(name) ? target_of(name) : name);
    for (const auto& [wanted, given] : replacements) {
        if (const char* rest = after(file, wanted); name_in_path && rest && (*rest == '\0' || *rest == '.')) {
            append(name_in_path, given);
            return path.data();
        }
    }
    return name;
}

} // namespace cohort::audit
