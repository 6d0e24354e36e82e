#include "common_blocks.hpp"

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <dlfcn.h>
#include <link.h>

namespace cohort::fortran {
namespace {

using Blocks = std::unordered_map<const void*, SpecialConstant>;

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
        for (const Sentinel& sentinel : sentinels)
            if (const void* block = dlsym(library, sentinel.block_name); block && block != sentinel.block)
                blocks.emplace(sentinel.within(block), sentinel.constant);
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
    const bool found = program && dlsym(program, sentinels[1].block_name) == sentinels[1].block;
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
