/// Converts handles between another MPI's ABI and the standard one.
///
/// A predefined handle is looked up in a table. Any other is built on the standard's integer for it (MPI_Comm_toint),
/// so this layer needs no record of which are alive, and the library still recognises a freed or a made-up one.
#pragma once

#include CONSTANTS

#include <atomic>
#include <mutex>

namespace cohort::foreign {

template <auto from_integer, auto to_integer>
struct Integers {
    static auto handle_of(int number) { return (core.*from_integer)(number); }
    static int number_of(auto handle) { return (core.*to_integer)(handle); }
};

template <typename Standard>
struct Traits;
// clang-format off
template <> struct Traits<MPI_Comm> : Integers<&Core::Comm_fromint, &Core::Comm_toint> {};
template <> struct Traits<MPI_Datatype> : Integers<&Core::Type_fromint, &Core::Type_toint> {};
template <> struct Traits<MPI_Errhandler> : Integers<&Core::Errhandler_fromint, &Core::Errhandler_toint> {};
template <> struct Traits<MPI_File> : Integers<&Core::File_fromint, &Core::File_toint> {};
template <> struct Traits<MPI_Group> : Integers<&Core::Group_fromint, &Core::Group_toint> {};
template <> struct Traits<MPI_Info> : Integers<&Core::Info_fromint, &Core::Info_toint> {};
template <> struct Traits<MPI_Message> : Integers<&Core::Message_fromint, &Core::Message_toint> {};
template <> struct Traits<MPI_Op> : Integers<&Core::Op_fromint, &Core::Op_toint> {};
template <> struct Traits<MPI_Request> : Integers<&Core::Request_fromint, &Core::Request_toint> {};
template <> struct Traits<MPI_Session> : Integers<&Core::Session_fromint, &Core::Session_toint> {};
template <> struct Traits<MPI_Win> : Integers<&Core::Win_fromint, &Core::Win_toint> {};
// clang-format on

template <typename Standard>
Standard from_bits(std::uintptr_t bits) {
    return reinterpret_cast<Standard>(bits); // NOLINT(performance-no-int-to-ptr)
}

inline std::uintptr_t bits_of(auto handle) {
    if constexpr (std::is_pointer_v<decltype(handle)>)
        return reinterpret_cast<std::uintptr_t>(handle);
    else
        return static_cast<unsigned>(handle);
}

/// The issued handles that have lately been converted, which spares a call and the library's lock. A stale entry does
/// no harm: it holds a freed handle, and is replaced before the program can see its number again.
template <typename Standard>
class HandleCache {
public:
    [[gnu::always_inline]] static bool try_find(Foreign<Standard> handle, Standard& result) {
        const Entry& entry = entry_for(handle);
        if (entry.foreign.load(std::memory_order_acquire) != handle)
            return false;
        result = entry.standard.load(std::memory_order_acquire);
        return entry.foreign.load(std::memory_order_relaxed) == handle;
    }

    static void remember(Foreign<Standard> handle, Standard standard) {
        const std::scoped_lock lock(writing_);
        Entry& entry = entry_for(handle);
        entry.foreign.store({}, std::memory_order_relaxed);
        entry.standard.store(standard, std::memory_order_release);
        entry.foreign.store(handle, std::memory_order_release);
    }

private:
    /// A reader that finds the same `foreign` before and after has read the `standard` that belongs to it.
    struct Entry {
        std::atomic<Foreign<Standard>> foreign;
        std::atomic<Standard> standard;
    };

    static Entry& entry_for(Foreign<Standard> handle) { return entries_[bits_of(handle) % entries_.size()]; }

    static inline std::array<Entry, 256> entries_;
    static inline std::mutex writing_;
};

/// Those that a short message takes.
template <typename Standard>
constexpr bool is_cached = std::is_same_v<Standard, MPI_Comm> || std::is_same_v<Standard, MPI_Datatype>;

/// Of a size that one instruction can index.
struct LookupEntry {
    int foreign;
    unsigned standard;
};

/// Predefined handles that are numbers, by their low byte. Where two share that, the lesser number has the entry unless
/// it is the null handle, which leaves the rest to a search.
template <typename Standard>
inline constexpr auto by_low_byte = [] {
    std::array<LookupEntry, 256> table{};
    for (const auto& handle : predefined<Standard>) {
        const auto number = static_cast<unsigned>(handle.foreign);
        auto& entry = table[number % table.size()];
        if (entry.standard == 0 || entry.foreign == predefined<Standard>[0].foreign ||
            number < static_cast<unsigned>(entry.foreign))
            entry = {handle.foreign, static_cast<unsigned>(handle.standard)};
    }
    return table;
}();

/// Succeeds for the usual handles, and calls nothing.
template <typename Standard, typename Theirs>
[[gnu::always_inline]] inline bool try_to_standard(Theirs handle, Standard& result) {
    if constexpr (std::is_pointer_v<Theirs>) {
        if (!is_issued(handle) && handle) [[likely]] {
            result = from_bits<Standard>(*handle);
            return true;
        }
    } else if (const LookupEntry& entry = by_low_byte<Standard>[static_cast<std::uint8_t>(handle)];
               entry.foreign == handle) [[likely]] {
        result = from_bits<Standard>(entry.standard);
        return true;
    }
    return is_cached<Standard> && HandleCache<Standard>::try_find(handle, result);
}

template <typename Standard>
[[gnu::noinline]] Standard search_for_standard(Foreign<Standard> handle) {
    if (is_issued(handle)) {
        const Standard standard = Traits<Standard>::handle_of(number_of(handle));
        if constexpr (is_cached<Standard>)
            HandleCache<Standard>::remember(handle, standard);
        return standard;
    }
    for (const Predefined& each : predefined<Standard>)
        if (each.foreign == handle)
            return from_bits<Standard>(each.standard);
    return from_bits<Standard>(bits_of(handle)); // The library will show this number.
}

template <typename Standard>
Standard to_standard(Foreign<Standard> handle) {
    Standard standard{};
    return try_to_standard(handle, standard) ? standard : search_for_standard<Standard>(handle);
}

/// For an argument that a call may ignore, and that the program may therefore have left uninitialized. This follows no
/// pointer.
template <typename Standard>
Standard to_standard_if_valid(Foreign<Standard> handle) {
    if constexpr (std::is_pointer_v<Foreign<Standard>>)
        if (!is_issued(handle))
            return search_for_standard<Standard>(handle);
    return to_standard<Standard>(handle);
}

template <typename Standard>
Foreign<Standard> to_foreign(Standard handle) {
    for (const Predefined& each : predefined<Standard>)
        if (from_bits<Standard>(each.standard) == handle)
            return each.foreign;
    const Foreign<Standard> issued = issued_handle(Traits<Standard>::number_of(handle));
    if constexpr (is_cached<Standard>)
        HandleCache<Standard>::remember(issued, handle);
    return issued;
}

template <typename Standard>
int to_fortran(Foreign<Standard> handle) {
    if (!shares_handles_with_fortran && is_issued(handle))
        return number_of(handle);
    for (const Predefined& each : predefined<Standard>)
        if (!shares_handles_with_fortran && each.foreign == handle)
            return each.fortran;
    return shares_handles_with_fortran ? static_cast<int>(bits_of(handle)) : -1;
}

template <typename Standard>
Foreign<Standard> from_fortran(int number) {
    if constexpr (shares_handles_with_fortran) {
        return (Foreign<Standard>)static_cast<std::intptr_t>(number);
    } else {
        if (number < 0)
            return {};
        for (const Predefined& each : predefined<Standard>)
            if (each.fortran == number)
                return each.foreign;
        return issued_handle(number);
    }
}

} // namespace cohort::foreign
