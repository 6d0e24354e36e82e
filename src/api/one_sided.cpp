/// One-sided communication, and the calls that synchronise it.
#include "api/buffer.hpp"
#include "api/entry.hpp"
#include "api/group.hpp"
#include "rma/window.hpp"

namespace cohort::api {
namespace {

using rma::CompletionScope;

[[gnu::always_inline]] inline Window::Target checked_target(int rank, Count displacement, Count count,
                                                            const Datatype& type) {
    // The window checks where it lies, so here any address will do.
    checked_buffer(reinterpret_cast<const void*>(first_valid_address), count, type, "the target");
    return {rank, displacement, count, &type};
}

[[gnu::always_inline]] inline std::byte* checked_element(const void* address, const Datatype& type, const char* name) {
    return static_cast<std::byte*>(checked_buffer(address, 1, type, name).base);
}

/// Bindings pass an absent buffer as no bytes, with whatever operation, so the type counts only if there is data.
[[gnu::always_inline]] inline void check_op(const Op& op, const Datatype& type, bool has_data = true) {
    if (!op.is_predefined()) [[unlikely]]
        fail(MPI_ERR_OP, "one-sided calls take only predefined operations");
    if (has_data)
        op.check(type);
}

bool is_no_op(const Op& op) {
    return handle_of<MPI_Op>(op) == MPI_NO_OP;
}

void check_named(const Datatype& type) {
    if (!type.is_predefined()) [[unlikely]]
        fail(MPI_ERR_TYPE, "the datatype must be a predefined one, but it is {}", type.description());
}

/// Whether two predefined types are the same but for their names, as MPI_LONG and MPI_INT64_T are.
bool are_alike(const Datatype& one, const Datatype& other) {
    return &one == &other || (one.representation() == other.representation() && one.size() == other.size());
}

/// Throws unless `buffer` has the same kind of element as the target, and from `least` to `most` bytes.
void check_agreement(const Buffer& buffer, const char* name, const Window::Target& target, Count least, Count most) {
    const Count target_bytes = target.count * target.type->size();
    const Datatype& element = rma::element_of(*buffer.type);
    const Datatype& target_element = rma::element_of(*target.type);
    if (buffer.bytes() > 0 && target_bytes > 0 && !are_alike(element, target_element))
        fail(MPI_ERR_TYPE, "the {} buffer is made of {}, but the target buffer of {}", name, element.description(),
             target_element.description());
    if (buffer.bytes() < least || buffer.bytes() > most)
        fail(MPI_ERR_TRUNCATE, "the {} buffer has {} bytes, but the target buffer has {}", name, buffer.bytes(),
             target_bytes);
}

/// Runs `start(request)`, and gives the program the request unless that fails.
template <typename Start>
void with_request(Window& window, MPI_Request& result, const Start& start) {
    const Ref<Request> request = make<Request>(&window);
    start(request.get());
    store_handle(result, request);
    window.poll(); // Waiting for a request that is complete already makes no progress.
}

void check_assertions(int assertions, int allowed, const char* names) {
    if ((assertions & ~allowed) != 0)
        fail(MPI_ERR_ASSERT, "assert is {}, but may only have {}", assertions, names);
}

bool needs_lock(int assertions) {
    check_assertions(assertions, MPI_MODE_NOCHECK, "MPI_MODE_NOCHECK");
    return assertions == 0;
}

} // namespace

// The calls that have a request form take the request last, and it is null otherwise.

void Put(const void* origin, Count count, const Datatype& type, int rank, Count displacement, Count target_count,
         const Datatype& target_type, Window& window, Request* request = nullptr) {
    window.put(checked_buffer(origin, count, type, "origin_addr"),
               checked_target(rank, displacement, target_count, target_type), request);
}

void Get(void* origin, Count count, const Datatype& type, int rank, Count displacement, Count target_count,
         const Datatype& target_type, Window& window, Request* request = nullptr) {
    window.get(checked_buffer(origin, count, type, "origin_addr"),
               checked_target(rank, displacement, target_count, target_type), request);
}

void Accumulate(const void* origin, Count count, const Datatype& type, int rank, Count displacement, Count target_count,
                const Datatype& target_type, const Op& op, Window& window, Request* request = nullptr) {
    const Buffer operand = checked_buffer(origin, count, type, "origin_addr");
    const Window::Target target = checked_target(rank, displacement, target_count, target_type);
    if (is_no_op(op))
        fail(MPI_ERR_OP, "MPI_NO_OP is only for the calls that fetch");
    check_op(op, target_type, operand.bytes() > 0);
    check_agreement(operand, "origin", target, 0, target_count * target_type.size());
    window.update({.op = &op, .operand = &operand}, target, request);
}

/// With MPI_NO_OP the origin's arguments are ignored, so its datatype may be null.
void Get_accumulate(const void* origin, Count count, MPI_Datatype type, void* result_address, Count result_count,
                    const Datatype& result_type, int rank, Count displacement, Count target_count,
                    const Datatype& target_type, const Op& op, Window& window, Request* request = nullptr) {
    const Buffer result = checked_buffer(result_address, result_count, result_type, "result_addr");
    const Window::Target target = checked_target(rank, displacement, target_count, target_type);
    const Count bytes = target_count * target_type.size();
    check_op(op, target_type, bytes > 0);
    check_agreement(result, "result", target, bytes, INT64_MAX);
    if (is_no_op(op))
        return window.update({.op = &op, .operand = nullptr, .result = &result}, target, request);
    const Buffer operand = checked_buffer(origin, count, resolve(type, "origin_datatype"), "origin_addr");
    check_agreement(operand, "origin", target, bytes, bytes);
    window.update({.op = &op, .operand = &operand, .result = &result}, target, request);
}

[[gnu::always_inline]] inline void Fetch_and_op(const void* origin, void* result, const Datatype& type, int rank,
                                                Count displacement, const Op& op, Window& window) {
    check_named(type);
    check_op(op, type);
    window.fetch_and_update({.op = &op,
                             .operand = is_no_op(op) ? nullptr : checked_element(origin, type, "origin_addr"),
                             .result = checked_element(result, type, "result_addr"),
                             .expected = nullptr},
                            type, rank, displacement);
}

void Compare_and_swap(const void* origin, const void* compare, void* result, const Datatype& type, int rank,
                      Count displacement, Window& window) {
    check_named(type);
    if (type.family() != Family::integer && type.family() != Family::logical && type.family() != Family::byte)
        fail(MPI_ERR_TYPE, "the datatype must be an integer, logical or byte type, but it is {}", type.description());
    window.fetch_and_update({.op = find(MPI_REPLACE),
                             .operand = checked_element(origin, type, "origin_addr"),
                             .result = checked_element(result, type, "result_addr"),
                             .expected = checked_element(compare, type, "compare_addr")},
                            type, rank, displacement);
}

void Rput(const void* origin, Count count, const Datatype& type, int rank, Count displacement, Count target_count,
          const Datatype& target_type, Window& window, MPI_Request& result) {
    with_request(window, result, [&](Request* request) {
        Put(origin, count, type, rank, displacement, target_count, target_type, window, request);
    });
}

void Rget(void* origin, Count count, const Datatype& type, int rank, Count displacement, Count target_count,
          const Datatype& target_type, Window& window, MPI_Request& result) {
    with_request(window, result, [&](Request* request) {
        Get(origin, count, type, rank, displacement, target_count, target_type, window, request);
    });
}

void Raccumulate(const void* origin, Count count, const Datatype& type, int rank, Count displacement,
                 Count target_count, const Datatype& target_type, const Op& op, Window& window, MPI_Request& result) {
    with_request(window, result, [&](Request* request) {
        Accumulate(origin, count, type, rank, displacement, target_count, target_type, op, window, request);
    });
}

void Rget_accumulate(const void* origin, Count count, MPI_Datatype type, void* result_address, Count result_count,
                     const Datatype& result_type, int rank, Count displacement, Count target_count,
                     const Datatype& target_type, const Op& op, Window& window, MPI_Request& result) {
    with_request(window, result, [&](Request* request) {
        Get_accumulate(origin, count, type, result_address, result_count, result_type, rank, displacement, target_count,
                       target_type, op, window, request);
    });
}

void Win_fence(int assertions, Window& window) {
    // The standard has no MPI_MODE_NOCHECK here, but programs pass it and it promises nothing that matters.
    check_assertions(assertions,
                     MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED | MPI_MODE_NOCHECK,
                     "MPI_MODE_NOSTORE, MPI_MODE_NOPUT, MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED");
    window.fence((assertions & MPI_MODE_NOSUCCEED) == 0);
}

void Win_post(const GroupObject& origins, int assertions, Window& window) {
    check_assertions(assertions, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT,
                     "MPI_MODE_NOCHECK, MPI_MODE_NOSTORE and MPI_MODE_NOPUT");
    window.post(origins.group);
}

void Win_start(const GroupObject& targets, int assertions, Window& window) {
    check_assertions(assertions, MPI_MODE_NOCHECK, "MPI_MODE_NOCHECK");
    window.start(targets.group);
}

void Win_complete(Window& window) {
    window.complete();
}

void Win_wait(Window& window) {
    window.end_exposure(true);
}

void Win_test(Window& window, int& flag) {
    flag = window.end_exposure(false);
}

void Win_lock(int lock_type, int rank, int assertions, Window& window) {
    if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE)
        fail(MPI_ERR_LOCKTYPE, "lock_type is {}, but must be MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE", lock_type);
    window.lock(rank, lock_type == MPI_LOCK_SHARED ? rma::LockMode::shared : rma::LockMode::exclusive,
                needs_lock(assertions));
}

void Win_unlock(int rank, Window& window) {
    window.unlock(rank);
}

void Win_lock_all(int assertions, Window& window) {
    window.lock_all(needs_lock(assertions));
}

void Win_unlock_all(Window& window) {
    window.unlock_all();
}

[[gnu::always_inline]] inline void Win_flush(int rank, Window& window) {
    window.flush(rank, CompletionScope::remote);
}

void Win_flush_local(int rank, Window& window) {
    window.flush(rank, CompletionScope::local);
}

void Win_flush_all(Window& window) {
    window.flush_all(CompletionScope::remote);
}

void Win_flush_local_all(Window& window) {
    window.flush_all(CompletionScope::local);
}

void Win_sync(Window& window) {
    window.sync();
}

} // namespace cohort::api

#include "one_sided.inc"
