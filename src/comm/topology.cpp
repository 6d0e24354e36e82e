#include "comm/topology.hpp"

#include "coll/collectives.hpp"

#include <numeric>

namespace cohort {
namespace {

/// Where each of a row of pieces starts, and where the last one ends.
std::vector<Count> starts_of(const std::vector<Count>& lengths) {
    std::vector<Count> starts(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    return starts;
}

template <typename T>
Buffer first_element(const std::vector<T>& values) {
    return bytes_at(values.data(), sizeof(T));
}

} // namespace

Grid::Grid(std::vector<Axis> grid_axes, int own_rank) : Topology(MPI_CART), axes(std::move(grid_axes)) {
    for (int axis = 0; axis < std::ssize(axes); ++axis)
        sources.insert(sources.end(), {shifted(own_rank, axis, -1), shifted(own_rank, axis, 1)});
    destinations = sources;
}

int Grid::stride(int axis) const {
    int ranks = 1;
    for (int later = axis + 1; later < std::ssize(axes); ++later)
        ranks *= axes[later].length;
    return ranks;
}

int Grid::shifted(int rank, int axis, Count steps) const {
    const auto [length, is_periodic] = axes[axis];
    const int from = coordinate(rank, axis);
    const Count to = from + steps;
    if (!is_periodic && (to < 0 || to >= length))
        return MPI_PROC_NULL;
    const auto wrapped = static_cast<int>((to % length + length) % length);
    return rank + (wrapped - from) * stride(axis);
}

Graph::Graph(std::span<const int> ends_of_nodes, std::span<const int> all_edges, int own_rank)
    : Topology(MPI_GRAPH), ends(ends_of_nodes.begin(), ends_of_nodes.end()), edges(all_edges.begin(), all_edges.end()) {
    const std::span<const int> own = neighbours_of(own_rank);
    sources.assign(own.begin(), own.end());
    destinations = sources;
}

std::span<const int> Graph::neighbours_of(int rank) const {
    return std::span(edges).first(ends[rank]).subspan(rank > 0 ? ends[rank - 1] : 0);
}

Task DistributedGraph::distribute_edges(Team team, std::span<const Edge> edges) {
    const auto for_each_end = [&](const auto& visit) {
        for (const Edge& edge : edges) {
            visit(edge.source, edge);
            if (edge.destination != edge.source)
                visit(edge.destination, edge);
        }
    };
    std::vector<Count> counts(team.size());
    for_each_end([&](int end, const Edge&) { ++counts[end]; });
    const std::vector<Count> outgoing_starts = starts_of(counts);
    std::vector<Count> next = outgoing_starts;
    std::vector<Edge> outgoing(outgoing_starts.back());
    for_each_end([&](int end, const Edge& edge) { outgoing[next[end]++] = edge; });

    co_await coll::alltoall_in_place(team, Partition::repeating(first_element(counts)));
    const std::vector<Count> incoming_starts = starts_of(counts);
    std::vector<Edge> incoming(incoming_starts.back());
    co_await coll::alltoallv(team, Partition::in_units(first_element(outgoing), outgoing_starts.data()),
                             Partition::in_units(first_element(incoming), incoming_starts.data()));

    // Both ends see repeated edges in the same order, so their blocks match in a neighbourhood collective.
    for (const Edge& edge : incoming) {
        if (edge.destination == team.rank()) {
            sources.push_back(edge.source);
            source_weights.push_back(edge.weight);
        }
        if (edge.source == team.rank()) {
            destinations.push_back(edge.destination);
            destination_weights.push_back(edge.weight);
        }
    }
}

} // namespace cohort
