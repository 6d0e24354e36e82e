#include "analysis/call_sites.hpp"

#include "base/error.hpp"

#include <filesystem>
#include <optional>
#include <span>
#include <unordered_map>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unwind.h>

namespace cohort::analysis {
namespace {

/// The stack above the caller's frame is no variable of this code's.
__attribute__((no_sanitize("address", "thread"))) std::uintptr_t word_at(const std::byte* address) {
    return *reinterpret_cast<const std::uintptr_t*>(address);
}

/// Empty if it is not known.
std::span<const std::byte> stack_of_thread() {
    void* bottom = nullptr;
    std::size_t bytes = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return {static_cast<const std::byte*>(bottom), bytes};
}

/// How many bytes of the thread's stack lie above `anchor`. None if that is in another stack, such as a fiber's.
std::ptrdiff_t room_above(const std::byte* anchor) {
    thread_local const std::span<const std::byte> stack = stack_of_thread();
    const std::byte* top = stack.data() + stack.size();
    return anchor >= stack.data() && anchor < top ? top - anchor : 0;
}

struct ReturnAddress {
    std::uintptr_t value;
    const std::byte* slot; ///< Where it is saved, or null if that cannot be found.
};

/// Those of the function that holds `anchor` and of its callers, the innermost first.
std::vector<ReturnAddress> return_addresses(const std::byte* anchor) {
    constexpr std::size_t deepest = 24;
    struct Search {
        const std::byte* anchor;
        const std::byte* frame_bottom = nullptr;
        std::vector<ReturnAddress> found{};
    } search{anchor};
    search.found.reserve(deepest);
    const auto visit = [](_Unwind_Context* context, void* state) {
        auto& [lowest, bottom, found] = *static_cast<Search*>(state);
        // This is the top of the frame that returns to the address, which is saved somewhere in that frame.
        const auto* top = reinterpret_cast<const std::byte*>(_Unwind_GetCFA(context)); // NOLINT(*-int-to-ptr)
        if (bottom && top > lowest) {
            ReturnAddress& address = found.emplace_back(ReturnAddress{_Unwind_GetIP(context), nullptr});
            for (const std::byte* slot = top - sizeof(void*); slot >= bottom && !address.slot; slot -= sizeof(void*))
                address.slot = word_at(slot) == address.value ? slot : nullptr;
        }
        bottom = top;
        return found.size() < deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &search);
    return std::move(search.found);
}

std::string function_at(const std::string& module, std::uint64_t address) try {
    return own_symbols().function_of(module, address);
} catch (const Error&) {
    return "";
}

/// Nothing if the address is in MPI, its bindings or a wrapper.
std::optional<Site> site_in_program(const char* function, std::uintptr_t address) {
    Dl_info ignored{};
    link_map* object = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(address), &ignored, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
        return Site{function};
    std::error_code error;
    Site site{function, std::filesystem::canonical(*object->l_name != '\0' ? object->l_name : "/proc/self/exe", error),
              address - object->l_addr, address};
    if (is_part_of_mpi({site.module, "", ""}) || is_part_of_mpi({"", function_at(site.module, site.address), ""}))
        return std::nullopt;
    return site;
}

} // namespace

Symbols& own_symbols() {
    static auto& symbols = *new Symbols; // The program's exit handlers may call MPI.
    return symbols;
}

const std::byte* frame_top_at(const Site& site) {
    struct Search {
        std::uintptr_t address;
        bool is_found = false;
        std::uintptr_t top = 0;
    } search{site.loaded_address};
    const auto visit = [](_Unwind_Context* context, void* state) {
        auto& [address, is_found, top] = *static_cast<Search*>(state);
        if (is_found) {
            top = _Unwind_GetCFA(context);
            return _URC_END_OF_STACK;
        }
        is_found = _Unwind_GetIP(context) == address;
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, &search);
    return reinterpret_cast<const std::byte*>(search.top); // NOLINT(performance-no-int-to-ptr)
}

/// A frame on the way from the program to a function, as reached through one chain of callers.
struct CallSites::Frame {
    static constexpr std::ptrdiff_t not_known = 0;
    static constexpr std::ptrdiff_t varies = -1;

    Frame* caller_at(std::uintptr_t address) {
        if (address != latest_address || !latest_caller) {
            const auto found = callers.find(address);
            latest_address = address;
            latest_caller = found == callers.end() ? nullptr : found->second.get();
        }
        return latest_caller;
    }

    std::ptrdiff_t slot = not_known; ///< How far above the anchor its return address lies.
    std::uintptr_t latest_address = 0;
    Frame* latest_caller = nullptr;
    std::optional<Site> site; ///< Set if this frame is the program's, where the search ends.
    std::unordered_map<std::uintptr_t, std::unique_ptr<Frame>> callers;
};

Site& CallSites::identify(const char* function, const void* anchor) {
    const auto* const base = static_cast<const std::byte*>(anchor);
    // A frame with a variable-length array may have shrunk, and its old slot be past the end of the stack.
    const std::ptrdiff_t room = room_above(base);
    Frame* frame = innermost_;
    while (frame && !frame->site)
        frame = frame->slot > 0 && frame->slot < room ? frame->caller_at(word_at(base + frame->slot)) : nullptr;
    return frame ? *frame->site : unwind(function, base);
}

Site& CallSites::unwind(const char* function, const std::byte* anchor) {
    if (!innermost_)
        innermost_ = new Frame;
    Frame* frame = innermost_;
    for (const ReturnAddress& address : return_addresses(anchor)) {
        const std::ptrdiff_t slot = address.slot > anchor ? address.slot - anchor : Frame::varies;
        frame->slot = frame->slot == Frame::not_known || frame->slot == slot ? slot : Frame::varies;
        std::unique_ptr<Frame>& caller = frame->callers[address.value];
        if (!caller) {
            caller = std::make_unique<Frame>();
            caller->site = site_in_program(function, address.value);
        }
        frame = caller.get();
        if (frame->site)
            return *frame->site;
    }
    return frame->site.emplace(Site{function});
}

} // namespace cohort::analysis
