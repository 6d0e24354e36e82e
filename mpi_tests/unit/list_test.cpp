#include "base/list.hpp"
#include "support/catch.hpp"

#include <array>
#include <vector>

using namespace cohort;

TEST_CASE("a list keeps its order when elements leave during iteration") {
    struct Item : Hook<> {
        int value = 0;
    };
    std::array<Item, 5> items;
    List<Item> list;
    for (int value = 0; Item & item : items) {
        item.value = value++;
        list.push_back(item);
    }

    for (Item& item : list)
        if (item.value % 2 == 0)
            item.unlink();

    std::vector<int> left;
    while (!list.empty())
        left.push_back(list.pop_front().value);
    CHECK(left == std::vector{1, 3});
}
