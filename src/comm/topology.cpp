#include "comm/topology.hpp"

#include "coll/sparse_exchange.hpp"

namespace cohort {
namespace {

/// An edge on its way to one of its ends.
struct EdgeInTransit {
    Edge edge;
    int destination;
    std::int64_t origin;
    std::int64_t index; ///< Among the edges that the origin was given.
};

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
    std::vector<EdgeInTransit> ends;
    for (Count index = 0; index < std::ssize(edges); ++index) {
        const Edge& edge = edges[index];
        ends.push_back({edge, edge.source, team.rank(), index});
        if (edge.destination != edge.source)
            ends.push_back({edge, edge.destination, team.rank(), index});
    }
    co_await coll::sparse_exchange(team, ends);

    // Both ends see repeated edges in the same order, so their blocks match in a neighbourhood collective.
    std::ranges::sort(ends, {}, [](const EdgeInTransit& end) { return std::pair(end.origin, end.index); });
    for (const EdgeInTransit& end : ends) {
        const Edge& edge = end.edge;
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
