#include "rma/atomics.hpp"

#include "datatype/runs.hpp"

#include <array>
#include <atomic>

namespace cohort::rma {
namespace {

template <typename Word>
Word read(const void* from) {
    Word value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename Word>
std::atomic_ref<Word> atomic_at(std::byte* address) {
    return std::atomic_ref<Word>(*reinterpret_cast<Word*>(address));
}

MPI_Op name_of(const Op& op) {
    return reinterpret_cast<MPI_Op>(op.handle);
}

/// Applies any operation to the elements in a word, trying again while others get in between. Returns the old value.
template <typename Word>
[[gnu::noinline]] Word combine_word(std::atomic_ref<Word> target, Word operand, const Datatype& element, const Op& op) {
    Word old = target.load();
    Word combined{};
    do {
        op.combine(&old, &operand, &combined, Count{sizeof(Word)} / element.size(), element);
    } while (!target.compare_exchange_weak(old, combined));
    return old;
}

template <typename Word>
Word fetch_and_update(std::atomic_ref<Word> target, const Datatype& element, const PackedUpdate& update) {
    if (!update.operand)
        return target.load();
    const Word operand = read<Word>(update.operand);
    if (name_of(*update.op) == MPI_SUM && element.family() == Family::integer)
        return target.fetch_add(operand);
    if (update.expected) {
        Word old = read<Word>(update.expected);
        target.compare_exchange_strong(old, operand);
        return old;
    }
    if (name_of(*update.op) == MPI_REPLACE)
        return target.exchange(operand);
    return combine_word(target, operand, element, *update.op);
}

template <typename Word>
void update_word(std::byte* target, const Datatype& element, const PackedUpdate& update) {
    const Word old = fetch_and_update(atomic_at<Word>(target), element, update);
    if (update.result)
        std::memcpy(update.result, &old, sizeof old);
}

/// Computes all the new values at once, with the vector kernel, and then swaps in those whose old value still stands.
///
/// Others may update single elements of these words meanwhile. C++ is silent on atomic accesses of different widths to
/// the same bytes; x86-64 and AArch64 both keep them atomic.
void update_words(std::byte* target, Count words, const Datatype& element, const PackedUpdate& update) {
    using Word = std::uint64_t;
    const auto target_word = [&](Count index) { return atomic_at<Word>(target + index * word_bytes); };
    const auto operand_word = [&](Count index) { return read<Word>(update.operand + index * word_bytes); };

    if (name_of(*update.op) == MPI_REPLACE && !update.result) {
        for (Count index = 0; index < words; ++index)
            target_word(index).store(operand_word(index), std::memory_order_release);
        return;
    }
    std::array<Word, batch_bytes / word_bytes> old;
    for (Count index = 0; index < words; ++index)
        old[index] = target_word(index).load(std::memory_order_acquire);
    if (update.operand) {
        std::array<Word, batch_bytes / word_bytes> combined;
        update.op->combine(old.data(), update.operand, combined.data(), words * word_bytes / element.size(), element);
        for (Count index = 0; index < words; ++index)
            if (combined[index] != old[index] &&
                !target_word(index).compare_exchange_strong(old[index], combined[index]))
                old[index] = combine_word(target_word(index), operand_word(index), element, *update.op);
    }
    if (update.result)
        std::memcpy(update.result, old.data(), words * word_bytes);
}

/// Updates a run of lock-free elements, a word at a time.
void update_elements(std::byte* target, Count bytes, const Datatype& element, const PackedUpdate& update) {
    for (Count done = 0; done < bytes;) {
        const Count words = std::min(bytes - done, batch_bytes) / word_bytes;
        if (words > 1 && reinterpret_cast<std::uintptr_t>(target + done) % word_bytes == 0) {
            update_words(target + done, words, element, update.advanced(done));
            done += words * word_bytes;
        } else {
            update_element(target + done, element, update.advanced(done));
            done += element.size();
        }
    }
}

} // namespace

bool is_lock_free(const Buffer& target) {
    const Datatype& element = element_of(*target.type);
    return visit_runs(target, [&](const std::byte* run, Count) { return is_lock_free(element, run); });
}

void update_element(std::byte* target, const Datatype& element, const PackedUpdate& update) {
    switch (element.size()) {
    case 8: return update_word<std::uint64_t>(target, element, update);
    case 4: return update_word<std::uint32_t>(target, element, update);
    case 2: return update_word<std::uint16_t>(target, element, update);
    default: return update_word<std::uint8_t>(target, element, update);
    }
}

void update_exclusively(const Buffer& target, Count offset, Count bytes, const PackedUpdate& update) {
    const bool applies = !update.expected || std::memcmp(target.data(), update.expected, bytes) == 0;
    if (update.result)
        pack(target, offset, update.result, bytes);
    if (update.operand && applies)
        update.op->accumulate(target, offset, update.operand, bytes);
}

void update_shared(const Buffer& target, Count offset, Count bytes, const PackedUpdate& update) {
    const Datatype& element = element_of(*target.type);
    if (element.size() > word_bytes || !element.is_dense())
        return update_exclusively(target, offset, bytes, update);
    Count done = 0;
    visit_runs(target, offset, bytes, [&](std::byte* run, Count length) {
        if (is_lock_free(element, run))
            update_elements(run, length, element, update.advanced(done));
        else
            update_exclusively({run, length / element.size(), &element}, 0, length, update.advanced(done));
        done += length;
        return true;
    });
}

} // namespace cohort::rma
