#include "base/fields.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <climits>

namespace cohort {

std::string pack_fields(const Fields& fields) {
    std::string packed;
    for (const std::string& field : fields)
        packed.append(std::to_string(field.size())).append(":").append(field);
    return packed;
}

Fields unpack_fields(std::string_view packed, std::size_t least) {
    Fields fields;
    while (!packed.empty() || fields.size() < least) {
        const std::size_t colon = packed.find(':');
        const std::optional<int> length = number_between(packed.substr(0, colon), 0, INT_MAX);
        if (colon == std::string_view::npos || !length || static_cast<std::size_t>(*length) >= packed.size() - colon)
            fail(MPI_ERR_OTHER, "another process has sent a malformed message");
        fields.emplace_back(packed.substr(colon + 1, *length));
        packed.remove_prefix(colon + 1 + *length);
    }
    return fields;
}

} // namespace cohort
