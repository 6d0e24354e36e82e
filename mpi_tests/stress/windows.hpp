/// The stress test's one-sided step.
///
/// A window is a row of fields. In one epoch a field serves one purpose, so its contents do not depend on the timing,
/// and every rank can keep a model of every rank's part.
#pragma once

#include "stress/context.hpp"

namespace stress {

class Window {
public:
    explicit Window(Context& context) : context_(context), script_(context.script), bases_(context.size()) {
        field_bytes_ = (script_.bytes(most_bytes) + 16) / 8 * 8;
        const int bytes = fields * field_bytes_;
        for (int rank = 0; rank < context.size(); ++rank) {
            Bytes& part = model_.emplace_back();
            for (int field = 0; field < fields; ++field)
                append(part, content(script_.next(), field_bytes_));
        }

        own_memory_.resize(bytes);
        memory_ = own_memory_.data();
        if (const int flavor = script_.below(4); flavor == 0) {
            MPI_Win_create(memory_, bytes, 1, MPI_INFO_NULL, context.comm, &window_);
        } else if (flavor == 1) {
            MPI_Win_create_dynamic(MPI_INFO_NULL, context.comm, &window_);
            if (window_ != MPI_WIN_NULL)
                MPI_Win_attach(window_, memory_, bytes);
            MPI_Get_address(memory_, &bases_[context.rank]);
            MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, bases_.data(), 1, MPI_AINT, context.comm);
        } else {
            MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, context.comm, &memory_, &window_);
        }
        faults().guard(window_);
        is_usable_ = faults().have_spared(context.comm);
        if (is_usable_)
            with_own_part([&] { std::ranges::copy(model_[context.rank], memory_); });
    }
    Window(const Window&) = delete;

    bool is_usable() const { return is_usable_; }
    void free() {
        if (window_ != MPI_WIN_NULL)
            MPI_Win_free(&window_);
    }

    void play_epoch() {
        MPI_Group everybody = MPI_GROUP_NULL;
        MPI_Win_get_group(window_, &everybody);
        locks_each_ = false;
        const int synchronization = script_.below(4);
        const bool is_passive = synchronization >= 2;
        const Absence absence(context_, is_passive && script_.one_in(3));
        switch (synchronization) {
        case 0:
            MPI_Win_fence(0, window_);
            use_fields();
            MPI_Win_fence(MPI_MODE_NOSUCCEED, window_);
            break;
        case 1:
            MPI_Win_post(everybody, 0, window_);
            MPI_Win_start(everybody, 0, window_);
            use_fields();
            MPI_Win_complete(window_);
            MPI_Win_wait(window_);
            break;
        case 2:
            MPI_Win_lock_all(0, window_);
            absence.stay_away();
            use_fields();
            MPI_Win_unlock_all(window_);
            break;
        default:
            locks_each_ = true;
            absence.stay_away();
            use_fields();
        }
        absence.release();
        MPI_Group_free(&everybody);
        for (const auto& check : std::exchange(checks_, {}))
            check();
        MPI_Barrier(context_.comm);
        with_own_part([&] { expect_equal(memory_, model_[context_.rank], "a window"); });
    }

private:
    static constexpr int fields = 3;

    struct Field {
        int target;
        MPI_Aint displacement;
        char* model;
    };

    void with_own_part(const std::function<void()>& access) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, context_.rank, 0, window_);
        access();
        MPI_Win_unlock(context_.rank, window_);
        MPI_Barrier(context_.comm);
    }

    void use_fields() {
        context_.process.maybe_leave_pending();
        for (int target = 0; target < context_.size(); ++target) {
            for (int offset = 0; offset < fields * field_bytes_; offset += field_bytes_) {
                const auto use = script_.pick({&Window::put, &Window::get, &Window::accumulate, &Window::draw_tickets,
                                               locks_each_ ? &Window::count_under_lock : &Window::swap});
                (this->*use)({target, bases_[target] + offset, &model_[target][offset]});
            }
        }
        context_.process.maybe_leave_pending();
    }

    /// Runs `operation` on `origin` alone.
    void from(int origin, const Field& field, const std::function<void()>& operation, bool exclusively = false) {
        if (context_.rank != origin)
            return;
        context_.process.maybe_go_away();
        const bool is_exclusive = exclusively || context_.process.local_random.one_in(2);
        if (locks_each_)
            MPI_Win_lock(is_exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, field.target, 0, window_);
        operation();
        context_.process.maybe_go_away();
        if (locks_each_)
            MPI_Win_unlock(field.target, window_);
    }

    void put(const Field& field) {
        const int bytes = script_.bytes(field_bytes_ / 2);
        const Bytes data = content(script_.next(), bytes);
        const Layout there(script_, bytes);
        there.scatter(data, field.model);
        from(context_.any_rank(), field, [&] {
            const auto here = std::make_shared<Buffer>(context_.process.local_random, bytes, data);
            MPI_Put(here->data(), here->count, here->type, field.target, field.displacement, there.count, there.type,
                    window_);
            checks_.emplace_back([here, data] { here->expect(data, "the source of a put"); });
        });
    }

    void get(const Field& field) {
        const int bytes = script_.bytes(field_bytes_ / 2);
        const Layout there(script_, bytes);
        from(context_.any_rank(), field, [&] {
            const auto here = std::make_shared<Buffer>(context_.process.local_random, bytes);
            MPI_Get(here->data(), here->count, here->type, field.target, field.displacement, there.count, there.type,
                    window_);
            checks_.emplace_back([here, data = there.gather(field.model)] { here->expect(data, "a get"); });
        });
    }

    void accumulate(const Field& field) {
        const Reduction reduction = any_predefined_reduction(script_);
        for (int left = script_.below(4); left > 0; --left) {
            const int count = script_.bytes(field_bytes_) / int{sizeof(Word)};
            const auto operand = std::make_shared<Bytes>(content(script_.next(), count * int{sizeof(Word)}));
            reduction.apply(operand->data(), field.model, operand->size());
            from(context_.any_rank(), field, [&] {
                MPI_Accumulate(operand->data(), count, MPI_UINT32_T, field.target, field.displacement, count,
                               MPI_UINT32_T, reduction.op, window_);
                checks_.emplace_back([operand] {});
            });
        }
    }

    /// Adds to the model's first Word, and returns what it was.
    static Word advance(const Field& field, Word step) {
        Word old = 0;
        std::memcpy(&old, field.model, sizeof old);
        step += old;
        std::memcpy(field.model, &step, sizeof step);
        return old;
    }

    /// Each rank adds 1, and no two may see the same number.
    void draw_tickets(const Field& field) {
        static constexpr Word one = 1;
        const Word first = advance(field, context_.size());
        const auto ticket = std::make_shared<Word>();
        from(context_.rank, field, [&] {
            MPI_Fetch_and_op(&one, ticket.get(), MPI_UINT32_T, field.target, field.displacement, MPI_SUM, window_);
        });
        checks_.emplace_back([this, first, ticket] {
            std::vector<Word> places(context_.size());
            *ticket -= first;
            MPI_Allgather(ticket.get(), 1, MPI_UINT32_T, places.data(), 1, MPI_UINT32_T, context_.comm);
            for (int place = 0; place < context_.size(); ++place)
                expect_equal(std::ranges::count(places, Word(place)), 1, "the number of ranks with one ticket");
        });
    }

    void swap(const Field& field) {
        const bool succeeds = script_.one_in(2);
        const Word old = advance(field, succeeds ? 7 : 0);
        from(context_.any_rank(), field, [&] {
            const auto words = std::make_shared<std::array<Word, 3>>(std::array{old + 7, succeeds ? old : ~old, ~old});
            auto& [desired, compared, result] = *words;
            MPI_Compare_and_swap(&desired, &compared, &result, MPI_UINT32_T, field.target, field.displacement, window_);
            checks_.emplace_back([words, old] { expect_equal(words->back(), old, "the result of a swap"); });
        });
    }

    /// Each rank reads, adds 1 and writes back, which loses counts unless the lock excludes the others.
    void count_under_lock(const Field& field) {
        advance(field, context_.size());
        Word count = 0;
        const auto increment = [&] {
            MPI_Get(&count, 1, MPI_UINT32_T, field.target, field.displacement, 1, MPI_UINT32_T, window_);
            MPI_Win_flush(field.target, window_);
            context_.process.maybe_go_away();
            MPI_Put(&++count, 1, MPI_UINT32_T, field.target, field.displacement, 1, MPI_UINT32_T, window_);
        };
        from(context_.rank, field, increment, /*exclusively=*/true);
    }

    Context& context_;
    Random& script_;
    int field_bytes_ = 0;
    std::vector<Bytes> model_;
    std::vector<MPI_Aint> bases_;
    Bytes own_memory_;
    char* memory_ = nullptr;
    MPI_Win window_ = MPI_WIN_NULL;
    bool is_usable_ = false;
    bool locks_each_ = false;
    std::vector<std::function<void()>> checks_; ///< For the end of the epoch. They keep the origin's buffers alive.
};

inline void use_window(Context& context) {
    Window window(context);
    for (int left = 1 + context.script.below(3); left > 0 && window.is_usable(); --left)
        window.play_epoch();
    window.free();
}

} // namespace stress
