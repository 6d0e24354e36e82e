#include "common_blocks.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <dlfcn.h>
#include <link.h>

extern "C" int cohort_bottom_[], cohort_in_place_[], cohort_buffer_automatic_[];
extern "C" int cohort_unweighted_[], cohort_weights_empty_[], cohort_status_ignore_[], cohort_statuses_ignore_[];
extern "C" int cohort_errcodes_ignore_[];
extern "C" char cohort_argv_null_[], cohort_argvs_null_[];

namespace cohort::fortran {
namespace {

using Blocks = std::unordered_map<const void*, SpecialConstant>;

struct CommonBlock {
    const char* name;
    const void* own; ///< The definition that this library is bound to. A later RTLD_GLOBAL load does not change it.
    SpecialConstant constant;
};

constexpr std::array<CommonBlock, 10> common_blocks{{
    {"cohort_bottom_", cohort_bottom_, SpecialConstant::bottom},
    {"cohort_in_place_", cohort_in_place_, SpecialConstant::in_place},
    {"cohort_buffer_automatic_", cohort_buffer_automatic_, SpecialConstant::buffer_automatic},
    {"cohort_unweighted_", cohort_unweighted_, SpecialConstant::unweighted},
    {"cohort_weights_empty_", cohort_weights_empty_, SpecialConstant::weights_empty},
    {"cohort_status_ignore_", cohort_status_ignore_, SpecialConstant::status_ignore},
    {"cohort_statuses_ignore_", cohort_statuses_ignore_, SpecialConstant::status_ignore},
    {"cohort_errcodes_ignore_", cohort_errcodes_ignore_, SpecialConstant::errcodes_ignore},
    {"cohort_argv_null_", cohort_argv_null_, SpecialConstant::argv_null},
    {"cohort_argvs_null_", cohort_argvs_null_, SpecialConstant::argv_null},
}};

/// Grows whenever a library is loaded or unloaded.
std::uint64_t loader_generation() {
    std::uint64_t generation = 0;
    const auto read = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = library->dlpi_adds + library->dlpi_subs;
        return 1;
    };
    dl_iterate_phdr(read, &generation);
    return generation;
}

std::vector<std::string> loaded_libraries() {
    std::vector<std::string> paths;
    const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
        static_cast<std::vector<std::string>*>(result)->emplace_back(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &paths);
    return paths;
}

/// The loaded libraries' own definitions of the common blocks, where they differ from this library's.
Blocks copies_in_loaded_libraries() {
    Blocks blocks;
    for (const std::string& path : loaded_libraries()) {
        void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        for (const auto& [name, own, constant] : common_blocks)
            if (const void* address = dlsym(library, name); address && address != own)
                blocks.emplace(address, constant);
        dlclose(library);
    }
    dlerror(); // The program must not find a failed search of ours there.
    return blocks;
}

class Copies {
public:
    SpecialConstant find(const void* address) {
        if (const std::uint64_t current = loader_generation(); generation_.load(std::memory_order_acquire) < current)
            refresh(current);
        if (!any_.load(std::memory_order_relaxed))
            return SpecialConstant::none;
        const std::scoped_lock lock(mutex_);
        const auto found = blocks_.find(address);
        return found == blocks_.end() ? SpecialConstant::none : found->second;
    }

private:
    void refresh(std::uint64_t current) {
        // Outside the mutex, since a library's constructor may call MPI while its thread holds the loader's lock.
        Blocks found = copies_in_loaded_libraries();
        const std::scoped_lock lock(mutex_);
        if (generation_.load(std::memory_order_relaxed) >= current)
            return;
        blocks_ = std::move(found);
        any_.store(!blocks_.empty(), std::memory_order_relaxed);
        generation_.store(current, std::memory_order_release);
    }

    std::mutex mutex_;
    Blocks blocks_;
    std::atomic<bool> any_ = false;
    std::atomic<std::uint64_t> generation_ = 0; ///< That of `blocks_`. Storing it publishes `any_`.
};

bool is_in_global_scope() noexcept {
    void* program = dlopen(nullptr, RTLD_LAZY);
    const bool found = program && dlsym(program, "cohort_in_place_") == cohort_in_place_;
    dlerror();
    return found;
}

} // namespace

const bool constants_are_global = is_in_global_scope();

SpecialConstant search_common_blocks(const void* address) {
    static Copies& copies = *new Copies; // Outlives the program's exit handlers.
    return copies.find(address);
}

} // namespace cohort::fortran
