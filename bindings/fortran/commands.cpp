#include "commands.hpp"

#include "arguments.hpp"
#include "common_blocks.hpp"

namespace cohort::fortran {
namespace {

bool means_no_arguments(const char* entries) {
    return constant_at<SpecialConstant::argv_null>(entries) == SpecialConstant::argv_null;
}

} // namespace

void Strings::add(std::string text) {
    pointers_.insert(pointers_.end() - 1, texts_.emplace_back(std::move(text)).data());
}

Commands::Commands(const char* entries, std::size_t length, int count) {
    for (int index = 0; index < count; ++index, entries += length)
        add(stripped_string(entries, length));
}

ArgumentList::ArgumentList(const char* entries, std::size_t length, std::size_t stride) {
    if (means_no_arguments(entries))
        return;
    for (;; entries += stride * length) {
        std::string word = stripped_string(entries, length);
        if (word.empty())
            return;
        add(std::move(word));
    }
}

ArgumentLists::ArgumentLists(const char* entries, std::size_t length, int count) {
    if (means_no_arguments(entries))
        return;
    for (int row = 0; row < count; ++row, entries += length)
        pointers_.push_back(lists_.emplace_back(entries, length, count).get());
}

} // namespace cohort::fortran
