/// Partitioned sends and receives. The partitions travel together, as one message, once all are ready.
#include "api/buffer.hpp"
#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "api/raise.hpp"
#include "base/arithmetic.hpp"
#include "p2p/receive.hpp"
#include "p2p/request.hpp"
#include "p2p/send.hpp"

#include <vector>

namespace cohort::api {
namespace {

/// Requests pair up in the order in which they were made, and never match ordinary messages. So each pair gets a tag of
/// its own in the internal matching context.
Tag tag_for_pair(Communicator& comm, int peer, int tag, bool sends) {
    return partitioned_tag(comm.partitioned_requests[{peer, tag, sends}]++, tag);
}

class Partitioned : public Request {
public:
    Partitioned(Communicator& comm, const void* buf, int partitions, Count count, const Datatype& type, int peer,
                int tag, bool sends)
        : Request(&comm, Life::persistent), comm_(comm), type_(&type), partitions_(partitions), peer_(peer) {
        const Count elements =
            checked_product(not_negative(partitions, "partitions", MPI_ERR_ARG), not_negative(count, "count"));
        buffer_ = checked_buffer(buf, elements, type, "buf");
        if (tag < 0)
            reject_tag(tag, "");
        if (peer == MPI_PROC_NULL)
            return;
        if (!is_peer(comm, peer))
            reject_rank(comm, sends ? "destination" : "source", peer);
        tag_ = tag_for_pair(comm, peer, tag, sends);
    }

    bool may_be_abandoned() const override { return false; }

    void check_partition(int partition) const {
        if (partition < 0 || partition >= partitions_)
            fail(MPI_ERR_ARG, "there is no partition {}: the request has {}, counted from 0", partition, partitions_);
    }

protected:
    Communicator& comm_;
    Buffer buffer_{};
    Ref<const Datatype> type_;
    int partitions_;
    int peer_;
    Tag tag_ = 0;
};

class PartitionedSend final : public Partitioned {
public:
    using Partitioned::Partitioned;

    void start() override {
        ready_.assign(partitions_, false);
        unready_ = partitions_;
        filling_.start();
        send_if_ready();
    }

    void mark_ready(int partition) {
        check_partition(partition);
        if (!active)
            fail(MPI_ERR_REQUEST, "the request has not been started");
        if (ready_[partition])
            fail(MPI_ERR_ARG, "partition {} is ready already", partition);
        ready_[partition] = true;
        --unready_;
        send_if_ready();
    }

private:
    /// The wait for the partitions. A fault ends it, since the program may then never make the rest ready.
    class Filling final : public Operation {
    public:
        explicit Filling(PartitionedSend& send) : Operation(&send.completion), send_(send) {}

        void start() {
            completion->expect();
            if (send_.peer_ == MPI_PROC_NULL || !settings().fault_tolerance)
                return;
            track();
            const ProcessId peer = send_.comm_.peers.processes[send_.peer_];
            if (const Error* interruption = send_.comm_.context.internal.interruption_of(send_.tag_))
                fail(*interruption);
            else if (engine().processes.has_failed(peer))
                fail(engine().processes.peer(peer).error());
        }

    private:
        Description describe() const override {
            return {.kind = Kind::send,
                    .peer = send_.comm_.peers.processes[send_.peer_],
                    .context =
                        static_cast<std::uint64_t>(internal_matching_id(send_.comm_.peers.contexts[send_.peer_])),
                    .tag = send_.tag_,
                    .bytes = send_.buffer_.bytes(),
                    .own_context = static_cast<std::uint64_t>(send_.comm_.context.internal.id)};
        }
        void interrupt(const Error& error) override { fail(error); }
        bool needs_progress() const override { return false; }

        PartitionedSend& send_;
    };

    void send_if_ready() {
        if (unready_ > 0 || completion.is_done())
            return;
        if (peer_ != MPI_PROC_NULL) {
            const Membership& peers = comm_.peers;
            start_send({peers.processes[peer_], number(engine().global_self),
                        internal_matching_id(peers.contexts[peer_]), tag_, &comm_.context.internal},
                       buffer_, completion);
        }
        filling_.complete();
    }

    Filling filling_{*this};
    std::vector<bool> ready_;
    int unready_ = 0;
};

class PartitionedReceive final : public Partitioned {
public:
    using Partitioned::Partitioned;

    void start() override {
        if (peer_ == MPI_PROC_NULL)
            return describe_no_message(&status);
        const Pattern pattern{number(engine().processes.name_of(comm_.peers.processes[peer_]).global_id()), tag_};
        start_receive(comm_.context.internal, pattern, buffer_, completion, &status);
    }

    /// The message's envelope has a process id and an internal tag, so the status needs the program's rank and tag.
    void query() override {
        if (peer_ != MPI_PROC_NULL)
            describe_message(&status, peer_, user_tag_of(tag_), bytes_in(status));
    }
};

template <typename Side, typename Body>
void with_partitioned(Request& request, const char* constructor, const Body& body) {
    raise_errors_on(request.owner, [&] {
        auto* side = dynamic_cast<Side*>(&request);
        if (!side)
            fail(MPI_ERR_REQUEST, "the request was not made by {}", constructor);
        body(*side);
    });
}

} // namespace

void Psend_init(const void* buf, int partitions, Count count, const Datatype& type, int destination, int tag,
                Communicator& comm, const Info* /*hints*/, MPI_Request& request) {
    store_handle(request, make<PartitionedSend>(comm, buf, partitions, count, type, destination, tag, true));
}

void Precv_init(void* buf, int partitions, Count count, const Datatype& type, int source, int tag, Communicator& comm,
                const Info* /*hints*/, MPI_Request& request) {
    store_handle(request, make<PartitionedReceive>(comm, buf, partitions, count, type, source, tag, false));
}

void Pready_range(int first, int last, Request& request) {
    with_partitioned<PartitionedSend>(request, "MPI_Psend_init", [&](PartitionedSend& send) {
        send.check_partition(last);
        for (int partition = first; partition <= last; ++partition)
            send.mark_ready(partition);
    });
}

void Pready(int partition, Request& request) {
    Pready_range(partition, partition, request);
}

void Pready_list(int length, Array<const int> partitions, Request& request) {
    with_partitioned<PartitionedSend>(request, "MPI_Psend_init", [&](PartitionedSend& send) {
        for (const int partition : partitions.first(length))
            send.mark_ready(partition);
    });
}

void Parrived(Request* request, int partition, int& flag) {
    flag = true;
    if (!request)
        return;
    with_partitioned<PartitionedReceive>(*request, "MPI_Precv_init", [&](const PartitionedReceive& receive) {
        receive.check_partition(partition);
        const auto has_arrived = [&] { return receive.completion.is_done(); };
        flag = has_arrived() || progress_and_test(has_arrived);
        if (const Error* error = receive.completion.error(); flag && error && error->is_fault()) {
            flag = false;
            throw Error(*error);
        }
    });
}

} // namespace cohort::api

#include "partitioned.inc"
