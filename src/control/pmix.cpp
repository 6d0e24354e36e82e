#include "control/pmix.hpp"

#include "base/error.hpp"

namespace cohort::pmix {

void check(pmix_status_t status, std::string_view action) {
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        fail(MPI_ERR_OTHER, "cannot {}: PMIx says {}", action, PMIx_Error_string(status));
}

pmix_proc_t name_of(const std::string& job, pmix_rank_t rank) {
    pmix_proc_t process{};
    job.copy(process.nspace, PMIX_MAX_NSLEN);
    process.rank = rank;
    return process;
}

pmix_info_t flag(const char* key) {
    pmix_info_t info{};
    std::string_view(key).copy(info.key, PMIX_MAX_KEYLEN);
    info.value.type = PMIX_BOOL;
    info.value.data.flag = true;
    return info;
}

pmix_info_t number(const char* key, int value) {
    pmix_info_t info = flag(key);
    info.value.type = PMIX_UINT32;
    info.value.data.uint32 = static_cast<std::uint32_t>(value);
    return info;
}

pmix_info_t integer(const char* key, int value) {
    pmix_info_t info = flag(key);
    info.value.type = PMIX_INT;
    info.value.data.integer = value;
    return info;
}

void ReleaseValue::operator()(pmix_value_t* value) const {
    PMIX_VALUE_RELEASE(value);
}

Value get(const pmix_proc_t& process, const char* key, std::initializer_list<pmix_info_t> directives) {
    pmix_value_t* value = nullptr;
    const pmix_status_t status = PMIx_Get(&process, key, directives.begin(), directives.size(), &value);
    return Value(status == PMIX_SUCCESS ? value : nullptr);
}

Value get_cached(const pmix_proc_t& process, const char* key) {
    return get(process, key, {flag(PMIX_OPTIONAL)});
}

std::optional<int> as_number(const Value& value) {
    switch (value ? value->type : PMIX_UNDEF) {
    case PMIX_BOOL: return value->data.flag;
    case PMIX_INT: return value->data.integer;
    case PMIX_INT32: return value->data.int32;
    case PMIX_UINT16: return value->data.uint16;
    case PMIX_UINT32: return static_cast<int>(value->data.uint32);
    default: return std::nullopt;
    }
}

std::optional<std::string> as_text(const Value& value) {
    if (!value || value->type != PMIX_STRING || !value->data.string)
        return std::nullopt;
    return value->data.string;
}

std::string as_bytes(const pmix_value_t* value) {
    if (!value || value->type != PMIX_BYTE_OBJECT)
        return {};
    return {value->data.bo.bytes, value->data.bo.size};
}

} // namespace cohort::pmix
