#include "handles.hpp"

#include "copies.hpp"

#include <algorithm>

namespace cohort::fortran {

template <typename Handle>
Handles<Handle>::Handles(int* variables, MPI_Count count, Intent intent)
    : variables_(variables), count_(std::max<MPI_Count>(count, 0)), intent_(intent),
      heap_storage_(count_ > inline_storage_.size() ? count_ : 0),
      handles_(heap_storage_.empty() ? inline_storage_.data() : heap_storage_.data()) {
    // No handle that a call creates is zero, so zero afterwards means that it has stored none.
    for (std::size_t i = 0; i < count_; ++i)
        handles_[i] = intent == Intent::out ? Handle{} : to_c<Handle>(variables[i]);
}

template <typename Handle>
Handles<Handle>::~Handles() {
    if (intent_ == Intent::in)
        return;
    for (std::size_t i = 0; i < count_; ++i)
        if (intent_ == Intent::inout || handles_[i] != Handle{})
            variables_[i] = to_fortran(handles_[i]);
}

template class Handles<MPI_Comm>;
template class Handles<MPI_Datatype>;
template class Handles<MPI_Errhandler>;
template class Handles<MPI_File>;
template class Handles<MPI_Group>;
template class Handles<MPI_Info>;
template class Handles<MPI_Message>;
template class Handles<MPI_Op>;
template class Handles<MPI_Request>;
template class Handles<MPI_Session>;
template class Handles<MPI_Win>;

Requests::Requests(int* variables, int count, Intent intent) : handles_(variables, count, intent) {
    if (PendingCopies::any())
        for (std::size_t i = 0; i < handles_.size(); ++i)
            copies_.push_back(PendingCopies::find(get()[i]));
}

Requests::~Requests() {
    for (std::size_t i = 0; i < copies_.size(); ++i)
        if (copies_[i])
            copies_[i]->finish_if_complete(get()[i] == MPI_REQUEST_NULL);
}

EndingSplit::~EndingSplit() {
    for (const Copy& copy : take_split_copies(file_))
        copy.copy_out();
}

} // namespace cohort::fortran
