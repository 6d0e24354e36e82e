/// Files that the ranks of a communicator open together. Part of <mpi.hpp>.
///
/// Sizes and displacements count bytes. Offsets count the elements of the view, which are bytes until one is set.
#pragma once

#include "communicator.hpp"
#include "hints.hpp"

#include <string>
#include <vector>

namespace mpi {

/// Exactly one of the first three, joined with any of the others by `|`.
enum class Mode {
    ReadOnly = MPI_MODE_RDONLY,
    WriteOnly = MPI_MODE_WRONLY,
    ReadWrite = MPI_MODE_RDWR,
    Create = MPI_MODE_CREATE,
    Exclusive = MPI_MODE_EXCL,
    Append = MPI_MODE_APPEND,
    DeleteOnClose = MPI_MODE_DELETE_ON_CLOSE,
    UniqueOpen = MPI_MODE_UNIQUE_OPEN,
    Sequential = MPI_MODE_SEQUENTIAL,
};

constexpr Mode operator|(Mode one, Mode other) {
    return static_cast<Mode>(static_cast<int>(one) | static_cast<int>(other));
}

/// What the offset of a seek counts from.
enum class From { Start = MPI_SEEK_SET, Current = MPI_SEEK_CUR, End = MPI_SEEK_END };

/// A rank's block of an array that is stored in C's order. Each member has an entry for each dimension.
struct Subarray {
    std::vector<MPI_Count> sizes; ///< Of the whole array.
    std::vector<MPI_Count> subsizes;
    std::vector<MPI_Count> starts;
};

namespace detail {

struct FilePolicy {
    using Type = MPI_File;
    static Type null() { return MPI_FILE_NULL; }
    /// Closing is collective, so an exception leaves the file open until the process exits.
    void dispose(Type file) const noexcept {
        if (unwinding)
            return;
        try {
            check(MPI_File_close(&file));
        } catch (const Error&) {
            std::terminate(); // Data may be lost, and a destructor cannot throw. This prints the exception's message.
        }
    }

    Unwinding unwinding;
};

struct DatatypePolicy {
    using Type = MPI_Datatype;
    static Type null() { return MPI_DATATYPE_NULL; }
    static void dispose(Type type) { MPI_Type_free(&type); }
};

struct SubarrayType : Owner<DatatypePolicy> {
    SubarrayType(const Subarray& block, MPI_Datatype element) : Owner(MPI_DATATYPE_NULL) {
        check(MPI_Type_create_subarray_c(static_cast<int>(block.sizes.size()), block.sizes.data(),
                                         block.subsizes.data(), block.starts.data(), MPI_ORDER_C, element, &handle_));
        check(MPI_Type_commit(&handle_));
    }
};

/// The datatype's constructor would check this too, but has no error handler that would return the error.
inline bool lies_in_its_array(const Subarray& block) {
    const std::size_t dimensions = block.sizes.size();
    if (dimensions == 0 || block.subsizes.size() != dimensions || block.starts.size() != dimensions)
        return false;
    for (std::size_t i = 0; i < dimensions; ++i)
        if (block.sizes[i] < 1 || block.subsizes[i] < 0 || block.starts[i] < 0 ||
            block.starts[i] > block.sizes[i] - block.subsizes[i])
            return false;
    return true;
}

} // namespace detail

/// Collective are: opening, closing, `sync`, `seek_shared`, what changes the size, view, hints or atomicity, and the
/// accesses whose names end in `_all` or `_ordered`. A read fills as much of its data as the file has, and its status
/// says how much.
class File : public detail::Owner<detail::FilePolicy> {
public:
    File(const Communicator& comm, const std::string& name, Mode mode, const Hints& hints = {})
        : File(detail::result_of<MPI_File>(MPI_File_open, comm.native(), name.c_str(), static_cast<int>(mode),
                                           detail::Info(hints).native())) {}

    /// Takes over a handle from C, and makes it return its errors.
    explicit File(MPI_File handle) : Owner(handle) {
        if (handle == MPI_FILE_NULL) // Setting its handler would change that of every file opened later.
            throw Error(MPI_ERR_FILE, "mpi::File cannot be made from MPI_FILE_NULL (MPI_ERR_FILE)");
        check(MPI_File_set_errhandler(handle, MPI_ERRORS_RETURN));
    }

    /// Throws if written data may be lost, where the destructor would end the job. The file is closed either way.
    void close() {
        MPI_File file = release();
        check(MPI_File_close(&file));
    }

    static void remove(const std::string& name) { check(MPI_File_delete(name.c_str(), MPI_INFO_NULL)); }

    Mode mode() const { return static_cast<Mode>(detail::result_of<int>(MPI_File_get_amode, handle_)); }
    Group group() const { return Group(detail::result_of<MPI_Group>(MPI_File_get_group, handle_)); }

    MPI_Offset size() const { return detail::result_of<MPI_Offset>(MPI_File_get_size, handle_); }
    void resize(MPI_Offset bytes) const { check(MPI_File_set_size(handle_, bytes)); }
    void preallocate(MPI_Offset bytes) const { check(MPI_File_preallocate(handle_, bytes)); }

    /// Those in use, defaults included.
    Hints hints() const { return detail::Info(detail::result_of<MPI_Info>(MPI_File_get_info, handle_)).entries(); }
    void set_hints(const Hints& changed) const { check(MPI_File_set_info(handle_, detail::Info(changed).native())); }

    bool is_atomic() const { return detail::result_of<int>(MPI_File_get_atomicity, handle_) != 0; }
    void set_atomic(bool atomic) const { check(MPI_File_set_atomicity(handle_, atomic)); }
    void sync() const { check(MPI_File_sync(handle_)); }

    // Views. Setting one puts both file pointers at 0.

    /// Sees the file, from `displacement` on, as an array of T.
    template <Plain T>
    void set_view(MPI_Offset displacement = 0, const std::string& representation = "native") const {
        set_view(displacement, datatype<T>(), datatype<T>(), representation);
    }

    /// Sees only this rank's block of an array of T that starts at `displacement`. The block may be empty.
    template <Plain T>
    void set_view(MPI_Offset displacement, const Subarray& block, const std::string& representation = "native") const {
        if (!detail::lies_in_its_array(block))
            refuse_subarray();
        set_view(displacement, datatype<T>(), detail::SubarrayType(block, datatype<T>()).native(), representation);
    }

    /// Any other layout, with datatypes from C that stay the caller's.
    void set_view(MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                  const std::string& representation = "native") const {
        check(MPI_File_set_view(handle_, displacement, etype, filetype, representation.c_str(), MPI_INFO_NULL));
    }

    /// Where an offset of the view lies in the file.
    MPI_Offset byte_offset(MPI_Offset offset) const {
        return detail::result_of<MPI_Offset>(MPI_File_get_byte_offset, handle_, offset);
    }

    // Explicit offsets

    template <typename Data>
    Status read_at(MPI_Offset offset, Data&& data) const {
        return access(MPI_File_read_at_c, detail::output<Data>(data), offset);
    }

    template <typename Data>
    void write_at(MPI_Offset offset, Data&& data) const {
        access(MPI_File_write_at_c, detail::input(data), offset);
    }

    template <typename Data>
    Request iread_at(MPI_Offset offset, Data&& data) const {
        return start(Operation::Message, MPI_File_iread_at_c, detail::output<Data>(data), offset);
    }

    template <typename Data>
    Request iwrite_at(MPI_Offset offset, Data&& data) const {
        return start(Operation::Message, MPI_File_iwrite_at_c, detail::lasting_input<Data>(data), offset);
    }

    template <typename Data>
    Status read_at_all(MPI_Offset offset, Data&& data) const {
        return access(MPI_File_read_at_all_c, detail::output<Data>(data), offset);
    }

    template <typename Data>
    void write_at_all(MPI_Offset offset, Data&& data) const {
        access(MPI_File_write_at_all_c, detail::input(data), offset);
    }

    template <typename Data>
    Request iread_at_all(MPI_Offset offset, Data&& data) const {
        return start(Operation::Collective, MPI_File_iread_at_all_c, detail::output<Data>(data), offset);
    }

    template <typename Data>
    Request iwrite_at_all(MPI_Offset offset, Data&& data) const {
        return start(Operation::Collective, MPI_File_iwrite_at_all_c, detail::lasting_input<Data>(data), offset);
    }

    // The individual file pointer

    MPI_Offset position() const { return detail::result_of<MPI_Offset>(MPI_File_get_position, handle_); }
    void seek(MPI_Offset offset, From from = From::Start) const {
        check(MPI_File_seek(handle_, offset, static_cast<int>(from)));
    }

    template <typename Data>
    Status read(Data&& data) const {
        return access(MPI_File_read_c, detail::output<Data>(data));
    }

    template <typename Data>
    void write(Data&& data) const {
        access(MPI_File_write_c, detail::input(data));
    }

    template <typename Data>
    Request iread(Data&& data) const {
        return start(Operation::Message, MPI_File_iread_c, detail::output<Data>(data));
    }

    template <typename Data>
    Request iwrite(Data&& data) const {
        return start(Operation::Message, MPI_File_iwrite_c, detail::lasting_input<Data>(data));
    }

    template <typename Data>
    Status read_all(Data&& data) const {
        return access(MPI_File_read_all_c, detail::output<Data>(data));
    }

    template <typename Data>
    void write_all(Data&& data) const {
        access(MPI_File_write_all_c, detail::input(data));
    }

    template <typename Data>
    Request iread_all(Data&& data) const {
        return start(Operation::Collective, MPI_File_iread_all_c, detail::output<Data>(data));
    }

    template <typename Data>
    Request iwrite_all(Data&& data) const {
        return start(Operation::Collective, MPI_File_iwrite_all_c, detail::lasting_input<Data>(data));
    }

    // The shared file pointer

    MPI_Offset position_shared() const { return detail::result_of<MPI_Offset>(MPI_File_get_position_shared, handle_); }
    void seek_shared(MPI_Offset offset, From from = From::Start) const {
        check(MPI_File_seek_shared(handle_, offset, static_cast<int>(from)));
    }

    template <typename Data>
    Status read_shared(Data&& data) const {
        return access(MPI_File_read_shared_c, detail::output<Data>(data));
    }

    template <typename Data>
    void write_shared(Data&& data) const {
        access(MPI_File_write_shared_c, detail::input(data));
    }

    template <typename Data>
    Request iread_shared(Data&& data) const {
        return start(Operation::Message, MPI_File_iread_shared_c, detail::output<Data>(data));
    }

    template <typename Data>
    Request iwrite_shared(Data&& data) const {
        return start(Operation::Message, MPI_File_iwrite_shared_c, detail::lasting_input<Data>(data));
    }

    template <typename Data>
    Status read_ordered(Data&& data) const {
        return access(MPI_File_read_ordered_c, detail::output<Data>(data));
    }

    template <typename Data>
    void write_ordered(Data&& data) const {
        access(MPI_File_write_ordered_c, detail::input(data));
    }

private:
    /// Only the calls with an explicit offset pass one.
    template <typename Function, typename... Offset>
    Status access(Function& function, detail::Buffer buffer, Offset... offset) const {
        Status status;
        check(function(handle_, offset..., buffer.address, buffer.count, buffer.type, status.native()));
        return status;
    }

    template <typename Function, typename... Offset>
    Request start(Operation operation, Function& function, detail::Buffer buffer, Offset... offset) const {
        return Request(
            detail::result_of<MPI_Request>(function, handle_, offset..., buffer.address, buffer.count, buffer.type),
            operation);
    }

    /// A view that the library refuses fails on every rank, so that none is left waiting for this one.
    [[noreturn]] void refuse_subarray() const {
        MPI_File_set_view(handle_, 0, MPI_BYTE, MPI_DATATYPE_NULL, "native", MPI_INFO_NULL);
        throw Error(MPI_ERR_ARG, "an mpi::Subarray needs a size, a subsize and a start for each dimension, and must "
                                 "lie within its array (MPI_ERR_ARG)");
    }
};

} // namespace mpi
