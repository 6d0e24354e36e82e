/// What the ranks of a file share: the shared file pointer, and the lock of atomic mode.
///
/// Both are in a window, so they need neither a file nor a file lock, and work while the other ranks compute.
#pragma once

#include "io/storage.hpp"
#include "rma/window.hpp"

namespace cohort::io {

class SharedState {
public:
    /// Collective. The pointer has no value yet.
    explicit SharedState(Communicator& parent);
    /// Collective.
    void close();

    /// The same members as the parent has, for the file's own messages.
    const Ref<Communicator>& comm() const { return window_->comm; }

    // Each is atomic, and returns the pointer's old value.
    Count pointer() { return update_pointer(MPI_NO_OP, 0); }
    Count advance_pointer(Count etypes) { return update_pointer(MPI_SUM, etypes); }
    Count exchange_pointer(Count etypes) { return update_pointer(MPI_REPLACE, etypes); }

    /// Holds the lock for a scope: alone for a write, and with other ranks that read for a read.
    class Exclusion {
    public:
        Exclusion(SharedState& state, Direction direction);
        ~Exclusion();
        Exclusion(const Exclusion&) = delete;
        Exclusion& operator=(const Exclusion&) = delete;

    private:
        SharedState& state_;
    };

private:
    Count update_pointer(MPI_Op op, Count operand);

    Ref<Window> window_;
    bool is_locked_here_ = false; ///< A window's lock belongs to a process, whose threads must take turns with it.
};

} // namespace cohort::io
