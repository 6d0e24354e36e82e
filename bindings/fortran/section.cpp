#include "section.hpp"

#include <vector>

namespace cohort::fortran {

Section::Section(const void* descriptor) {
    const auto& array = *static_cast<const Descriptor*>(descriptor);
    first_ = array.first;
    run_length_ = array.element_length;
    for (int i = 0; i < array.rank; ++i) {
        const Descriptor::Dimension& dimension = array.dimensions[i];
        const Loop loop{dimension.upper_bound - dimension.lower_bound + 1, dimension.stride * array.span};
        // Empty arrays count as contiguous, and so do those of assumed size, whose last extent is -1.
        if (loop.count <= 0 || run_length_ == 0) {
            depth_ = 0;
            return;
        }
        if (depth_ == 0 && loop.stride == run_length_)
            run_length_ *= loop.count;
        else if (loop.count > 1)
            loops_[depth_++] = loop;
    }
}

MPI_Count Section::bytes() const {
    MPI_Count total = run_length_;
    for (const Loop& loop : loops())
        total *= loop.count;
    return total;
}

MPI_Datatype section_datatype(const Section& section, MPI_Count count, MPI_Datatype type, MPI_Count extent) {
    std::vector<Section::Loop> loops{{section.run_length() / extent, extent}};
    loops.insert(loops.end(), section.loops().begin(), section.loops().end());

    // steps[k] is what one step of loop k covers.
    std::vector<MPI_Datatype> steps{type};
    MPI_Count items_per_step = 1;
    for (const Section::Loop& loop : std::span(loops).first(loops.size() - 1)) {
        MPI_Datatype whole_loop = MPI_DATATYPE_NULL;
        PMPI_Type_create_hvector_c(loop.count, 1, loop.stride, steps.back(), &whole_loop);
        steps.push_back(whole_loop);
        items_per_step *= loop.count;
    }

    // The items may end in the middle of any loop: some whole steps of the outermost, then some of the next, and so on.
    std::vector<MPI_Datatype> pieces;
    std::vector<MPI_Count> offsets;
    MPI_Count offset = 0;
    for (std::size_t k = loops.size(); count > 0 && k-- > 0;) {
        if (const MPI_Count whole_steps = count / items_per_step; whole_steps > 0) {
            PMPI_Type_create_hvector_c(whole_steps, 1, loops[k].stride, steps[k], &pieces.emplace_back());
            offsets.push_back(offset);
            offset += whole_steps * loops[k].stride;
            count %= items_per_step;
        }
        if (k > 0)
            items_per_step /= loops[k - 1].count;
    }

    MPI_Datatype result = MPI_DATATYPE_NULL;
    const std::vector<MPI_Count> ones(pieces.size(), 1);
    PMPI_Type_create_struct_c(std::ssize(pieces), ones.data(), offsets.data(), pieces.data(), &result);
    PMPI_Type_commit(&result);
    pieces.insert(pieces.end(), steps.begin() + 1, steps.end());
    for (MPI_Datatype& piece : pieces)
        PMPI_Type_free(&piece);
    return result;
}

} // namespace cohort::fortran
