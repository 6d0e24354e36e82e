#include "wrappers/promotion.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "common/environment.hpp"
#include "wrappers/datatype_flow.hpp"
#include "wrappers/signatures.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

namespace cohort::tools {
namespace {

struct PredefinedType {
    MPI_Datatype handle;
    std::string_view name;
    std::string_view type;
    int kind;
};

/// Null unless an option can promote the datatype's Fortran type, or structs often hold it beside such types.
const PredefinedType* predefined_type(int handle) {
    static const std::array<PredefinedType, 16> types{{
        {MPI_INTEGER, "MPI_INTEGER", "INTEGER", 4},
        {MPI_INTEGER4, "MPI_INTEGER4", "INTEGER", 4},
        {MPI_INTEGER8, "MPI_INTEGER8", "INTEGER", 8},
        {MPI_CHARACTER, "MPI_CHARACTER", "CHARACTER", 1},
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
        types, handle, [](const PredefinedType& type) { return reinterpret_cast<std::intptr_t>(type.handle); });
    return found == types.end() ? nullptr : found;
}

bool promotes(std::string_view option) {
    return option.starts_with("-fdefault-real-") || option == "-fdefault-integer-8" ||
           option == "-finteger-4-integer-8" || option.starts_with("-freal-4-") || option.starts_with("-freal-8-");
}

/// The kinds that the options give to variables which would otherwise have the datatype's type and kind.
std::set<int> promoted_kinds(const PredefinedType& datatype, std::span<const std::string> command) {
    const auto given = [&](const std::string& option) { return std::ranges::count(command, option) != 0; };
    const bool is_real = datatype.type == "REAL" || datatype.type == "COMPLEX";
    std::set<int> kinds;
    if (!is_real && datatype.kind == 4 &&
        (given("-fdefault-integer-8") || (datatype.type == "INTEGER" && given("-finteger-4-integer-8"))))
        kinds.insert(8);
    if (!is_real)
        return kinds;
    for (const int kind : {4, 8, 10, 16}) {
        if (given(fmt::format("-freal-{}-real-{}", datatype.kind, kind)))
            kinds.insert(kind);
        if (given(fmt::format("-fdefault-real-{}", kind)) && (datatype.kind == 4 || !given("-fdefault-double-8")))
            kinds.insert(datatype.kind == 4 ? kind : 16);
    }
    // -fdefault-real-8 with -freal-8-real-16 takes a REAL through both.
    for (const int kind : {10, 16})
        if (kinds.contains(8) && given(fmt::format("-freal-8-real-{}", kind)))
            kinds.insert(kind);
    return kinds;
}

/// gfortran's dump of the sources. Empty on failure, which the real compilation will report.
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

struct Mismatch {
    IntrinsicType held;
    const PredefinedType* named;
};

/// A mismatch if the buffer holds the promoted kind of the datatype's type, and not also the original kind.
std::optional<Mismatch> promotion_mismatch(const ActualArgument& buffer, const PredefinedType& datatype,
                                           std::span<const std::string> command) {
    const auto holds = [&](int kind) {
        return std::ranges::count(buffer.types, IntrinsicType{std::string(datatype.type), kind}) != 0;
    };
    for (const int kind : promoted_kinds(datatype, command))
        if (holds(kind) && !holds(datatype.kind))
            return Mismatch{{std::string(datatype.type), kind}, &datatype};
    return {};
}

/// Reports a mismatch only if none of the datatype's possible components could describe the promoted type.
std::optional<Mismatch> find_mismatch(const ActualArgument& buffer, const DatatypeOrigins& datatype,
                                      std::span<const std::string> command) {
    if (datatype.is_struct && !buffer.is_derived)
        return {}; // The buffer is just the first of several variables.
    std::optional<Mismatch> found;
    std::set<std::string_view> other_types;
    for (const int handle : datatype.predefined) {
        const PredefinedType* type = predefined_type(handle);
        if (!type)
            return {};
        if (const std::optional<Mismatch> mismatch = promotion_mismatch(buffer, *type, command))
            found = mismatch;
        else
            other_types.insert(type->type == "COMPLEX" ? "REAL" : type->type);
    }
    if (found && other_types.contains(found->held.name == "COMPLEX" ? "REAL" : std::string_view(found->held.name)))
        return {};
    return found;
}

/// Whether the count makes up for the smaller datatype, as when a REAL(8) is sent as two of MPI_REAL.
bool covers_exactly(const ActualArgument& buffer, std::optional<int> count, std::optional<int> items,
                    const Mismatch& mismatch) {
    if (buffer.is_derived || !buffer.elements || !count || !items || mismatch.held.kind % mismatch.named->kind != 0)
        return false;
    const std::int64_t sent = std::int64_t{*count} * *items * (mismatch.named->name.starts_with("MPI_2") ? 2 : 1);
    const int parts = mismatch.held.kind / mismatch.named->kind;
    return sent % parts == 0 && sent / parts == *buffer.elements;
}

/// A description of each call that passes a promoted variable with a datatype of its former kind.
///
/// A procedure that also passes it with some other datatype probably chooses between them, as in `IF (wp == 4)`.
std::vector<std::string> mismatches(const ParseTree& tree, std::span<const std::string> command) {
    using Variable = std::pair<std::string, std::string>;
    const DatatypeFlow flow(tree);
    std::map<Variable, std::string> wrong;
    std::set<Variable> right;
    for (const FortranCall& call : tree.calls) {
        const std::string_view callee = generic_name(call.callee);
        for (const auto& [function, buffer_at, datatype_at] : typed_buffers) {
            if (!equal_ignoring_case(function, callee) || datatype_at >= call.arguments.size())
                continue;
            const ActualArgument& buffer = call.arguments[buffer_at];
            const std::optional<DatatypeOrigins> datatype = flow.origins(call.arguments[datatype_at].values);
            if (!datatype || buffer.designator.starts_with("mpi_")) // MPI_IN_PLACE and its like.
                continue;
            const std::optional<Mismatch> found = find_mismatch(buffer, *datatype, command);
            const std::optional<int> count = call.arguments[datatype_at - 1].values.constant();
            if (!found)
                right.emplace(call.caller, buffer.designator);
            else if (!covers_exactly(buffer, count, datatype->items, *found))
                wrong.try_emplace({call.caller, buffer.designator},
                                  fmt::format("{} passes {}, which {} {}({}), to {} as {}{}, which is {}({})",
                                              call.caller, buffer.designator, buffer.is_derived ? "holds" : "is",
                                              found->held.name, found->held.kind, function,
                                              datatype->is_constructed ? "a datatype made of " : "", found->named->name,
                                              found->named->type, found->named->kind));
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
    const std::vector<std::string> found =
        mismatches(read_parse_tree(parse_tree({command.begin(), command.end()})), command);
    for (const std::string& description : found)
        warn("{}", description);
    if (!found.empty())
        fail(MPI_ERR_TYPE,
             "MPI's datatypes keep their sizes under {}; name one of the variable's size, such as MPI_REAL8",
             join(options, " "));
}

} // namespace cohort::tools
