/// Fuzzing targets for MPI-IO.
#pragma once

#include "datatype/serialize.hpp"
#include "fuzz/input.hpp"
#include "io/domains.hpp"
#include "io/exchange.hpp"
#include "io/view.hpp"

#include <array>

namespace cohort::fuzz {

/// Whatever the hints, the domains and their windows cover the access, and the reported hints mean the same.
inline void file_hints(Input input) {
    constexpr std::array keys{"cb_buffer_size",       "cb_block_size", "striping_unit",     "cb_nodes",
                              "cb_config_list",       "access_style",  "romio_cb_write",    "romio_ds_read",
                              "collective_buffering", "file_perm",     "ind_rd_buffer_size"};
    const Count offset = input.take<std::uint64_t>() % io::offset_limit;
    const io::Range range{offset / (1 + input.take<std::uint8_t>()), offset + 1};
    const int aggregators = 1 + input.take<std::uint8_t>();
    Info info;
    while (!input.rest.empty()) {
        const char* key = keys[input.take<std::uint8_t>() % keys.size()];
        info.set(key, input.word());
    }
    require((io::Hints::permissions_in(&info) & ~0777) == 0);
    io::Hints hints = io::Hints::defaults(true, 4096);
    hints.accept(&info);

    const io::Domains domains(range, aggregators, hints);
    const io::Range window = domains.window(domains.owner_of(offset), domains.round_of(offset));
    require(domains.owner_of(offset) < aggregators && window.intersects({offset, offset + 1}));
    require(window.bytes() <= hints.buffer_bytes);

    Info reported;
    hints.report(reported, static_cast<int>(hints.aggregators));
    io::Hints again = io::Hints::defaults(false, 1);
    again.accept(&reported);
    require(std::memcmp(&again, &hints, sizeof hints) == 0);
}

/// A piece that passes its checks stays within the window and within its own data.
inline void file_piece(Input input) {
    std::vector<std::byte> window(input.take<std::uint16_t>());
    io::Piece piece;
    const auto receive = [&](const Buffer& buffer) {
        for (std::byte& byte : std::span(buffer.data(), buffer.count))
            byte = input.take<std::byte>();
        return accepts([&] { piece.check(std::ssize(window)); });
    };
    if (!receive(piece.header_buffer()) || !receive(piece.runs_buffer()))
        return;
    std::vector<std::byte> data(piece.bytes());
    piece.data = data.data();
    piece.visit_runs(
        [&](io::Range run, std::byte* from) { std::copy_n(from, run.bytes(), window.begin() + run.begin); });
}

/// Any datatype is refused as a filetype, or gives a view in which offsets and positions agree.
inline void file_view(Input input) {
    const Count displacement = input.number();
    const auto chosen = input.take<std::uint64_t>();
    Ref<const io::View> view;
    const auto make_view = [&] {
        const Ref<const Datatype> type = deserialize(input.all());
        view = make<io::View>(displacement, predefined_type(MPI_BYTE), const_cast<Datatype&>(*type),
                              io::DataRepresentation::named("native"), true);
    };
    if (!accepts(make_view) || view->end() == 0)
        return;
    const Count position = static_cast<Count>(chosen % view->end());
    const Count offset = view->offset_of(position);
    require(displacement <= offset && offset < io::offset_limit);
    if (view->ascends({0, view->end()}))
        require(view->first_from(offset, {0, view->end()}) == position);
}

} // namespace cohort::fuzz
