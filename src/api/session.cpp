/// Sessions and their process sets.
#include "session/session.hpp"

#include "api/checked_call.hpp"
#include "api/entry.hpp"
#include "api/group.hpp"
#include "api/raise.hpp"
#include "comm/communicator.hpp"
#include "comm/hints.hpp"
#include "runtime/launcher.hpp"
#include "session/process_sets.hpp"
#include "tool/events.hpp"

#include <algorithm>
#include <array>

namespace cohort::api {
namespace {

struct ThreadLevel {
    int value;
    std::string_view name;
};

constexpr std::array<ThreadLevel, 4> thread_levels{{
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
}};

std::optional<int> requested_thread_level(const Info* info) {
    const std::optional<std::string_view> name = info ? info->hint("thread_level") : std::nullopt;
    if (!name)
        return std::nullopt;
    const auto* level = std::ranges::find(thread_levels, *name, &ThreadLevel::name);
    if (level == thread_levels.end())
        fail(MPI_ERR_INFO_VALUE,
             "thread_level is \"{}\", but must be MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED or "
             "MPI_THREAD_MULTIPLE",
             *name);
    return level->value;
}

/// A program that has asked for nothing cannot count on several threads at once.
int default_thread_level() {
    const Communicator* world = find(MPI_COMM_WORLD);
    const int provided = world ? world->session->thread_level : MPI_THREAD_SINGLE;
    return std::max<int>(provided, MPI_THREAD_SERIALIZED);
}

} // namespace

void Session_init(const Info* info, ErrorHandler* handler, MPI_Session& result) {
    const int thread_level = requested_thread_level(info).value_or(default_thread_level());
    Launcher::get(); // The launcher chooses the initial handler.
    store_handle(result, open_session(&first_error_handler(handler, ErrorHandler::Target::session), thread_level));
    Lifetime::count_opened_session();
}

void Session_finalize(MPI_Session& handle) {
    const Ref<Session> session = &resolve(handle, "session");
    check_before_finalizing(nullptr);
    release_handle(handle); // At once, since closing drops the lock and must happen only once.
    const tool::Silence silence(Lifetime::open_sessions == 1);
    close_session(*session);
    Lifetime::count_closed_session();
}

void Session_get_info(const Session& session, MPI_Info& result) {
    const Ref<Info> info = make<Info>();
    info->set("thread_level", std::ranges::find(thread_levels, session.thread_level, &ThreadLevel::value)->name);
    report_memory_kinds(*info);
    store_handle(result, info);
}

void Session_get_num_psets(const Session& /*session*/, const Info* /*hints*/, int& count) {
    count = static_cast<int>(own_process_sets().size());
}

void Session_get_nth_pset(const Session& /*session*/, const Info* /*hints*/, int n, int& pset_len, char* pset_name) {
    const std::vector<std::string> names = own_process_sets();
    if (n < 0 || n >= std::ssize(names))
        fail(MPI_ERR_ARG, "n is {}, but this process belongs to process sets 0-{}", n, names.size() - 1);
    copy_string(names[n], pset_name, not_negative(pset_len, "pset_len", MPI_ERR_ARG), "pset_name");
    pset_len = static_cast<int>(names[n].size()) + 1;
}

void Session_get_pset_info(const Session& /*session*/, std::string_view pset_name, MPI_Info& result) {
    const Ref<Info> info = make<Info>();
    info->set("mpi_size", std::to_string(members_of_set(pset_name).size()));
    store_handle(result, info);
}

void Group_from_session_pset(Session& session, std::string_view pset_name, MPI_Group& result) {
    store_group_handle(result, members_of_set(pset_name), &session);
}

} // namespace cohort::api

#include "session.inc"
