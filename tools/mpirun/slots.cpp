#include "mpirun/slots.hpp"

#include <algorithm>
#include <queue>

namespace cohort::tools {

Slots::Slots(const Job& job) {
    const auto add = [&](std::span<const Host> hosts) {
        for (const Host& host : hosts)
            if (places_.try_emplace(host.name, hosts_.size()).second)
                hosts_.push_back(host);
        ranks_.resize(hosts_.size());
    };
    if (job.parent) {
        add(job.spare_hosts);
        return;
    }
    for (const Program& program : job.programs)
        add(program.hosts);
    if (is_named(job.mapping.map_by, "node"))
        spread(job.size(), [](int ranks, int slots) { return ranks + (ranks < slots ? 0.0 : most_ranks); });
    else
        take(job.size());
}

void Slots::spread(int count, double (*load)(int ranks, int slots)) {
    using Entry = std::pair<double, std::size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> by_load;
    for (std::size_t place = 0; place < hosts_.size(); ++place)
        if (hosts_[place].slots > 0)
            by_load.emplace(load(ranks_[place], hosts_[place].slots), place);
    for (; count > 0 && !by_load.empty(); --count) {
        const std::size_t place = by_load.top().second;
        by_load.pop();
        by_load.emplace(load(++ranks_[place], hosts_[place].slots), place);
    }
}

std::vector<Host> Slots::take(int count) {
    const std::vector<int> before = ranks_;
    spread(count, [](int ranks, int slots) { return ranks < slots ? 0.0 : static_cast<double>(ranks) / slots; });
    std::vector<Host> taken;
    for (std::size_t place = 0; place < hosts_.size(); ++place)
        if (ranks_[place] > before[place])
            taken.push_back({hosts_[place].name, ranks_[place] - before[place]});
    return taken;
}

void Slots::give_back(std::span<const Host> taken) {
    for (const Host& host : taken)
        ranks_[places_.at(host.name)] -= host.slots;
}

std::optional<std::string> Slots::find(const std::string& name) const {
    const auto is_short_for = [](const std::string& one, const std::string& other) {
        return other.starts_with(one + '.');
    };
    for (const Host& host : hosts_)
        if (host.name == name || is_short_for(host.name, name) || is_short_for(name, host.name))
            return host.name;
    return std::nullopt;
}

std::vector<Host> Slots::spare() const {
    std::vector<Host> free;
    for (std::size_t place = 0; place < hosts_.size(); ++place)
        if (ranks_[place] < hosts_[place].slots)
            free.push_back({hosts_[place].name, hosts_[place].slots - ranks_[place]});
    if (free.empty())
        std::ranges::copy_if(hosts_, std::back_inserter(free), [](const Host& host) { return host.slots > 0; });
    return free;
}

} // namespace cohort::tools
