/// Making communicators.
#include "api/communicator_request.hpp"
#include "api/entry.hpp"
#include "api/group.hpp"
#include "api/raise.hpp"
#include "comm/connect.hpp"
#include "comm/construct.hpp"
#include "comm/hints.hpp"
#include "comm/locality.hpp"
#include "engine/engine.hpp"
#include "p2p/request.hpp"
#include "session/process_sets.hpp"

namespace cohort::api {
namespace {

constexpr std::string_view resource_key = "mpi_hw_resource_type";
constexpr std::string_view set_key = "mpi_pset_name";

int checked_color(int color) {
    if (color < 0 && color != MPI_UNDEFINED)
        fail(MPI_ERR_ARG, "color is {}, but must be MPI_UNDEFINED or not negative", color);
    return color;
}

int checked_tag(int tag) {
    return static_cast<int>(not_negative(tag, "tag", MPI_ERR_TAG));
}

std::string_view checked_label(std::string_view stringtag) {
    if (stringtag.size() >= MPI_MAX_STRINGTAG_LEN)
        fail(MPI_ERR_ARG, "stringtag has {} characters, but must have at most {}", stringtag.size(),
             MPI_MAX_STRINGTAG_LEN - 1);
    return stringtag;
}

void check_leader(int leader, const char* name, const Group& group, std::string_view where) {
    if (leader < 0 || leader >= group.size())
        fail(MPI_ERR_RANK, "{} {} is not in {}, which has ranks 0-{}", name, leader, where, group.size() - 1);
}

void store_handle_with_hints(MPI_Comm& result, const Ref<Communicator>& comm, const Info* info) {
    if (comm)
        accept_hints(*comm, info);
    store_handle(result, comm);
}

/// The program's callbacks need the copy's handle, to delete what they have copied if one of them fails.
void store_duplicate_handle(MPI_Comm& result, const Ref<Communicator>& copy, const Communicator& original,
                            const Info* info) {
    store_handle_with_hints(result, copy, info);
    try {
        copy->attributes.copy(*copy, original.attributes, original);
    } catch (const std::exception&) {
        release_handle(result);
        throw;
    }
}

class DuplicateRequest final : public CommunicatorRequest {
public:
    explicit DuplicateRequest(Communicator& original)
        : CommunicatorRequest(&original), duplication(begin_duplicate(original, CallMode::nonblocking)) {
        made = duplication.copy;
        made->set_provisional_members(original);
    }

    const Duplication duplication;
};

/// A rank whose hints name no resource or process set that it belongs to still takes part in the split.
Ref<Communicator> split_guided(Communicator& comm, int type, int key, const Info* info) {
    const auto resource_name = info ? info->hint(resource_key) : std::nullopt;
    const auto set_name = info && type == MPI_COMM_TYPE_RESOURCE_GUIDED ? info->hint(set_key) : std::nullopt;
    if (resource_name && set_name)
        fail(MPI_ERR_INFO, "info has both {} and {}, but only one can guide a split", resource_key, set_key);
    if (const auto resource = resource_name ? parse_resource(*resource_name) : std::nullopt)
        return split_by_resource(comm, *resource, key);
    if (const auto set = set_name ? find_process_set(*set_name) : std::nullopt)
        return split_by_set(comm, set->number, set->members, key);
    return split(comm, MPI_UNDEFINED, key);
}

Ref<Communicator> split_and_report_resource(Communicator& comm, int key, Info* info) {
    const auto [part, resource] = split_unguided(comm, key);
    if (part) {
        part->hints = make<Info>();
        part->hints->set(resource_key, resource_name(resource));
        if (info)
            info->set(resource_key, resource_name(resource));
    }
    return part;
}

Ref<Communicator> split_by_type(Communicator& comm, int type, int key, Info* info) {
    switch (type) {
    case MPI_UNDEFINED: return split(comm, MPI_UNDEFINED, key);
    case MPI_COMM_TYPE_SHARED: return split_by_resource(comm, Resource::host, key);
    case MPI_COMM_TYPE_HW_GUIDED:
    case MPI_COMM_TYPE_RESOURCE_GUIDED: return split_guided(comm, type, key, info);
    case MPI_COMM_TYPE_HW_UNGUIDED: return split_and_report_resource(comm, key, info);
    default: fail(MPI_ERR_ARG, "split_type is {}, but must be MPI_UNDEFINED or one of MPI_COMM_TYPE_*", type);
    }
}

/// What a communicator that has no parent takes from the arguments of its constructor.
struct InitialState {
    InitialState(const GroupObject& group, const Info* hints, ErrorHandler* handler)
        : session(group.session), info(hints),
          error_handler(&first_error_handler(handler, ErrorHandler::Target::communicator)) {}

    void store_handle(MPI_Comm& result, const Ref<Communicator>& comm) const {
        if (comm) {
            comm->session = session;
            comm->error_handler = error_handler;
        }
        store_handle_with_hints(result, comm, info);
    }

    Ref<Session> session;
    const Info* info;
    Ref<ErrorHandler> error_handler;
};

} // namespace

void Comm_dup_with_info(Communicator& comm, const Info* info, MPI_Comm& result) {
    store_duplicate_handle(result, duplicate(comm), comm, info);
}

void Comm_dup(Communicator& comm, MPI_Comm& result) {
    Comm_dup_with_info(comm, nullptr, result);
}

void Comm_idup_with_info(Communicator& comm, const Info* info, MPI_Comm& result, MPI_Request& request_handle) {
    const Ref<DuplicateRequest> request = make<DuplicateRequest>(comm);
    const auto& [copy, task] = request->duplication;
    task.start(request->completion); // First, so that the others finish even if a callback fails here.
    try {
        store_duplicate_handle(result, copy, comm, info);
        store_handle(request_handle, request);
    } catch (const std::exception&) {
        if (!request->completion.is_done())
            request->abandon();
        throw;
    }
    request->hold_back_handle();
}

void Comm_idup(Communicator& comm, MPI_Comm& result, MPI_Request& request) {
    Comm_idup_with_info(comm, nullptr, result, request);
}

void Comm_split(Communicator& comm, int color, int key, MPI_Comm& result) {
    store_handle(result, split(comm, checked_color(color), key));
}

void Comm_split_type(Communicator& comm, int type, int key, Info* info, MPI_Comm& result) {
    store_handle_with_hints(result, split_by_type(comm, type, key, info), info);
}

void Comm_create(Communicator& comm, const GroupObject& group, MPI_Comm& result) {
    store_handle(result, create(comm, group.group));
}

void Comm_create_group(Communicator& comm, const GroupObject& group, int tag, MPI_Comm& result) {
    comm.require_one_group("this call");
    store_handle(result, create_among(comm, group.group, checked_tag(tag)));
}

void Comm_create_from_group(const GroupObject& group, std::string_view stringtag, const Info* info,
                            ErrorHandler* handler, MPI_Comm& result) {
    const InitialState initial(group, info, handler);
    initial.store_handle(result, create_from_group(group.group, checked_label(stringtag)));
}

void Intercomm_create(Communicator& local, int local_leader, MPI_Comm peer_comm, int remote_leader, int tag,
                      MPI_Comm& result) {
    local.require_one_group("this call");
    check_leader(local_leader, "local_leader", local.local.processes, local.description());
    const OpenBridge open = [&] {
        Communicator& peer = resolve(peer_comm, "peer_comm");
        check_leader(remote_leader, "remote_leader", peer.peers.processes, peer.description());
        if (local.local.processes.contains(peer.peers.processes[remote_leader]))
            fail(MPI_ERR_RANK, "remote_leader {} is in the local group, but the two groups must be disjoint",
                 remote_leader);
        return bridge_over_comm(peer, remote_leader, checked_tag(tag));
    };
    store_handle(result, connect(local, local_leader, open, Meeting::arranged));
}

void Intercomm_create_from_groups(const GroupObject& local, int local_leader, MPI_Group remote_group, int remote_leader,
                                  std::string_view stringtag, const Info* info, ErrorHandler* handler,
                                  MPI_Comm& result) {
    const InitialState initial(local, info, handler);
    if (local.group.empty() || remote_group == MPI_GROUP_EMPTY) {
        result = MPI_COMM_NULL;
        return;
    }
    if (!local.group.contains(engine().self))
        fail(MPI_ERR_GROUP, "the calling process is not in local_group");
    check_leader(local_leader, "local_leader", local.group, "local_group");
    const std::string_view label = checked_label(stringtag);

    const OpenBridge open = [&] {
        const Group& remote = resolve(remote_group, "remote_group").group;
        check_leader(remote_leader, "remote_leader", remote, "remote_group");
        check_disjoint(local.group, remote);
        return bridge_to_group(remote, remote_leader, label);
    };
    initial.store_handle(result, connect(local.group, local_leader, open, label));
}

void Intercomm_merge(Communicator& inter, int high, MPI_Comm& result) {
    if (!inter.is_inter())
        fail(MPI_ERR_COMM, "{} is an intracommunicator, and has no remote group to merge with", inter.description());
    store_handle(result, merge(inter, high != 0));
}

void Get_hw_resource_info(MPI_Info& result) {
    const Placement placement = current_placement();
    const Ref<Info> info = make<Info>();
    for (std::size_t index = 0; index < resource_types; ++index)
        if (const int instance = placement[Resource{index}]; instance != Placement::absent)
            info->set(resource_name(Resource{index}), instance == Placement::several ? "false" : "true");
    store_handle(result, info);
}

} // namespace cohort::api

#include "communicator_constructors.inc"
