/// What an MPI_Request names: operations that have been started, or the arguments with which a persistent request
/// starts them.
#pragma once

#include "base/pool.hpp"
#include "objects/error_handler.hpp"
#include "p2p/status.hpp"
#include "progress/completion.hpp"
#include "progress/wait.hpp"

namespace cohort {

class Request : public Object, public Pooled {
public:
    enum class Life : std::uint8_t { single, persistent };

    explicit Request(ErrorHandlerOwner* belongs_to, Life lifetime = Life::single)
        : life(lifetime), active(lifetime == Life::single), owner(belongs_to) {}

    /// Starts the operations of a persistent request, which `completion` counts.
    virtual void start() {}
    /// May do nothing, since the operations then just complete as usual.
    virtual void cancel() {}
    /// Brings `status` up to date, once the completion is done. May record an error.
    virtual void query() {}
    /// Called once for a single request, when it is done and the program has let go of it. May record an error.
    virtual void dispose() {}
    /// Whether it may be freed or cancelled while it is active.
    virtual bool may_be_abandoned() const { return true; }
    virtual bool is_collective() const { return false; }
    /// Whether a peer may be waiting for it, as for a send, so that finalizing must complete it even if it was freed.
    virtual bool peer_depends_on_it() const { return false; }

    /// Null unless it is a wildcard receive that stays pending, although a possible sender has failed.
    virtual const Error* pending_failure() const { return nullptr; }

    /// For one that the program has freed. It learns of a failure from its other operations.
    void throw_unless_fault() {
        if (!completion.error() || !completion.error()->is_fault())
            completion.throw_if_failed();
    }

    /// Keeps a request that has no handle any more until it is done, which it must not be yet.
    virtual void abandon();
    /// Waits for the abandoned requests for which `matters(request)` holds.
    template <typename Test>
    static void wait_for_abandoned(const Test& matters) {
        wait_until([&] {
            for (const Abandoned& abandoned : abandoned_)
                if (matters(*abandoned.request))
                    return false;
            return true;
        });
    }

    const Life life;
    bool active;
    Completion completion;
    MPI_Status status = empty_status;
    const Ref<ErrorHandlerOwner> owner; ///< Gets the errors, and stays alive until the operations are over.

private:
    struct Abandoned : Hook<>, Pooled {
        Ref<Request> request;
    };

    static constinit List<Abandoned> abandoned_;
};

} // namespace cohort
