/// Packing into the program's own buffers. MPI_Pack writes the same bytes that a send would, with no header.
#include "api/buffer.hpp"
#include "api/entry.hpp"
#include "base/arithmetic.hpp"
#include "comm/communicator.hpp"
#include "datatype/external32.hpp"

namespace cohort::api {
namespace {

/// The program's packed buffer, with the names that the call has for it and its size.
struct PackedBuffer {
    const void* base;
    const char* name;
    Count size;
    const char* size_name;

    /// The `bytes` bytes at `position`.
    std::byte* at(Count position, Count bytes) const {
        not_negative(size, size_name, MPI_ERR_ARG);
        if (position < 0 || position > size)
            fail(MPI_ERR_ARG, "position is {}, but must be between 0 and {}, which is {}", position, size_name, size);
        if (bytes > size - position)
            fail(MPI_ERR_TRUNCATE, "the data takes {} bytes, but {} has only {} left after position {}", bytes, name,
                 size - position, position);
        if (!base && bytes > 0)
            fail(MPI_ERR_BUFFER, "{} is a null pointer", name);
        return displaced(base, position);
    }
};

Count external_bytes(std::string_view representation, Count count, const Datatype& type) {
    if (representation != "external32")
        fail(MPI_ERR_UNSUPPORTED_DATAREP, R"(datarep is "{}", but must be "external32")", representation);
    return checked_product(count, type.map().external_size);
}

} // namespace

/// All processes store data alike, so the communicator matters only for its error handler.
void Pack(const void* in, Count count, const Datatype& type, void* out, Count size, CountOutput position,
          const Communicator& /*comm*/) {
    const Buffer data = checked_buffer(in, count, type, "inbuf");
    pack(data, 0, PackedBuffer{out, "outbuf", size, "outsize"}.at(position.get(), data.bytes()), data.bytes());
    position.set(position.get() + data.bytes());
}

void Unpack(const void* in, Count size, CountOutput position, void* out, Count count, const Datatype& type,
            const Communicator& /*comm*/) {
    const Buffer data = checked_buffer(out, count, type, "outbuf");
    unpack(data, 0, PackedBuffer{in, "inbuf", size, "insize"}.at(position.get(), data.bytes()), data.bytes());
    position.set(position.get() + data.bytes());
}

void Pack_size(Count count, const Datatype& type, const Communicator& /*comm*/, CountOutput size) {
    size.set(checked_product(not_negative(count, "incount"), type.size()));
}

void Pack_external(std::string_view representation, const void* in, Count count, const Datatype& type, void* out,
                   Count size, Count& position) {
    const Buffer data = checked_buffer(in, count, type, "inbuf");
    const Count bytes = external_bytes(representation, count, type);
    pack_external32(data, 0, data.bytes(), PackedBuffer{out, "outbuf", size, "outsize"}.at(position, bytes));
    position += bytes;
}

void Unpack_external(std::string_view representation, const void* in, Count size, Count& position, void* out,
                     Count count, const Datatype& type) {
    const Buffer data = checked_buffer(out, count, type, "outbuf");
    const Count bytes = external_bytes(representation, count, type);
    unpack_external32(data, 0, data.bytes(), PackedBuffer{in, "inbuf", size, "insize"}.at(position, bytes));
    position += bytes;
}

void Pack_external_size(std::string_view representation, Count count, const Datatype& type, Count& size) {
    size = external_bytes(representation, not_negative(count, "incount"), type);
}

} // namespace cohort::api

#include "pack.inc"
