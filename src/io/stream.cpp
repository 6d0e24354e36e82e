#include "io/stream.hpp"

#include "base/arithmetic.hpp"
#include "base/callback.hpp"
#include "base/quotes.hpp"
#include "datatype/external32.hpp"
#include "datatype/signature.hpp"

namespace cohort::io {

using Kind = DataRepresentation::Kind;

Stream::Stream(const Buffer& buffer, const DataRepresentation& representation, Direction direction)
    : buffer_(buffer), type_(buffer.type), bytes_(buffer.bytes()) {
    const bool has_function = direction == Direction::read ? !!representation.read : !!representation.write;
    if (bytes_ > 0 && (representation.kind == Kind::external32 || has_function)) {
        representation_ = &representation;
        type_in_file_ = representation.packed_in_file(*type_);
        bytes_ = checked_product(buffer.count, type_in_file_->size());
    } else {
        layout_ = layout_of(buffer);
    }
}

bool Stream::has_long_runs() const {
    constexpr Count long_run_bytes = kibibyte;
    return !is_converted() && (layout_.is_one_run() || bytes_ / long_run_bytes >= count_runs(layout_));
}

Count Stream::element_at(Count offset) const {
    return whole_primitives_in(offset, *type_in_file_);
}

Range Stream::range_of(Range elements) const {
    return {*bytes_for(elements.begin, *type_in_file_), *bytes_for(elements.end, *type_in_file_)};
}

/// Calls `visit_whole(elements, part)` for the elements that lie within `range`, and `visit_cut(element, part)` for
/// each that one of its ends cuts. `part` is what they have of the range.
void Stream::split(Range range, const auto& visit_whole, const auto& visit_cut) const {
    while (!range.empty()) {
        const Range elements{element_at(range.begin), element_at(range.end)};
        if (const Range whole = range_of(elements); whole.begin == range.begin && !whole.empty()) {
            visit_whole(elements, whole);
            range.begin = whole.end;
        } else {
            const Range element{elements.begin, elements.begin + 1};
            const Range part{range.begin, std::min(range.end, range_of(element).end)};
            visit_cut(element, part);
            range.begin = part.end;
        }
    }
}

void Stream::produce(Range range, std::byte* out) const {
    if (!is_converted())
        return pack(buffer_, range.begin, out, range.bytes());
    const auto target = [&](Range part) { return out + (part.begin - range.begin); };
    split(
        range, [&](Range elements, Range part) { convert(Direction::write, elements, target(part)); },
        [&](Range element, Range part) {
            const Range whole = range_of(element);
            std::vector<std::byte> bytes(whole.bytes());
            convert(Direction::write, element, bytes.data());
            std::copy_n(bytes.begin() + (part.begin - whole.begin), part.bytes(), target(part));
        });
}

void Stream::consume(Range range, const std::byte* in) {
    if (!is_converted())
        return unpack(buffer_, range.begin, in, range.bytes());
    const auto source = [&](Range part) { return const_cast<std::byte*>(in) + (part.begin - range.begin); };
    split(
        range, [&](Range elements, Range part) { convert(Direction::read, elements, source(part)); },
        [&](Range element, Range part) {
            const Range whole = range_of(element);
            Fragment& fragment = fragments_[element.begin];
            fragment.bytes.resize(whole.bytes());
            std::copy_n(source(part), part.bytes(), fragment.bytes.begin() + (part.begin - whole.begin));
            if ((fragment.filled += part.bytes()) == whole.bytes())
                convert(Direction::read, element, fragments_.extract(element.begin).mapped().bytes.data());
        });
}

void Stream::convert(Direction direction, Range elements, std::byte* in_file) const {
    if (representation_->kind == Kind::external32) {
        const Range native{*bytes_for(elements.begin, *type_), *bytes_for(elements.end, *type_)};
        if (direction == Direction::read)
            return unpack_external32(buffer_, native.begin, native.bytes(), in_file);
        return pack_external32(buffer_, native.begin, native.bytes(), in_file);
    }
    const DataRepresentation::Conversion& function =
        direction == Direction::read ? representation_->read : representation_->write;
    int code = MPI_SUCCESS;
    try {
        code = function(buffer_.base, reinterpret_cast<MPI_Datatype>(type_->handle), elements.bytes(), in_file,
                        elements.begin);
    } catch (...) {
        throw error_from_exception("a data representation's conversion function");
    }
    if (code != MPI_SUCCESS)
        fail(MPI_ERR_CONVERSION, "the {} conversion function of {} returned {}",
             direction == Direction::read ? "read" : "write", in_quotes(representation_->name), code);
}

Range Stream::whole_elements(Range range) const {
    const Count end = is_converted() ? *bytes_for(element_at(range.end), *type_in_file_) : range.end;
    return end > range.begin ? Range{range.begin, end} : range;
}

Count Stream::bytes_in_memory(Count bytes) const {
    return is_converted() ? *bytes_for(element_at(bytes), *type_) : bytes;
}

} // namespace cohort::io
