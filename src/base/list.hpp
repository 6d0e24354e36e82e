/// An intrusive doubly linked list: no allocation, and an element leaves it in constant time.
///
/// An element derives from one Hook for each list that it can be in at the same time, told apart by `Tag`. The list
/// does not own its elements, and neither may move while linked.
#pragma once

#include <cassert>

namespace cohort {

template <typename Tag = void>
struct Hook {
    Hook* previous = nullptr;
    Hook* next = nullptr;

    bool is_linked() const { return next != nullptr; }

    void unlink() {
        assert(is_linked());
        previous->next = next;
        next->previous = previous;
        next = nullptr;
    }
};

template <typename T, typename Tag = void>
class List {
public:
    List() = default;
    List(const List&) = delete;
    List& operator=(const List&) = delete;

    bool empty() const { return ends_.next == &ends_; }
    bool has_several() const { return ends_.next != ends_.previous; }
    T& front() const {
        assert(!empty());
        return static_cast<T&>(*ends_.next);
    }

    void push_back(T& element) {
        Hook<Tag>& hook = element;
        assert(!hook.is_linked());
        hook.previous = ends_.previous;
        hook.next = &ends_;
        ends_.previous->next = &hook;
        ends_.previous = &hook;
    }

    T& pop_front() {
        T& element = front();
        remove(element);
        return element;
    }

    static bool contains(const T& element) { return static_cast<const Hook<Tag>&>(element).is_linked(); }
    static void remove(T& element) { static_cast<Hook<Tag>&>(element).unlink(); }

    /// The current element may be removed while iterating, but no other.
    struct Iterator {
        Hook<Tag>* current;
        Hook<Tag>* following;

        T& operator*() const { return static_cast<T&>(*current); }
        void operator++() { *this = {following, following->next}; }
        bool operator==(const Hook<Tag>* end) const { return current == end; }
    };
    Iterator begin() const { return {ends_.next, ends_.next->next}; }
    const Hook<Tag>* end() const { return &ends_; }

private:
    Hook<Tag> ends_{&ends_, &ends_};
};

} // namespace cohort
