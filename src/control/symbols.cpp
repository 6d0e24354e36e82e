#include "control/symbols.hpp"

#include "base/error.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>

#include <cxxabi.h>
#include <dlfcn.h>

namespace cohort {
namespace {

void* library() {
    static void* const handle = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        fail(MPI_ERR_OTHER, "cannot load libdw.so.1, which reads debug information");
    return handle;
}

#define LIBDW(function) reinterpret_cast<decltype(&(function))>(dlsym(library(), #function))

template <typename T>
using Allocated = std::unique_ptr<T, void (*)(void*)>;

std::string demangled(const char* symbol) {
    if (!symbol || !std::string_view(symbol).starts_with("_Z"))
        return symbol ? symbol : "";
    const Allocated<char> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : symbol;
}

std::string_view file_name_of(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// A template's name comes after its return type, which may have brackets of both kinds.
bool is_in_namespace_mpi(std::string_view function) {
    if (function.starts_with("_ZN")) // Still mangled: Clang's names for constrained templates are new to libstdc++.
        return function.substr(std::min(function.find_first_not_of("KRO", 3), function.size())).starts_with("3mpi");
    std::size_t name = 0;
    for (std::size_t at = 0, depth = 0; at < function.size(); ++at) {
        const char letter = function[at];
        if (depth == 0 && letter == '(' && at != name && function[at - 1] != ':')
            break; // The parameters begin.
        if (depth == 0 && letter == ' ' && function.substr(0, at).ends_with("::operator"))
            break; // A conversion's type begins.
        if (letter == '<' || letter == '(')
            ++depth;
        else if (depth != 0 && (letter == '>' || letter == ')'))
            --depth;
        else if (depth == 0 && letter == ' ')
            name = at + 1;
    }
    return function.substr(name).starts_with("mpi::");
}

std::string_view without_parameters(std::string_view function) {
    int depth = 0;
    for (std::size_t index = function.rfind(')'); index != std::string_view::npos; --index)
        if ((depth += function[index] == ')' ? 1 : function[index] == '(' ? -1 : 0) == 0)
            return function.substr(0, index);
    return function;
}

std::string location(const char* file, Dwarf_Word line) {
    return file && line > 0 ? fmt::format("{}:{}", file, line) : "";
}

std::string location_of_address(Dwarf_Die* unit, Dwarf_Addr address) {
    Dwarf_Line* line = LIBDW(dwarf_getsrc_die)(unit, address);
    int number = 0;
    if (!line || LIBDW(dwarf_lineno)(line, &number) != 0)
        return "";
    return location(LIBDW(dwarf_linesrc)(line, nullptr, nullptr), number);
}

std::string location_of_call(Dwarf_Die* unit, Dwarf_Die* inlined) {
    const auto number = [&](unsigned name) {
        Dwarf_Attribute attribute;
        Dwarf_Word value = 0;
        LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(inlined, name, &attribute), &value);
        return value;
    };
    Dwarf_Files* files = nullptr;
    LIBDW(dwarf_getsrcfiles)(unit, &files, nullptr);
    return location(LIBDW(dwarf_filesrc)(files, number(DW_AT_call_file), nullptr, nullptr), number(DW_AT_call_line));
}

/// The blocks and functions around `address`, the innermost first.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die* unit, Dwarf_Addr address) {
    // The first list goes on with the scopes in which an inlined function was written, and not those it was called in.
    Dwarf_Die* scopes = nullptr;
    if (LIBDW(dwarf_getscopes)(unit, address, &scopes) <= 0)
        return {};
    const Allocated<Dwarf_Die> written(scopes, std::free);
    const int count = LIBDW(dwarf_getscopes_die)(written.get(), &scopes);
    if (count <= 0)
        return {};
    const Allocated<Dwarf_Die> called(scopes, std::free);
    return {scopes, scopes + count};
}

/// Clang writes no index from addresses to units, so each unit is asked.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
    Dwarf_Die* unit = LIBDW(dwfl_module_nextcu)(module, nullptr, &bias);
    while (unit && LIBDW(dwarf_haspc)(unit, address - bias) != 1)
        unit = LIBDW(dwfl_module_nextcu)(module, unit, &bias);
    return unit;
}

/// Null unless that attribute is an expression of the one operation `atom`.
const Dwarf_Op* sole_operation(Dwarf_Die* entry, unsigned name, std::uint8_t atom) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool is_read =
        LIBDW(dwarf_attr)(entry, name, &attribute) && LIBDW(dwarf_getlocation)(&attribute, &operations, &count) == 0;
    return is_read && count == 1 && operations->atom == atom ? operations : nullptr;
}

std::optional<LocalVariable> local_variable(Dwarf_Die* entry) {
    const Dwarf_Op* place = sole_operation(entry, DW_AT_location, DW_OP_fbreg);
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word bytes = 0;
    const char* name = LIBDW(dwarf_diename)(entry);
    if (!place || !name ||
        !LIBDW(dwarf_formref_die)(LIBDW(dwarf_attr_integrate)(entry, DW_AT_type, &attribute), &type) ||
        LIBDW(dwarf_aggregate_size)(&type, &bytes) != 0)
        return std::nullopt;
    return LocalVariable{name, static_cast<std::int64_t>(place->number), bytes};
}

/// GCC records its options.
bool is_unoptimized(Dwarf_Die* unit) {
    Dwarf_Attribute attribute;
    const char* text = LIBDW(dwarf_formstring)(LIBDW(dwarf_attr)(unit, DW_AT_producer, &attribute));
    const std::string_view producer = text ? text : "";
    const std::size_t level = producer.rfind(" -O");
    return producer.find(" -g") != std::string_view::npos &&
           (level == std::string_view::npos || producer.substr(level).starts_with(" -O0"));
}

std::vector<Frame> frames_at(Dwfl_Module* module, const char* path, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = unit_at(module, address, bias);
    std::vector<Frame> frames;
    std::string where;
    if (unit) {
        where = location_of_address(unit, address - bias);
        for (Dwarf_Die& scope : scopes_at(unit, address - bias))
            if (LIBDW(dwarf_tag)(&scope) == DW_TAG_inlined_subroutine)
                frames.push_back({path, demangled(LIBDW(dwarf_diename)(&scope)),
                                  std::exchange(where, location_of_call(unit, &scope))});
    }
    frames.push_back({path, demangled(LIBDW(dwfl_module_addrname)(module, address)), where});
    return frames;
}

} // namespace

bool is_entry_point(const Frame& frame) {
    return frame.function.starts_with("PMPI_") || frame.function.starts_with("MPI_");
}

bool is_part_of_mpi(const Frame& frame) {
    return file_name_of(frame.module).starts_with("libmpi") || is_entry_point(frame) ||
           is_in_namespace_mpi(frame.function) || frame.location.find("/include/cohort") != std::string::npos;
}

struct Symbols::File {
    explicit File(const std::string& path) {
        if (std::error_code ignored; !session || !std::filesystem::is_regular_file(path, ignored))
            return;
        module = LIBDW(dwfl_report_elf)(session.get(), path.c_str(), path.c_str(), -1, 0, /*add_p_vaddr=*/true);
        LIBDW(dwfl_report_end)(session.get(), nullptr, nullptr);
    }

    const Dwfl_Callbacks callbacks{nullptr, LIBDW(dwfl_build_id_find_debuginfo), nullptr, nullptr};
    const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{LIBDW(dwfl_begin)(&callbacks), LIBDW(dwfl_end)};
    Dwfl_Module* module = nullptr; ///< Null if the file cannot be read.
};

Symbols::Symbols() {
    library();
}

Symbols::File& Symbols::open(const std::string& module) {
    std::shared_ptr<File>& file = files_[module];
    return *(file ? file : file = std::make_shared<File>(module));
}

std::string Symbols::function_of(const std::string& module, std::uint64_t return_address) {
    Dwfl_Module* file = open(module).module;
    return file ? demangled(LIBDW(dwfl_module_addrname)(file, return_address - 1)) : "";
}

std::vector<LocalVariable> Symbols::locals_at(const std::string& module, std::uint64_t return_address) {
    Dwfl_Module* file = open(module).module;
    Dwarf_Addr bias = 0;
    Dwarf_Die* unit = file ? unit_at(file, return_address - 1, bias) : nullptr;
    if (!unit || !is_unoptimized(unit))
        return {};
    std::vector<LocalVariable> locals;
    for (Dwarf_Die& scope : scopes_at(unit, return_address - 1 - bias)) {
        Dwarf_Die entry;
        for (int end = LIBDW(dwarf_child)(&scope, &entry); end == 0; end = LIBDW(dwarf_siblingof)(&entry, &entry))
            if (std::optional<LocalVariable> variable = local_variable(&entry))
                locals.push_back(std::move(*variable));
        if (LIBDW(dwarf_tag)(&scope) == DW_TAG_subprogram)
            return sole_operation(&scope, DW_AT_frame_base, DW_OP_call_frame_cfa) ? locals
                                                                                  : std::vector<LocalVariable>();
    }
    return {};
}

std::string Symbols::place_of(const std::string& module, std::uint64_t return_address) {
    if (module.empty())
        return "an unknown place";
    std::string offset = fmt::format("{}+{:#x}", file_name_of(module), return_address);
    Dwfl_Module* file = open(module).module;
    if (!file)
        return offset;
    const std::vector<Frame> frames = frames_at(file, module.c_str(), return_address - 1);
    const Frame& frame = *std::find_if_not(frames.begin(), frames.end() - 1, is_part_of_mpi);
    if (!frame.location.empty())
        return frame.location;
    return frame.function.empty() ? offset : fmt::format("{} ({})", without_parameters(frame.function), offset);
}

std::vector<Frame> Symbols::frames(pid_t process, std::span<void* const> return_addresses) {
    // libdw's standard search for separate debug files may go out to the network. This one stays on the host.
    const Dwfl_Callbacks callbacks{LIBDW(dwfl_linux_proc_find_elf), LIBDW(dwfl_build_id_find_debuginfo), nullptr,
                                   nullptr};
    const std::unique_ptr<Dwfl, void (*)(Dwfl*)> modules(LIBDW(dwfl_begin)(&callbacks), LIBDW(dwfl_end));
    if (!modules || LIBDW(dwfl_linux_proc_report)(modules.get(), process) != 0 ||
        LIBDW(dwfl_report_end)(modules.get(), nullptr, nullptr) != 0)
        return {};

    std::vector<Frame> stack;
    for (void* const return_address : return_addresses) {
        const auto address = reinterpret_cast<Dwarf_Addr>(return_address) - 1; // Within the call itself.
        Dwfl_Module* module = LIBDW(dwfl_addrmodule)(modules.get(), address);
        if (!module)
            continue;
        Dwarf_Addr start = 0;
        const char* path =
            LIBDW(dwfl_module_info)(module, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
        std::vector<Frame>& found = known_[{path, address - start}];
        if (found.empty())
            found = frames_at(module, path, address);
        stack.insert(stack.end(), found.begin(), found.end());
    }
    return stack;
}

} // namespace cohort
