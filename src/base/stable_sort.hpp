/// In place of std::ranges::stable_sort, for which Clang warns of a deprecation within libstdc++ 12.
#pragma once

#include <algorithm>
#include <iterator>
#include <list>
#include <vector>

namespace cohort {

template <class T, class KeyOf>
void stable_sort_by(std::vector<T>& items, const KeyOf& key_of) {
    std::list<T> sorted(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    sorted.sort([&](const T& left, const T& right) { return key_of(left) < key_of(right); });
    std::ranges::move(sorted, items.begin());
}

} // namespace cohort
