#include "mpirun/needed_libraries.hpp"

#include "base/descriptor.hpp"

#include <algorithm>
#include <climits>

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace cohort::tools {
namespace {

/// These give nothing, or zeros, for what lies outside the bytes.
std::string_view from(std::string_view bytes, std::size_t offset) {
    return bytes.substr(std::min(offset, bytes.size()));
}

template <typename T>
T element(std::string_view bytes, std::size_t index) {
    T value{};
    from(bytes, index * sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

} // namespace

std::vector<std::string_view> needed_libraries(std::string_view file) {
    std::vector<std::string_view> names;
    const auto header = element<Elf64_Ehdr>(file, 0);
    if (!file.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64)
        return names;
    const std::string_view sections = from(file, header.e_shoff);
    for (std::size_t number = 0; number < header.e_shnum; ++number) {
        const auto section = element<Elf64_Shdr>(sections, number);
        if (section.sh_type != SHT_DYNAMIC)
            continue;
        const std::string_view entries = from(file, section.sh_offset);
        const std::string_view strings = from(file, element<Elf64_Shdr>(sections, section.sh_link).sh_offset);
        for (std::size_t index = 0; element<Elf64_Dyn>(entries, index).d_tag != DT_NULL; ++index) {
            if (const auto entry = element<Elf64_Dyn>(entries, index); entry.d_tag == DT_NEEDED) {
                const std::string_view name = from(strings, entry.d_un.d_val).substr(0, NAME_MAX);
                names.push_back(name.substr(0, name.find('\0')));
            }
        }
        break;
    }
    return names;
}

bool is_linked_with_cohort(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0)
        return false;
    void* const bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (bytes == MAP_FAILED)
        return false;
    const bool is_linked = std::ranges::any_of(
        needed_libraries({static_cast<const char*>(bytes), static_cast<std::size_t>(status.st_size)}),
        [](std::string_view name) { return name == "libmpi_abi.so.1" || name == "libmpifort_abi.so.1"; });
    munmap(bytes, status.st_size);
    return is_linked;
}

} // namespace cohort::tools
