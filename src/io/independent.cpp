#include "io/independent.hpp"

#include "io/list_io.hpp"

#include <memory>

namespace cohort::io {
namespace {

/// Lists the view's runs at `positions`, whose data is contiguous at `memory`. False at the end of the file.
bool add_runs(ListIo& list, const View& view, Range positions, std::byte* memory) {
    return view.visit_runs(positions, [&](Count offset, Count bytes) {
        return list.add(offset, std::exchange(memory, memory + bytes), bytes);
    });
}

void move_in_place(ListIo& list, const Access& access) {
    Count position = access.positions.begin;
    const bool is_complete = access.stream.visit_runs([&](std::byte* memory, Count bytes) {
        position += bytes;
        return add_runs(list, *access.view, {position - bytes, position}, memory);
    });
    if (is_complete)
        list.flush();
}

/// For data that has to be converted, or whose runs in memory are short.
void move_through_buffer(ListIo& list, Access& access, Count buffer_bytes) {
    const Count bytes = access.stream.bytes();
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(std::min(bytes, buffer_bytes));
    for (bool goes_on = true; goes_on && list.moved() < bytes;) {
        const Range chunk = access.stream.whole_elements({list.moved(), std::min(list.moved() + buffer_bytes, bytes)});
        if (access.direction == Direction::write)
            access.stream.produce(chunk, buffer.get());
        const Range positions{access.positions.begin + chunk.begin, access.positions.begin + chunk.end};
        goes_on = add_runs(list, *access.view, positions, buffer.get()) && list.flush();
        if (access.direction == Direction::read)
            access.stream.consume({chunk.begin, list.moved()}, buffer.get());
    }
}

} // namespace

void move_independently(Storage& storage, Access& access) {
    ListIo list(storage, access.direction, access.hints.sieve_limit());
    if (access.stream.has_long_runs())
        move_in_place(list, access);
    else
        move_through_buffer(list, access, storage.is_local() ? mebibyte : 8 * mebibyte);
    access.moved = list.moved();
}

} // namespace cohort::io
