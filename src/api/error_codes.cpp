#include "api/error_codes.hpp"

#include "base/error_class.hpp"

#include <array>

namespace cohort::api {
namespace {

// A code is first_code + slot * class_range + class, where the slot is one of a ring of recent messages.
constexpr int first_code = 2048;
constexpr int class_range = 64;
constexpr int slots = (MPI_ERR_LASTCODE + 1 - first_code) / class_range;

struct Recent {
    std::array<std::pair<int, std::string>, slots> messages;
    int next = 0;
};

Recent& recent() {
    static Recent& instance = *new Recent; // Outlives the program's exit handlers.
    return instance;
}

int class_part(int code) {
    return code >= first_code && code <= MPI_ERR_LASTCODE ? code % class_range : code;
}

} // namespace

int code_for(const Error& error) {
    // A callback of the program may have returned any number at all.
    const int error_class =
        find_error_class(class_part(error.error_class)) ? class_part(error.error_class) : MPI_ERR_OTHER;
    auto& [messages, next] = recent();
    const int code = first_code + next * class_range + error_class;
    messages[next] = {code, error.message};
    next = (next + 1) % slots;
    return code;
}

int class_of(int code) {
    const int error_class = class_part(code);
    if (!find_error_class(error_class))
        fail(MPI_ERR_ARG, "{} is not an error code", code);
    return error_class;
}

std::string string_of(int code) {
    const ErrorClass& error_class = *find_error_class(class_of(code));
    std::string_view message = error_class.meaning;
    if (code >= first_code)
        if (const auto& [owner, text] = recent().messages[(code - first_code) / class_range]; owner == code)
            message = text;
    return fmt::format("{} ({})", message, error_class.name);
}

} // namespace cohort::api
