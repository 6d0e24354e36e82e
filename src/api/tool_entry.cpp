#include "api/tool_entry.hpp"

#include "objects/info.hpp"

namespace cohort::api {

int current_tool_error() {
    try {
        throw;
    } catch (const Error& error) {
        if (error.thrown)
            std::rethrow_exception(error.thrown);
        if (error.error_class >= MPI_T_ERR_CANNOT_INIT)
            return error.error_class;
        return error.error_class == MPI_ERR_NO_MEM ? MPI_T_ERR_MEMORY : MPI_T_ERR_INVALID;
    } catch (const std::exception&) { // All that the standard library throws here is for lack of memory.
        return MPI_T_ERR_MEMORY;
    }
}

void return_string(std::string_view text, char* buffer, int* length) {
    if (!length)
        return;
    if (buffer && not_negative(*length, "the length") > 0)
        buffer[text.copy(buffer, *length - 1)] = '\0';
    *length = static_cast<int>(text.size()) + 1;
}

void return_empty_info(MPI_Info* result) {
    if (result)
        store_handle(*result, make<Info>());
}

} // namespace cohort::api
