/// Creating, querying and freeing windows, and MPI_Alloc_mem.
#include "api/attribute.hpp"
#include "api/entry.hpp"
#include "api/group.hpp"
#include "comm/hints.hpp"
#include "rma/create.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <unordered_map>

namespace cohort::api {
namespace {

constexpr std::string_view alignment_key = "mpi_minimum_memory_alignment";
constexpr std::string_view gaps_key = "alloc_shared_noncontig";

/// The standard's hints by which a program promises to do without something. None is needed, but all are reported.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> assertion_hints{{
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"mpi_accumulate_granularity", "0"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
}};

void accept_assertion_hints(Window& window, const Info* info) {
    for (const auto& [key, initial] : assertion_hints) {
        if (const std::optional<std::string_view> value = info ? info->hint(key) : std::nullopt)
            window.hints->set(key, *value);
    }
}

/// A program relies on its alignment, so this is one hint that is not ignored when it makes no sense.
Count alignment_in(const Info* info) {
    const std::string_view text = (info ? info->hint(alignment_key) : std::nullopt).value_or("1");
    Count alignment = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), alignment);
    if (error != std::errc() || end != text.end() || alignment < 1 ||
        !std::has_single_bit(static_cast<std::uint64_t>(alignment)))
        fail(MPI_ERR_INFO_VALUE, "{} is \"{}\", but must be a power of two", alignment_key, text);
    return alignment;
}

rma::WindowArguments checked_arguments(Count size, Count unit) {
    if (unit < 1)
        fail(MPI_ERR_DISP, "disp_unit is {}, but must be positive", unit);
    return {.size = not_negative(size, "size", MPI_ERR_SIZE), .unit = unit};
}

void check_base(const void* base, Count size) {
    if (!base && size > 0)
        fail(MPI_ERR_BASE, "base is a null pointer, but should hold {} bytes", size);
}

Window& store_window_handle(MPI_Win& result, const Ref<Window>& window, const Info* info) {
    window->error_handler = find(MPI_ERRORS_ARE_FATAL);
    window->hints = make<Info>();
    accept_assertion_hints(*window, info);
    store_handle(result, window);
    return *window;
}

Window& checked_dynamic(Window& window) {
    if (window.flavor != Window::Flavor::dynamic)
        fail(MPI_ERR_RMA_FLAVOR, "{} is not from MPI_Win_create_dynamic", window.description());
    return window;
}

std::optional<void*> predefined_attribute(Window& window, int key) {
    switch (key) {
    case MPI_WIN_BASE: return window.own_part().base;
    case MPI_WIN_SIZE: return &window.predefined_attributes.size;
    case MPI_WIN_DISP_UNIT: return &window.predefined_attributes.unit;
    case MPI_WIN_CREATE_FLAVOR: return &window.predefined_attributes.flavor;
    case MPI_WIN_MODEL: return &window.predefined_attributes.model;
    default: return std::nullopt;
    }
}

/// What MPI_Alloc_mem has handed out.
std::unordered_map<void*, rma::PrivateMemory>& allocations() {
    static auto& instance = *new std::unordered_map<void*, rma::PrivateMemory>; // Outlives the exit handlers.
    return instance;
}

} // namespace

void Win_create(void* base, Count size, Count unit, const Info* info, Communicator& comm, MPI_Win& result) {
    check_base(base, size);
    store_window_handle(result, rma::create(comm, base, checked_arguments(size, unit)), info);
}

void Win_create_dynamic(const Info* info, Communicator& comm, MPI_Win& result) {
    store_window_handle(result, rma::create_dynamic(comm), info);
}

void Win_allocate(Count size, Count unit, const Info* info, Communicator& comm, void* baseptr, MPI_Win& result) {
    void*& base = address_output(baseptr, "baseptr");
    rma::WindowArguments arguments = checked_arguments(size, unit);
    arguments.alignment = alignment_in(info);
    base = store_window_handle(result, rma::allocate(comm, arguments), info).own_part().base;
}

void Win_allocate_shared(Count size, Count unit, const Info* info, Communicator& comm, void* baseptr, MPI_Win& result) {
    void*& base = address_output(baseptr, "baseptr");
    rma::WindowArguments arguments = checked_arguments(size, unit);
    arguments.alignment = alignment_in(info);
    arguments.allows_gaps = info && info->boolean(gaps_key).value_or(false);
    const Ref<Window> window = rma::allocate_shared(comm, arguments);
    base = store_window_handle(result, window, info).own_part().base;
    if (arguments.allows_gaps)
        window->hints->set(gaps_key, "true");
}

void Win_free(MPI_Win& handle) {
    Window& window = resolve(handle, "win");
    window.check_closable();
    window.attributes.clear(window);
    window.close();
    release_handle(handle);
}

void Win_shared_query(const Window& window, int rank, MPI_Aint& size, CountOutput unit, void* baseptr) {
    void*& base = address_output(baseptr, "baseptr");
    if (window.flavor == Window::Flavor::dynamic)
        fail(MPI_ERR_RMA_FLAVOR, "{} is dynamic, so it has no memory to share", window.description());
    if (rank == MPI_PROC_NULL) {
        const auto first = std::ranges::find_if(window.parts, [](auto& part) { return part.size > 0; });
        rank = first == window.parts.end() ? 0 : static_cast<int>(first - window.parts.begin());
    }
    window.check_rank(rank, "rank");
    const Window::Part& part = window.parts[rank];
    size = part.base ? part.size : 0;
    unit.set(part.unit);
    base = part.base;
}

void Win_attach(Window& window, void* base, Count size) {
    check_base(base, size);
    checked_dynamic(window).attach(base, not_negative(size, "size", MPI_ERR_SIZE));
}

void Win_detach(Window& window, const void* base) {
    checked_dynamic(window).detach(base);
}

void Win_get_group(const Window& window, MPI_Group& result) {
    store_group_handle(result, window.comm->local.processes, window.comm->session);
}

void Win_set_name(Window& window, std::string_view name) {
    window.name = object_name(name);
}

void Win_get_name(const Window* window, char* name, int& length) {
    const std::string_view text = window ? std::string_view(window->name) : "MPI_WIN_NULL";
    length = copy_string(text, name, MPI_MAX_OBJECT_NAME, "win_name");
}

void Win_set_info(Window& window, const Info* info) {
    accept_assertion_hints(window, info);
}

void Win_get_info(const Window& window, MPI_Info& result) {
    const Ref<Info> used = make<Info>();
    for (const auto& [key, initial] : assertion_hints)
        used->set(key, initial);
    if (window.flavor == Window::Flavor::shared)
        used->set(gaps_key, "false");
    report_memory_kinds(*used);
    for (const auto& [key, value] : window.hints->entries)
        used->set(key, value);
    store_handle(result, used);
}

void Win_create_keyval(MPI_Win_copy_attr_function* copy, MPI_Win_delete_attr_function* erase, int& key,
                       void* extra_state) {
    key = create_keyval<MPI_Win>(copy, erase, extra_state);
}

void Win_free_keyval(int& key) {
    free_keyval<MPI_Win>(key);
}

void Win_set_attr(Window& window, int key, void* value) {
    set_attribute<MPI_Win>(window, key, value);
}

void Win_get_attr(Window& window, int key, void* attribute_val, int& flag) {
    const std::optional<void*> predefined = predefined_attribute(window, key);
    report_attribute(predefined ? predefined : find_attribute<MPI_Win>(window, key), attribute_val, flag);
}

void Win_delete_attr(Window& window, int key) {
    delete_attribute<MPI_Win>(window, key);
}

void Alloc_mem(Count size, const Info* info, void* baseptr) {
    void*& base = address_output(baseptr, "baseptr");
    rma::check_available(not_negative(size, "size", MPI_ERR_SIZE));
    rma::PrivateMemory memory = rma::allocate_private(size, alignment_in(info));
    void* start = memory.get();
    allocations().emplace(start, std::move(memory));
    base = start;
}

void Free_mem(void* base) {
    if (base && allocations().erase(base) == 0)
        fail(MPI_ERR_BASE, "{} is not from MPI_Alloc_mem, or has been freed", base);
}

} // namespace cohort::api

#include "window.inc"
