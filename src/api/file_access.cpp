/// Reading and writing files.
///
/// The standard's calls differ in three ways that are independent of each other: positioning, coordination and
/// synchronism. Each body here only names its choices.
#include "api/buffer.hpp"
#include "api/entry.hpp"
#include "io/access.hpp"

namespace cohort::api {
namespace {

using io::Direction;
using TypeArgument = Argument<MPI_Datatype>;

/// Where an access starts.
struct Positioning {
    enum class Kind : std::uint8_t { explicit_offset, individual_pointer, shared_pointer, rank_order };

    Kind kind;
    Count offset = 0;
};

Positioning at(Count offset) {
    return {Positioning::Kind::explicit_offset, offset};
}
constexpr Positioning individual{Positioning::Kind::individual_pointer};
constexpr Positioning shared{Positioning::Kind::shared_pointer};
constexpr Positioning ordered{Positioning::Kind::rank_order};

enum class Coordination : std::uint8_t { independent, collective };
using enum Coordination;

/// The unchecked buffer of a call.
struct Data {
    Direction direction;
    const void* base;
    Count count;
    TypeArgument type;
};

Data into(void* base, Count count, TypeArgument type) {
    return {Direction::read, base, count, type};
}

Data from(const void* base, Count count, TypeArgument type) {
    return {Direction::write, base, count, type};
}

/// A pointer moves by all that is asked for, even if the file ends first.
void place(io::Access& access, File& file, Positioning positioning) {
    switch (positioning.kind) {
    case Positioning::Kind::explicit_offset: file.check_seekable(); return access.place_at(positioning.offset);
    case Positioning::Kind::individual_pointer:
        file.check_seekable();
        access.place_at(file.pointer);
        file.pointer += access.etypes();
        return;
    case Positioning::Kind::shared_pointer: return access.place_at(file.shared.advance_pointer(access.etypes()));
    case Positioning::Kind::rank_order: return access.place_at(positioning.offset);
    }
}

class FileRequest final : public Request {
public:
    /// A rank whose arguments to a collective call are wrong takes part all the same, with no data. Errors are returned
    /// by default, and the others would otherwise wait for it for ever.
    FileRequest(File& file, Positioning positioning, const Data& data, Coordination coordination, CallMode mode)
        : Request(&file), access_(file, data.direction), is_collective_(coordination == collective) {
        attempt([&] { access_ = {file, data.direction, checked_buffer(data.base, data.count, data.type, "buf")}; });
        if (positioning.kind == Positioning::Kind::rank_order)
            positioning.offset = io::reserve_in_rank_order(file, access_.etypes());
        attempt([&] { place(access_, file, positioning); });
        task_ = is_collective_ ? io::access_collectively(file, access_, mode)
                               : io::access_independently(file, access_, mode);
    }

    void run(MPI_Status* result) {
        describe_message(result, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
        task_.run();
        if (bad_argument_)
            throw std::move(*bad_argument_);
        describe_message(result, MPI_ANY_SOURCE, MPI_ANY_TAG, access_.bytes_in_memory());
    }

    void start() override {
        task_.start(completion);
        if (!bad_argument_)
            return;
        if (!completion.is_done())
            abandon();
        throw Error(*bad_argument_);
    }

    void query() override { set_bytes(status, access_.bytes_in_memory()); }
    void abandon() override {
        is_abandoned_ = true;
        Request::abandon();
    }
    void dispose() override {
        File& file = static_cast<File&>(*owner);
        const std::unique_ptr<Error> error = is_abandoned_ ? completion.take_error() : nullptr;
        if (error && !bad_argument_ && !file.unreported)
            file.unreported = at_own_rank(file.comm->local, *error);
    }
    bool peer_depends_on_it() const override { return true; }
    bool is_collective() const override { return is_collective_; }

private:
    void attempt(const auto& step) {
        try {
            if (!bad_argument_)
                step();
        } catch (Error& error) {
            bad_argument_ = std::move(error);
            access_.positions = {};
        }
    }

    io::Access access_;
    const bool is_collective_;
    std::optional<Error> bad_argument_;
    bool is_abandoned_ = false;
    Task task_;
};

void blocking(File& file, Positioning positioning, const Data& data, Coordination coordination, MPI_Status* status) {
    FileRequest(file, positioning, data, coordination, CallMode::blocking).run(status);
}

Ref<Request> started(File& file, Positioning positioning, const Data& data, Coordination coordination) {
    const Ref<Request> request = make<FileRequest>(file, positioning, data, coordination, CallMode::nonblocking);
    request->start();
    return request;
}

void nonblocking(File& file, Positioning positioning, const Data& data, Coordination coordination,
                 MPI_Request& result) {
    result = MPI_REQUEST_NULL;
    store_handle(result, started(file, positioning, data, coordination));
}

void begin_split(File& file, Positioning positioning, const Data& data) {
    if (file.split_access)
        fail(MPI_ERR_IO, "a split collective has begun on {} already; end that first", file.storage().description());
    file.split_access = started(file, positioning, data, collective);
}

void end_split(File& file, MPI_Status* status) {
    const Ref<Request> request = std::exchange(file.split_access, nullptr);
    if (!request)
        fail(MPI_ERR_IO, "no split collective has begun on {}", file.storage().description());
    describe_message(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    wait_for(request->completion);
    request->query();
    describe_message(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes_in(request->status));
}

} // namespace

// Explicit offsets.

void File_read_at(File& file, Count offset, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, at(offset), into(buf, count, type), independent, status);
}

void File_write_at(File& file, Count offset, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, at(offset), from(buf, count, type), independent, status);
}

void File_iread_at(File& file, Count offset, void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, at(offset), into(buf, count, type), independent, request);
}

void File_iwrite_at(File& file, Count offset, const void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, at(offset), from(buf, count, type), independent, request);
}

void File_read_at_all(File& file, Count offset, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, at(offset), into(buf, count, type), collective, status);
}

void File_write_at_all(File& file, Count offset, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, at(offset), from(buf, count, type), collective, status);
}

void File_iread_at_all(File& file, Count offset, void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, at(offset), into(buf, count, type), collective, request);
}

void File_iwrite_at_all(File& file, Count offset, const void* buf, Count count, TypeArgument type,
                        MPI_Request& request) {
    nonblocking(file, at(offset), from(buf, count, type), collective, request);
}

void File_read_at_all_begin(File& file, Count offset, void* buf, Count count, TypeArgument type) {
    begin_split(file, at(offset), into(buf, count, type));
}

void File_read_at_all_end(File& file, void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

void File_write_at_all_begin(File& file, Count offset, const void* buf, Count count, TypeArgument type) {
    begin_split(file, at(offset), from(buf, count, type));
}

void File_write_at_all_end(File& file, const void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

// The individual file pointer.

void File_read(File& file, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, individual, into(buf, count, type), independent, status);
}

void File_write(File& file, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, individual, from(buf, count, type), independent, status);
}

void File_iread(File& file, void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, individual, into(buf, count, type), independent, request);
}

void File_iwrite(File& file, const void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, individual, from(buf, count, type), independent, request);
}

void File_read_all(File& file, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, individual, into(buf, count, type), collective, status);
}

void File_write_all(File& file, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, individual, from(buf, count, type), collective, status);
}

void File_iread_all(File& file, void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, individual, into(buf, count, type), collective, request);
}

void File_iwrite_all(File& file, const void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, individual, from(buf, count, type), collective, request);
}

void File_read_all_begin(File& file, void* buf, Count count, TypeArgument type) {
    begin_split(file, individual, into(buf, count, type));
}

void File_read_all_end(File& file, void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

void File_write_all_begin(File& file, const void* buf, Count count, TypeArgument type) {
    begin_split(file, individual, from(buf, count, type));
}

void File_write_all_end(File& file, const void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

// The shared file pointer.

void File_read_shared(File& file, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, shared, into(buf, count, type), independent, status);
}

void File_write_shared(File& file, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, shared, from(buf, count, type), independent, status);
}

void File_iread_shared(File& file, void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, shared, into(buf, count, type), independent, request);
}

void File_iwrite_shared(File& file, const void* buf, Count count, TypeArgument type, MPI_Request& request) {
    nonblocking(file, shared, from(buf, count, type), independent, request);
}

void File_read_ordered(File& file, void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, ordered, into(buf, count, type), collective, status);
}

void File_write_ordered(File& file, const void* buf, Count count, TypeArgument type, MPI_Status* status) {
    blocking(file, ordered, from(buf, count, type), collective, status);
}

void File_read_ordered_begin(File& file, void* buf, Count count, TypeArgument type) {
    begin_split(file, ordered, into(buf, count, type));
}

void File_read_ordered_end(File& file, void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

void File_write_ordered_begin(File& file, const void* buf, Count count, TypeArgument type) {
    begin_split(file, ordered, from(buf, count, type));
}

void File_write_ordered_end(File& file, const void* /*buf*/, MPI_Status* status) {
    end_split(file, status);
}

} // namespace cohort::api

#include "file_access.inc"
