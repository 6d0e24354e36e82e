/// Ownership and error handling around the PMIx client calls.
#pragma once

#include "base/types.hpp"

#include <pmix.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cohort::pmix {

/// Throws "cannot <action>: <reason>" unless `status` is success.
void check(pmix_status_t status, std::string_view action);

pmix_proc_t name_of(const std::string& job, pmix_rank_t rank);

/// Directives, which own no memory. A flag is set to true.
pmix_info_t flag(const char* key);
pmix_info_t number(const char* key, int value);  ///< As a PMIX_UINT32.
pmix_info_t integer(const char* key, int value); ///< As a PMIX_INT.

struct ReleaseValue {
    void operator()(pmix_value_t* value) const;
};
using Value = std::unique_ptr<pmix_value_t, ReleaseValue>;

/// Null if there is no such value. Asks the server if need be.
Value get(const pmix_proc_t& process, const char* key, std::initializer_list<pmix_info_t> directives = {});
/// What the launcher has told this process already, or null. Never asks the server, so it never waits.
Value get_cached(const pmix_proc_t& process, const char* key);

std::optional<int> as_number(const Value& value);
std::optional<std::string> as_text(const Value& value);
/// Empty unless `value` is a byte object.
std::string as_bytes(const pmix_value_t* value);

} // namespace cohort::pmix
