#include "buffers.hpp"

#include "handles.hpp"

namespace cohort::fortran {

void to_first_element(void*& buffer) {
    buffer = Section(buffer).first();
}

Buffers::Buffers(const char* call, Completion completion, Raise raise, int subject)
    : call_(call), completion_(completion), raise_(raise), subject_(subject) {}

Buffers::~Buffers() {
    // MPI keeps a datatype for as long as an operation needs it.
    for (const int datatype : std::span(datatypes_).first(datatype_count_)) {
        auto handle = to_c<MPI_Datatype>(datatype);
        PMPI_Type_free(&handle);
    }
}

void Buffers::require_contiguous(void*& buffer, const char* name) {
    const Section section(buffer);
    buffer = section.first();
    if (!section.is_contiguous())
        raise_error(MPI_ERR_BUFFER, name, "but this call needs contiguous memory");
}

MPI_Count Buffers::copy(void*& buffer, Access access) {
    const Section section(buffer);
    buffer = section.first();
    if (section.is_contiguous() || !usable())
        return 0;
    buffer = copy_of(section, access);
    return section.bytes();
}

void Buffers::check_bounds(MPI_Count bytes, Footprint footprint, const char* name) {
    if (footprint.begin < 0 || footprint.end > bytes)
        raise_error(MPI_ERR_COUNT, name,
                    "of " + std::to_string(bytes) + " bytes, but the call's counts and datatypes reach from byte " +
                        std::to_string(footprint.begin) + " to " + std::to_string(footprint.end));
}

template <typename Count>
void Buffers::describe(void*& buffer, Count*& count, int*& datatype, Access access, const char* name) {
    const Section section(buffer);
    buffer = section.first();
    if (section.is_contiguous() || *count <= 0 || !usable())
        return;
    const auto type = to_c<MPI_Datatype>(*datatype);
    if (type == MPI_DATATYPE_NULL)
        return; // The C function reports this.

    MPI_Count lower_bound = 0;
    MPI_Count extent = 0;
    MPI_Count first_byte = 0;
    MPI_Count span = 0;
    if ((code_ = PMPI_Type_get_extent_c(type, &lower_bound, &extent)) != MPI_SUCCESS)
        return;
    PMPI_Type_get_true_extent_c(type, &first_byte, &span);
    check_bounds(section.bytes(), equal_blocks(1, *count, *datatype), name);
    if (!usable())
        return;

    if (extent > 0 && first_byte + span <= extent && section.run_length() % extent == 0) {
        static Count one = 1;
        datatypes_.at(datatype_count_) = to_fortran(section_datatype(section, *count, type, extent));
        datatype = &datatypes_[datatype_count_++];
        count = &one;
    } else if (completion_ == Completion::window) {
        raise_error(MPI_ERR_BUFFER, name,
                    "and an item of its datatype spans a gap, which only the calls with a request allow");
    } else {
        buffer = copy_of(section, access);
    }
}

template void Buffers::describe(void*&, int*&, int*&, Access, const char*);
template void Buffers::describe(void*&, MPI_Count*&, int*&, Access, const char*);

int Buffers::finish(const int* request) {
    if (copies_.empty())
        return code_;
    if (completion_ == Completion::call) {
        for (const Copy& copy : copies_)
            copy.copy_out();
    } else if (code_ == MPI_SUCCESS && completion_ == Completion::split) {
        attach_split_copies(to_c<MPI_File>(subject_), std::move(copies_));
    } else if (code_ == MPI_SUCCESS) {
        PendingCopies::attach(to_c<MPI_Request>(*request), std::move(copies_), completion_ == Completion::request);
    }
    return code_;
}

void* Buffers::copy_of(const Section& section, Access access) {
    return copies_.emplace_back(section, access, completion_ != Completion::call).data();
}

void Buffers::raise_error(int error_class, const char* name, const std::string& reason) {
    code_ = error_code(error_class, std::string(call_) + ": " + name + " is a non-contiguous array section " + reason);
    raise_(subject_, code_);
}

} // namespace cohort::fortran
