/// The program's buffer as the stream of bytes that it is in the file: packed, and in the view's data representation.
///
/// Any range of the stream can be produced or consumed, in any order, even if it ends inside an element. Only making
/// and destroying a stream needs the lock, and a user's conversion must be called without it.
#pragma once

#include "datatype/runs.hpp"
#include "io/representation.hpp"
#include "io/storage.hpp"

#include <map>
#include <vector>

namespace cohort::io {

class Stream {
public:
    /// An empty one.
    Stream() = default;
    Stream(const Buffer& buffer, const DataRepresentation& representation, Direction direction);

    Count bytes() const { return bytes_; }
    bool is_converted() const { return representation_ != nullptr; }
    bool calls_program() const { return is_converted() && representation_->kind == DataRepresentation::Kind::user; }

    /// The stream itself, if it lies in memory as it is. Otherwise null.
    std::byte* data() const { return !is_converted() && buffer_.is_contiguous() ? buffer_.data() : nullptr; }
    /// Whether its runs in memory are best handed to the kernel as they are.
    bool has_long_runs() const;
    /// Calls `visit(address, bytes)` for each of those, until it returns false. Says whether it never did.
    bool visit_runs(const auto& visit) const {
        return cohort::visit_runs(layout_, 0, bytes_,
                                  [&](Count run, Count length) { return visit(displaced(buffer_.base, run), length); });
    }

    void produce(Range range, std::byte* out) const;
    /// No byte may come twice. An element of which only a part ever comes is not stored.
    void consume(Range range, const std::byte* in);

    /// `range`, without an element that its end would cut, unless nothing else is left.
    Range whole_elements(Range range) const;
    /// How many bytes of data in memory the first `bytes` of the stream stand for.
    Count bytes_in_memory(Count bytes) const;

private:
    /// An element of which some bytes have been consumed.
    struct Fragment {
        std::vector<std::byte> bytes;
        Count filled = 0;
    };

    // Primitive elements are counted from the start of the buffer.
    Count element_at(Count offset) const;
    Range range_of(Range elements) const;
    void split(Range range, const auto& visit_whole, const auto& visit_cut) const;
    void convert(Direction direction, Range elements, std::byte* in_file) const;

    Buffer buffer_ = bytes_at(nullptr, 0);
    Ref<const Datatype> type_;
    Count bytes_ = 0;
    Loop layout_; ///< Of all the buffer.

    // If the data is converted.
    const DataRepresentation* representation_ = nullptr;
    Ref<const Datatype> type_in_file_;
    std::map<Count, Fragment> fragments_;
};

} // namespace cohort::io
