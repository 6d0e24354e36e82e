#include "api/error_codes.hpp"

#include "base/error_class.hpp"
#include "engine/engine.hpp"
#include "registry/settings.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>

namespace cohort::api {
namespace {

// One of the library's codes is first_code + slot * class_range + class, where the slot is one of a ring of messages.
constexpr int first_code = 2048;
constexpr int class_range = 64;
constexpr int slots = (MPI_ERR_LASTCODE + 1 - first_code) / class_range;
static_assert(first_code % class_range == 0 && MPI_ERR_ABI < class_range && MPI_T_ERR_PVAR_NO_ATOMIC < first_code);

struct Recent {
    int code = MPI_SUCCESS;
    std::string message;
};

/// A class or a code that the program has added. A class is its own class.
struct Added {
    int error_class;
    std::optional<std::string> text = std::nullopt;
};

struct Codes {
    std::array<Recent, slots> recent;
    int next_slot = 0;
    std::map<int, std::string> latest_of_class; ///< For the errors whose code is just their class.
    std::map<int, Added> added;
};

Codes& codes() {
    // It outlives the program's exit handlers, and its first use may be to report that there is no memory.
    alignas(Codes) static std::array<std::byte, sizeof(Codes)> place;
    static Codes& instance = *new (place.data()) Codes;
    return instance;
}

/// In the order of their codes.
constexpr std::array tool_interface_errors{
    "the tool interface cannot be initialized (MPI_T_ERR_CANNOT_INIT)",
    "that cannot be accessed now (MPI_T_ERR_NOT_ACCESSIBLE)",
    "the tool interface is not initialized (MPI_T_ERR_NOT_INITIALIZED)",
    "the tool interface does not support that (MPI_T_ERR_NOT_SUPPORTED)",
    "out of memory (MPI_T_ERR_MEMORY)",
    "invalid argument (MPI_T_ERR_INVALID)",
    "no such index (MPI_T_ERR_INVALID_INDEX)",
    "no such item (MPI_T_ERR_INVALID_ITEM)",
    "no such session of performance variables (MPI_T_ERR_INVALID_SESSION)",
    "no such handle (MPI_T_ERR_INVALID_HANDLE)",
    "no such name (MPI_T_ERR_INVALID_NAME)",
    "out of handles (MPI_T_ERR_OUT_OF_HANDLES)",
    "out of sessions (MPI_T_ERR_OUT_OF_SESSIONS)",
    "the control variable cannot be set now (MPI_T_ERR_CVAR_SET_NOT_NOW)",
    "the control variable cannot be set any more (MPI_T_ERR_CVAR_SET_NEVER)",
    "the performance variable cannot be written or reset (MPI_T_ERR_PVAR_NO_WRITE)",
    "the performance variable cannot be started or stopped (MPI_T_ERR_PVAR_NO_STARTSTOP)",
    "the performance variable cannot be read and reset at once (MPI_T_ERR_PVAR_NO_ATOMIC)",
};

bool is_of_tool_interface(int code) {
    return code >= MPI_T_ERR_CANNOT_INIT && code <= MPI_T_ERR_PVAR_NO_ATOMIC;
}

std::optional<int> find_class(int code) {
    if (const auto added = codes().added.find(code); added != codes().added.end())
        return added->second.error_class;
    if (find_error_class(code) || is_of_tool_interface(code))
        return code;
    const int error_class = code % class_range;
    if (code >= first_code && code <= MPI_ERR_LASTCODE && error_class != MPI_SUCCESS && find_error_class(error_class))
        return error_class;
    return std::nullopt;
}

Added& added_by_program(int code, const char* name) {
    const auto added = codes().added.find(code);
    if (added == codes().added.end())
        fail(MPI_ERR_ARG, "{} is {}, which {}", name, code,
             is_error_code(code) ? "is predefined" : "the program has not added, or has removed");
    return added->second;
}

int unused_number() {
    const int highest = codes().added.empty() ? MPI_ERR_LASTCODE : codes().added.rbegin()->first;
    if (highest == std::numeric_limits<int>::max())
        fail(MPI_ERR_OTHER, "every error code up to {} has been used", highest);
    return highest + 1;
}

void remove_added(int code) {
    if (codes().added.at(code).text)
        fail(MPI_ERR_ARG, "{} still has a string; call MPI_Remove_error_string first", code);
    codes().added.erase(code);
}

} // namespace

int code_for(const Error& error) {
    auto& [recent, next_slot, latest_of_class, added] = codes();
    if (added.contains(error.error_class))
        return error.error_class;
    // A callback of the program may have returned any number at all.
    int error_class = find_class(error.error_class).value_or(MPI_ERR_OTHER);
    if (error_class == MPI_SUCCESS || is_of_tool_interface(error_class))
        error_class = MPI_ERR_OTHER;

    // Programs that recover from failures were written for Open MPI, and compare these codes with the classes.
    if (error.is_fault() || (error_class == MPI_ERR_IN_STATUS && Engine::has_started() && settings().fault_tolerance)) {
        latest_of_class[error_class] = error.message;
        return error_class;
    }
    // An error that repeats in a loop does not push the other messages out.
    for (const auto& [code, message] : recent)
        if (code % class_range == error_class && message == error.message)
            return code;
    const int code = first_code + next_slot * class_range + error_class;
    recent[next_slot] = {code, error.message};
    next_slot = (next_slot + 1) % slots;
    return code;
}

bool is_error_code(int code) {
    return find_class(code).has_value();
}

int class_of(int code) {
    const std::optional<int> error_class = find_class(code);
    if (!error_class)
        fail(MPI_ERR_ARG, "{} is not an error code", code);
    return *error_class;
}

std::string string_of(int code) {
    if (const auto added = codes().added.find(code); added != codes().added.end())
        return added->second.text.value_or("");
    if (is_of_tool_interface(code))
        return tool_interface_errors.at(code - MPI_T_ERR_CANNOT_INIT);
    const ErrorClass& error_class = *find_error_class(class_of(code));
    if (const auto latest = codes().latest_of_class.find(code); latest != codes().latest_of_class.end())
        return fmt::format("{} ({})", latest->second, error_class.name);
    const auto* recent = std::ranges::find(codes().recent, code, &Recent::code);
    const bool has_message = code >= first_code && recent != codes().recent.end();
    return fmt::format("{} ({})", has_message ? recent->message : error_class.meaning, error_class.name);
}

int add_error_class() {
    const int error_class = unused_number();
    codes().added.emplace(error_class, Added{error_class});
    return last_used_code = error_class;
}

int add_error_code(int error_class) {
    if (error_class == MPI_SUCCESS || find_class(error_class) != error_class)
        fail(MPI_ERR_ARG, "errorclass is {}, which is not a class of errors", error_class);
    const int code = unused_number();
    codes().added.emplace(code, Added{error_class});
    return code;
}

void add_error_string(int code, std::string_view text) {
    if (text.size() >= MPI_MAX_ERROR_STRING)
        fail(MPI_ERR_ARG, "string has {} characters, but may have {} at most", text.size(), MPI_MAX_ERROR_STRING - 1);
    added_by_program(code, "errorcode").text = text;
}

void remove_error_class(int error_class) {
    if (added_by_program(error_class, "errorclass").error_class != error_class)
        fail(MPI_ERR_ARG, "errorclass is {}, which is a code and not a class", error_class);
    int highest_other = MPI_ERR_LASTCODE;
    for (const auto& [code, added] : codes().added) {
        if (code != error_class && added.error_class == error_class)
            fail(MPI_ERR_ARG, "class {} still has code {}; call MPI_Remove_error_code first", error_class, code);
        if (code != error_class && added.error_class == code)
            highest_other = code;
    }
    remove_added(error_class);
    last_used_code = highest_other;
}

void remove_error_code(int code) {
    if (added_by_program(code, "errorcode").error_class == code)
        fail(MPI_ERR_ARG, "errorcode is {}, which is a class and not a code", code);
    remove_added(code);
}

void remove_error_string(int code) {
    Added& added = added_by_program(code, "errorcode");
    if (!added.text)
        fail(MPI_ERR_ARG, "errorcode is {}, which has no string", code);
    added.text.reset();
}

} // namespace cohort::api
