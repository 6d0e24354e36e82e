/// Remembers where each handle was made, in order to say at the end which have not been completed or freed.
#include "analysis/analysis.hpp"
#include "analysis/collective_check.hpp"
#include "analysis/current_call.hpp"
#include "analysis/gather_bytes.hpp"
#include "analysis/message_check.hpp"
#include "api/checked_call.hpp"
#include "api/lifetime.hpp"
#include "base/text.hpp"

#include <set>

namespace cohort::api {
namespace {

using analysis::CallPlace;

struct Origin {
    Kind kind;
    std::uintptr_t handle;
    const analysis::Site* site;
};

/// By the handle's index, so that it holds no more than the table of handles does.
std::map<std::uint32_t, Origin>& origins() {
    static auto& all = *new std::map<std::uint32_t, Origin>; // The program's exit handlers may call MPI.
    return all;
}

void expect_requests_completed() {
    for (const auto& [index, origin] : origins()) {
        if (HandleTable::find(Kind::message, origin.handle))
            analysis::report_misuse(fmt::format("the message of {} has never been received", describe(*origin.site)));
        if (const Request* request = find(from_bits<MPI_Request>(origin.handle)); request && request->active)
            analysis::report_misuse(fmt::format("the request of {} has never been completed", describe(*origin.site)));
    }
}

struct Leak {
    CallPlace place;
    Count handles;
};

std::string own_leaks() {
    std::map<const analysis::Site*, Count> counts;
    for (const auto& [index, origin] : origins())
        if (HandleTable::find(origin.kind, origin.handle))
            ++counts[origin.site];
    origins().clear();
    std::string bytes;
    for (const auto& [site, handles] : counts) {
        const Leak leak{CallPlace(*site), handles};
        bytes.append(reinterpret_cast<const char*>(&leak), sizeof leak);
    }
    return bytes;
}

/// Merges the ranks that have leaked from the same call.
class LeakList {
public:
    void add(int rank, std::string_view bytes) {
        for (; bytes.size() >= sizeof(Leak); bytes.remove_prefix(sizeof(Leak))) {
            const auto leak = read_payload<Leak>(reinterpret_cast<const std::byte*>(bytes.data()));
            const CallPlace& place = leak.place;
            Line& line = lines_[{std::string(place.module.view()), place.address, std::string(place.function.view())}];
            line.place = place;
            line.handles += leak.handles;
            line.ranks.insert(rank);
        }
    }

    void print() const {
        for (const auto& [key, line] : lines_)
            warn("{} {}: check: {} from {} {} never freed", line.ranks.size() == 1 ? "rank" : "ranks",
                 join(runs_of(std::vector(line.ranks.begin(), line.ranks.end())), ","),
                 line.handles == 1 ? "a handle" : fmt::format("{} handles", line.handles), line.place.describe(),
                 line.handles == 1 ? "was" : "were");
    }

private:
    struct Line {
        CallPlace place;
        Count handles = 0;
        std::set<int> ranks;
    };

    std::map<std::tuple<std::string, std::uint64_t, std::string>, Line> lines_;
};

} // namespace

void note_new_handle(Kind kind, std::uintptr_t handle, const analysis::Site& site) {
    origins()[static_cast<std::uint32_t>(handle)] = {kind, handle, &site};
}

void check_before_finalizing(Communicator* world) {
    if (!analysis::message_check)
        return;
    const bool is_last = Lifetime::open_sessions == 1;
    if (is_last)
        expect_requests_completed();
    LeakList leaks;
    const auto check_together = [&] {
        engine().flush(); // With the barrier of the check, that brings every message to its receiver.
        analysis::CollectiveCall call{};
        call.common.place = CallPlace(*analysis::current_call.site);
        analysis::check_collective(*world, std::move(call), CallMode::blocking);
        if (is_last && disruptions == 0) // A fault leaves messages behind.
            analysis::message_check->expect_all_received();
        const auto add = [&](int rank, const std::string& bytes) { leaks.add(rank, bytes); };
        analysis::gather_bytes(world->team_for_check(CallMode::blocking), is_last ? own_leaks() : "", add).run();
    };
    if (!(world && runs_without_fault(check_together)) && is_last) {
        leaks = {};
        leaks.add(engine().job.rank, own_leaks());
    }
    leaks.print();
}

} // namespace cohort::api
