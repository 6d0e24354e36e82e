#include "p2p/request.hpp"

#include <memory>

namespace cohort {

constinit List<Request::Abandoned> Request::abandoned_;

void Request::abandon() {
    const auto finish = [](void* argument) {
        const std::unique_ptr<Abandoned> abandoned(static_cast<Abandoned*>(argument));
        abandoned->unlink();
        abandoned->request->dispose();
        abandoned->request->throw_unless_fault(); // No call can return it now, so the standard makes it fatal.
    };
    auto* abandoned = new Abandoned;
    abandoned->request = this;
    abandoned_.push_back(*abandoned);
    completion.then(finish, abandoned);
}

} // namespace cohort
