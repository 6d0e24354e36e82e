#include "wrappers/promotion.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "common/environment.hpp"
#include "wrappers/parse_tree.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

namespace cohort::tools {
namespace {

struct TypedBuffer {
    std::string_view function;
    std::size_t buffer; ///< Positions among its arguments.
    std::size_t datatype;
};

constexpr auto typed_buffers = std::to_array<TypedBuffer>({
#include "typed_buffers.inc"
});

struct IntrinsicType {
    MPI_Datatype handle;
    std::string_view name;
    std::string_view type;
    int kind;
};

/// The datatypes whose Fortran type some option can change.
const IntrinsicType* promotable_type(int handle) {
    static const std::array<IntrinsicType, 14> types{{
        {MPI_INTEGER, "MPI_INTEGER", "INTEGER", 4},
        {MPI_INTEGER4, "MPI_INTEGER4", "INTEGER", 4},
        {MPI_2INTEGER, "MPI_2INTEGER", "INTEGER", 4},
        {MPI_LOGICAL, "MPI_LOGICAL", "LOGICAL", 4},
        {MPI_REAL, "MPI_REAL", "REAL", 4},
        {MPI_REAL4, "MPI_REAL4", "REAL", 4},
        {MPI_2REAL, "MPI_2REAL", "REAL", 4},
        {MPI_DOUBLE_PRECISION, "MPI_DOUBLE_PRECISION", "REAL", 8},
        {MPI_REAL8, "MPI_REAL8", "REAL", 8},
        {MPI_2DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION", "REAL", 8},
        {MPI_COMPLEX, "MPI_COMPLEX", "COMPLEX", 4},
        {MPI_COMPLEX8, "MPI_COMPLEX8", "COMPLEX", 4},
        {MPI_DOUBLE_COMPLEX, "MPI_DOUBLE_COMPLEX", "COMPLEX", 8},
        {MPI_COMPLEX16, "MPI_COMPLEX16", "COMPLEX", 8},
    }};
    const auto* found = std::ranges::find(
        types, handle, [](const IntrinsicType& type) { return reinterpret_cast<std::intptr_t>(type.handle); });
    return found == types.end() ? nullptr : found;
}

bool promotes(std::string_view option) {
    return option.starts_with("-fdefault-real-") || option == "-fdefault-integer-8" ||
           option == "-finteger-4-integer-8" || option.starts_with("-freal-4-") || option.starts_with("-freal-8-");
}

/// Failures are passed over, since the real compilation reports them.
std::string parse_tree(std::vector<std::string> command) {
    command.insert(command.end(), {"-fsyntax-only", "-fdump-fortran-original"});
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        fail_system("make a pipe");
    const Descriptor reader(ends[0]);
    Descriptor writer(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, writer.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const std::vector<char*> words = c_strings(command);
    pid_t child = 0;
    const bool started = posix_spawnp(&child, words.front(), &actions, nullptr, words.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    writer = {};

    std::string text;
    std::array<char, 65536> block{};
    for (ssize_t length = 0; (length = read(reader.get(), block.data(), block.size())) > 0;)
        text.append(block.data(), length);
    int status = 0;
    return started && waitpid(child, &status, 0) == child && status == 0 ? text : "";
}

/// "mpi_send" for "pmpi_send", "mpi_send_f08ts" and "cohort_mpi_send_f08ts".
std::string_view generic_name(std::string_view callee) {
    for (const std::string_view prefix : {"cohort_", "p"})
        if (callee.starts_with(prefix))
            callee.remove_prefix(prefix.size());
    return callee.substr(0, callee.find("_f08"));
}

/// A description of each call that passes a variable with a datatype of another kind.
///
/// A procedure that also passes it with some other datatype probably chooses between them, as in `IF (wp == 4)`.
std::vector<std::string> mismatches(const std::vector<FortranCall>& calls) {
    using Variable = std::pair<std::string, std::string>;
    std::map<Variable, std::string> wrong;
    std::set<Variable> right;
    for (const FortranCall& call : calls) {
        const std::string_view callee = generic_name(call.callee);
        for (const auto& [function, buffer_at, datatype_at] : typed_buffers) {
            if (!equal_ignoring_case(function, callee) || datatype_at >= call.arguments.size())
                continue;
            const ActualArgument& buffer = call.arguments[buffer_at];
            const std::optional<int> handle = call.arguments[datatype_at].value;
            const IntrinsicType* type = handle ? promotable_type(*handle) : nullptr;
            const bool is_special = buffer.variable.starts_with("mpi_"); // MPI_IN_PLACE and its like.
            if (type && !is_special && buffer.type == type->type && buffer.kind != type->kind)
                wrong.try_emplace({call.caller, buffer.variable},
                                  fmt::format("{} passes {}, which is {}({}), to {} as {}, which is {}({})",
                                              call.caller, buffer.variable, buffer.type, buffer.kind, function,
                                              type->name, type->type, type->kind));
            else if (handle)
                right.emplace(call.caller, buffer.variable);
        }
    }
    std::vector<std::string> descriptions;
    for (const auto& [variable, description] : wrong)
        if (!right.contains(variable))
            descriptions.push_back(description);
    return descriptions;
}

} // namespace

void check_promoted_buffers(std::span<const std::string> command) {
    std::vector<std::string> options;
    std::ranges::copy_if(command, std::back_inserter(options), promotes);
    if (options.empty())
        return;
    const std::vector<std::string> found = mismatches(calls_in(parse_tree({command.begin(), command.end()})));
    for (const std::string& description : found)
        warn("{}", description);
    if (!found.empty())
        fail(MPI_ERR_TYPE,
             "MPI's datatypes keep their sizes under {}; name one of the variable's size, such as MPI_REAL8",
             join(options, " "));
}

} // namespace cohort::tools
