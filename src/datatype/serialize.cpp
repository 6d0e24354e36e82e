/// The format is a sequence of Counts. First comes the handle of the basic type, which is all for a named type. Then
/// come the lower bound, the extent and the bodies, each a length and that many loops. A loop names its body by
/// number, from 1, and bodies come before the loops that use them. The last body is the type's own layout.
#include "datatype/serialize.hpp"

#include "base/error.hpp"
#include "datatype/constructors.hpp"

#include <cstring>
#include <unordered_map>

namespace cohort {
namespace {

/// A constructor nests its argument's layout at most three times: in a block, a row of blocks, and a sequence.
constexpr int max_layout_depth = 3 * (max_type_depth + 1);

class Writer {
public:
    void write(Count word) {
        bytes_.resize(bytes_.size() + sizeof word);
        std::memcpy(bytes_.data() + bytes_.size() - sizeof word, &word, sizeof word);
    }

    void write_body(std::span<const Loop> loops) {
        for (const Loop& loop : loops) {
            if (loop.body && !numbers_.contains(loop.body.get())) {
                write_body(loop.body->loops);
                numbers_.emplace(loop.body.get(), std::ssize(numbers_) + 1);
            }
        }
        write(std::ssize(loops));
        for (const Loop& loop : loops) {
            const Count body = loop.body ? numbers_.at(loop.body.get()) : 0;
            for (const Count word : {loop.offset, loop.count, loop.stride, loop.block_bytes, body})
                write(word);
        }
    }

    std::vector<std::byte> finish() && { return std::move(bytes_); }

private:
    std::vector<std::byte> bytes_;
    std::unordered_map<const Body*, Count> numbers_;
};

void expect(bool well_formed) {
    if (!well_formed)
        fail(MPI_ERR_TYPE, "another process sent a malformed datatype");
}

class Reader {
public:
    explicit Reader(std::span<const std::byte> bytes) : rest_(bytes) {}

    bool at_end() const { return rest_.empty(); }

    Count read() {
        Count word = 0;
        expect(rest_.size() >= sizeof word);
        std::memcpy(&word, rest_.data(), sizeof word);
        rest_ = rest_.subspan(sizeof word);
        return word;
    }

    /// Builds a body as a type of bytes, which puts it through the checks of any constructor.
    TypeBuilder read_body(std::span<const Ref<Datatype>> earlier) {
        TypeBuilder builder(max_layout_depth);
        for (Count loops = read(); loops > 0; --loops) {
            const Count offset = read();
            const Count count = read();
            const Count stride = read();
            const Count block_bytes = read();
            const Count body = read();
            expect(count >= 0 && block_bytes >= 0 && body >= 0 && body <= std::ssize(earlier));
            if (body == 0)
                builder.add_blocks(offset, count, stride, block_bytes, byte_type());
            else
                builder.add_blocks(offset, count, stride, 1, *earlier[static_cast<std::size_t>(body - 1)]);
        }
        return builder;
    }

private:
    std::span<const std::byte> rest_;
};

/// Says that a map of bytes really holds elements of `basic`.
void retype(TypeMap& map, const Datatype& basic) {
    expect(map.size % basic.size() == 0);
    const Count count = map.size / basic.size();
    map.primitives = count * basic.map().primitives;
    map.external_size = count * basic.map().external_size;
    if (count > 0)
        map.signature = {{&basic, count}};
}

} // namespace

std::vector<std::byte> serialize(const Datatype& type) {
    const Datatype& basic = type.basic_type() ? *type.basic_type() : byte_type();
    Writer writer;
    writer.write(static_cast<Count>(basic.handle));
    if (&type != &basic) {
        writer.write(type.lower_bound());
        writer.write(type.extent());
        writer.write_body({&type.map().layout, 1});
    }
    return std::move(writer).finish();
}

Ref<const Datatype> deserialize(std::span<const std::byte> bytes) {
    Reader reader(bytes);
    const Datatype& basic = predefined_type(reinterpret_cast<MPI_Datatype>(reader.read()));
    if (reader.at_end())
        return &basic;
    const Count lower_bound = reader.read();
    const Count extent = reader.read();

    std::vector<Ref<Datatype>> bodies;
    TypeBuilder builder = reader.read_body(bodies);
    while (!reader.at_end()) {
        bodies.push_back(std::move(builder).make_type());
        builder = reader.read_body(bodies);
    }
    builder.resize(lower_bound, extent);
    TypeMap map = std::move(builder).finish();
    retype(map, basic);
    const Ref<Datatype> type = make<Datatype>(std::move(map));
    type->commit();
    return type;
}

} // namespace cohort
