#include "p2p/operations.hpp"

#include "p2p/context.hpp"
#include "p2p/receive.hpp"
#include "progress/wait.hpp"
#include "runtime/abort.hpp"

namespace cohort {
namespace {

/// Collects them first, since acting on one takes it out of its list.
template <typename Test>
std::vector<Operation*> operations_for_which(const Test& test) {
    std::vector<Operation*> found;
    const auto consider = [&](Operation& operation) {
        if (test(operation))
            found.push_back(&operation);
    };
    for (const Context* context : Context::all())
        if (context)
            for (const MatchingContext* matching : {&context->user, &context->internal})
                matching->for_each_posted([&](PostedReceive& posted) { consider(Receive::from(posted)); });
    for (Operation& operation : Operation::tracked())
        if (operation.describe().kind != Operation::Kind::receive)
            consider(operation);
    return found;
}

} // namespace

std::vector<Operation*> all_operations() {
    return operations_for_which([](const Operation&) { return true; });
}

void fail_operations_with(ProcessId process, const Error& error) {
    for (Operation* operation : operations_for_which([&](const Operation& each) { return each.fails_with(process); }))
        operation->fail(error);
}

void interrupt_operations(const MatchingContext& matching,
                          const std::function<const Error*(const Operation::Description&)>& reason) {
    const auto id = static_cast<std::uint64_t>(matching.id);
    for (Operation* operation :
         operations_for_which([&](const Operation& each) { return each.describe().own_context == id; }))
        if (const Error* error = reason(operation->describe()))
            operation->interrupt(*error);
}

void apply_interruptions(MatchingContext& matching) {
    interrupt_operations(matching,
                         [&](const Operation::Description& each) { return matching.interruption_of(each.tag); });
    for (UnexpectedMessage& message : matching.unexpected())
        if (matching.interruption_of(message.header.tag))
            discard_unexpected(matching, message);
    ProbedMessage::apply_interruptions(matching);
}

void cancel_and_wait(Completion& completion) try {
    for (Operation* operation :
         operations_for_which([&](const Operation& each) { return each.completion == &completion; }))
        operation->cancel();
    wait_until([&] { return completion.is_done(); });
} catch (const std::exception&) { // There is no memory even for this, and the operations cannot be left as they are.
    abort_job_over_exception();
}

} // namespace cohort
