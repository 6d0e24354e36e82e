/// Lists of byte strings as one string, to be sent to another process. Lists nest, and joining two gives one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cohort {

using Fields = std::vector<std::string>;

/// Each field as its length in decimal, a colon and its bytes.
std::string pack_fields(const Fields& fields);

/// Throws unless `packed` is a list of `least` fields or more.
Fields unpack_fields(std::string_view packed, std::size_t least = 0);

} // namespace cohort
