#include "api/arguments.hpp"

namespace cohort::api {

void reject_null(const char* name) {
    fail(MPI_ERR_ARG, "{} is a null pointer", name);
}

std::vector<Count> Counts::first(Count length) const {
    if (wide_) {
        const auto values = Array<const Count>(Argument(wide_, name_)).first(length);
        return {values.begin(), values.end()};
    }
    const auto values = Array<const int>(Argument(narrow_, name_)).first(length);
    return {values.begin(), values.end()};
}

std::string_view object_name(std::string_view name) {
    name = name.substr(0, MPI_MAX_OBJECT_NAME - 1);
    return name.substr(0, name.find_last_not_of(' ') + 1);
}

int copy_string(std::string_view text, char* buffer, Count capacity, const char* name) {
    if (capacity <= 0)
        return 0;
    const std::size_t length = text.copy(&required(buffer, name), static_cast<std::size_t>(capacity - 1));
    buffer[length] = '\0';
    return static_cast<int>(length);
}

} // namespace cohort::api
