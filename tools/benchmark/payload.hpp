/// The data that the benchmark moves: a buffer that can be filled with a pattern, and asked whether it holds one.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace benchmark {

/// Names a pattern. Patterns of different seeds differ in every word.
using Seed = std::uint64_t;

/// The pattern of a buffer that nothing has arrived in yet.
inline constexpr Seed nothing = 0;

/// Starts on a page of its own, so that no implementation gains from where malloc happens to put it.
class Payload {
public:
    enum class Source : std::uint8_t { system, mpi };

    explicit Payload(std::size_t bytes, Source source = Source::system) : bytes_(bytes), source_(source) {
        void* pages = MAP_FAILED;
        if (source == Source::mpi)
            MPI_Alloc_mem(static_cast<MPI_Aint>(mapped_bytes() + page), MPI_INFO_NULL, static_cast<void*>(&pages));
        else
            pages = mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            throw std::bad_alloc();
        block_ = pages;
        words_ =
            reinterpret_cast<Word*>(static_cast<std::byte*>(pages) + -reinterpret_cast<std::uintptr_t>(pages) % page);
    }
    Payload(const Payload&) = delete;
    Payload& operator=(const Payload&) = delete;
    ~Payload() {
        if (source_ == Source::mpi)
            MPI_Free_mem(block_);
        else
            munmap(block_, mapped_bytes());
    }

    template <typename T = std::byte>
    T* data() const {
        return reinterpret_cast<T*>(words_);
    }
    int size() const { return static_cast<int>(bytes_); }

    void fill(Seed seed) {
        const std::size_t count = whole_words() + 1;
        for (std::size_t index = 0; index < count; ++index)
            words_[index] = word(seed, index);
    }

    /// Reads every byte, with no early exit, so that the loop runs at the speed of memory.
    bool holds(Seed seed) const {
        const std::size_t count = whole_words();
        Word difference = 0;
        for (std::size_t index = 0; index < count; ++index)
            difference |= words_[index] ^ word(seed, index);
        const Word last = word(seed, count);
        const std::size_t rest = bytes_ % sizeof(Word);
        return difference == 0 && (rest == 0 || std::memcmp(&words_[count], &last, rest) == 0);
    }

private:
    using Word = std::uint64_t;
    static constexpr std::size_t page = 4096;

    static Word word(Seed seed, std::size_t index) { return seed * 0x9e3779b97f4a7c15 + index; }
    std::size_t whole_words() const { return bytes_ / sizeof(Word); }
    std::size_t mapped_bytes() const { return bytes_ + sizeof(Word); }

    std::size_t bytes_;
    Source source_;
    void* block_;
    Word* words_;
};

} // namespace benchmark
