/// Undoes what an auditor does to thread-local storage.
///
/// With an auditor, glibc sizes the static TLS block before it loads the program's libraries. Those whose variables
/// must lie there, as jemalloc's and ThreadSanitizer's do, then have only a small surplus, and the program would not
/// start. So a process that is about to run out executes itself again with a larger one. None of its code has run by
/// then.
#include "../export.hpp"
#include "freestanding.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <link.h>

namespace cohort::audit {
namespace {

#if defined(__x86_64__)
constexpr unsigned static_tls_relocation = R_X86_64_TPOFF64;
#else
constexpr unsigned static_tls_relocation = R_AARCH64_TLS_TPREL;
#endif

constexpr const char* tunables_variable = "GLIBC_TUNABLES=";
constexpr const char* surplus_tunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t usual_surplus = 512; ///< The tunable's default.
constexpr std::size_t reserve = 512;       ///< What glibc has beyond that, at the least.

char** arguments = nullptr;
char** environment = nullptr;
bool is_starting = true;
bool has_seen_program = false;
bool program_imports_tls = false;
std::size_t bytes_needed = 0;

[[gnu::constructor]] void start(int /*count*/, char** program_arguments, char** program_environment) {
    arguments = program_arguments;
    environment = program_environment;
}

std::size_t dynamic_entry(const link_map& object, Elf64_Sxword tag) {
    for (const Elf64_Dyn* entry = object.l_ld; entry && entry->d_tag != DT_NULL; ++entry)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/// The loader has relocated the entry, unless that is read-only.
template <typename T>
const T* table(const link_map& object, Elf64_Sxword tag) {
    const std::size_t address = dynamic_entry(object, tag);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<const T*>(address < object.l_addr ? address + object.l_addr : address);
}

/// The C++ library's few bytes do not count.
bool uses_static_tls(const link_map& object) {
    const std::span relocations(table<Elf64_Rela>(object, DT_RELA),
                                dynamic_entry(object, DT_RELASZ) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations.subspan(dynamic_entry(object, DT_RELACOUNT))) {
        if (ELF64_R_TYPE(relocation.r_info) != static_tls_relocation)
            continue;
        const Elf64_Sym& symbol = table<Elf64_Sym>(object, DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
        if (!after(table<char>(object, DT_STRTAB) + symbol.st_name, "_ZSt"))
            return true;
    }
    return false;
}

/// With the most padding that it may need.
std::size_t tls_bytes(const char* library) {
    const long file = system_call(SYS_openat, AT_FDCWD, library, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    static Elf64_Ehdr header;
    static Elf64_Phdr segment;
    std::size_t bytes = 0;
    if (system_call(SYS_pread64, file, &header, sizeof header, 0) > 0)
        for (std::size_t index = 0; index < header.e_phnum; ++index)
            if (system_call(SYS_pread64, file, &segment, sizeof segment, header.e_phoff + index * sizeof segment) > 0 &&
                segment.p_type == PT_TLS)
                bytes = segment.p_memsz + segment.p_align;
    system_call(SYS_close, file);
    return bytes;
}

const char* tunables() {
    for (char** entry = environment; *entry; ++entry)
        if (const char* value = after(*entry, tunables_variable))
            return value;
    return "";
}

/// The last mention counts.
std::size_t surplus() {
    std::size_t bytes = usual_surplus;
    for (const char* place = tunables(); *place != '\0'; ++place)
        if (const char* digit = after(place, surplus_tunable))
            for (bytes = 0; *digit >= '0' && *digit <= '9'; ++digit)
                bytes = 10 * bytes + (*digit - '0');
    return bytes;
}

/// If this fails, the loader says what the program lacks.
void execute_again(std::size_t new_surplus) {
    constexpr std::size_t longest_tunables = 4096;
    static std::array<char, longest_tunables + 128> setting;
    static std::array<char, 4096> program;
    const char* const others = tunables();
    for (std::size_t length = 0; others[length] != '\0'; ++length)
        if (length == longest_tunables)
            return;
    char* const end = append(append(append(setting.data(), tunables_variable), others), *others != '\0' ? ":" : "");
    append(append(end, surplus_tunable), new_surplus);

    std::size_t count = 0;
    while (environment[count])
        ++count;
    auto** const changed = static_cast<char**>(__builtin_alloca((count + 2) * sizeof(char*)));
    char** next = changed;
    for (char* entry : std::span(environment, count))
        if (!after(entry, tunables_variable))
            *next++ = entry;
    next[0] = setting.data();
    next[1] = nullptr;
    if (system_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), program.size() - 1) > 0)
        system_call(SYS_execve, program.data(), arguments, changed);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
/// The program comes first, and its own variables have their room. Those that it imports may be any library's.
extern "C" EXPORTED unsigned la_objopen(link_map* object, Lmid_t name_space, std::uintptr_t* /*cookie*/) {
    if (!is_starting || name_space != LM_ID_BASE)
        return 0;
    if (!std::exchange(has_seen_program, true))
        program_imports_tls = uses_static_tls(*object);
    else if (program_imports_tls || uses_static_tls(*object))
        bytes_needed += tls_bytes(object->l_name);
    if (bytes_needed > reserve && bytes_needed > surplus() + reserve)
        execute_again(bytes_needed + usual_surplus);
    return 0;
}

/// This comes before the first constructor runs.
extern "C" EXPORTED void la_activity(std::uintptr_t* /*cookie*/, unsigned activity) {
    if (activity == LA_ACT_CONSISTENT && has_seen_program)
        is_starting = false;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)

} // namespace cohort::audit
